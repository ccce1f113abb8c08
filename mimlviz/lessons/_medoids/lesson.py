"""Lesson 4: k-medoids line by line, then each bag as its distances to the medoids."""

from dataclasses import dataclass, replace

from traitlets import Bool

from mimlviz.core.errors import one_of, whole_number
from mimlviz.lessons._medoids import figures
from mimlviz.lessons._medoids.data import NAMES, run, steps_of
from mimlviz.lessons.base import Case, Lesson, Prompt
from mimlviz.lessons.controls import choice, slider
from mimlviz.lessons.drawing import Drawing
from mimlviz.ui.assets import asset
from mimlviz.ui.html import button, el, join
from mimlviz.ui.widgets import Card, Part, box, set_class

PARTS = {"clusters": "1 Find the medoids", "vectors": "2 Measure a bag"}
KS = (2, 3, 4, 5)
N_SEEDS = 1000
END = 99  # past the last step of any run


@dataclass(frozen=True)
class Scene:
    part: str = "clusters"
    k: int = 3
    seed: int = 5
    step: int = 2
    bag: int = NAMES.index("E")
    measured: int = 1  # how many of the bag's distances are shown

    def __post_init__(self) -> None:
        one_of("part", self.part, PARTS)
        whole_number("k", self.k, KS[0], KS[-1])
        whole_number("seed", self.seed, 0, N_SEEDS - 1)
        whole_number("step", self.step, 0, END)
        whole_number("bag", self.bag, 0, len(NAMES) - 1)
        whole_number("measured", self.measured, 0, END)


LEDE = """
<p>Each blob is a bag, and its dots are instances. <b>k‑medoids</b> sorts the bags into k clusters, each
led by one bag, its <b>medoid</b> (solid disc). The <b>cost</b> adds up every bag's max Hausdorff distance
to its medoid.</p>
<p>Press Play. The medoids then serve as landmarks to measure any bag from.</p>
"""
_VECTOR = {"part": "vectors", "measured": END}
CASES = (
    Case("Settled", {"step": END}),
    Case("Unlucky start", {"seed": 12, "step": END}),
    Case("Five medoids", {"k": 5, "step": END}),
    Case("A bag as a vector", _VECTOR),
)
PROMPTS = (
    Prompt(
        "Two of the first medoids, F and H, are in the same group, and the bottom group has none. "
        "Will it get one?",
        "Yes. In four rounds the cost falls from 46.0 to 26.8, and each group ends with its own medoid. "
        "No round can raise the cost, so the loop must stop.",
        after={"step": END},
    ),
    Prompt(
        "This time chance picks F, I and J, all in one group. Will the run end at 26.8 again?",
        "No, it sticks at 33.4, with the bottom group split between C and P. Neither step of the loop can "
        "improve on that, so the result depends on the start. Try Reseed.",
        before={"seed": 12},
        after={"step": END},
    ),
    Prompt(
        "Bag D has two instances and bag C has five. How many numbers will each become? "
        "What is special about C's?",
        "Three each, one for each medoid, whatever the bag's size. C is itself a medoid, so one of its "
        "numbers is 0. An ordinary learner can use this table.",
        before={"part": "vectors", "bag": NAMES.index("D"), "measured": 0},
        after={"bag": NAMES.index("C"), "measured": END},
    ),
)


class Metronome(Part):
    """Sends beats while it is running. The browser keeps the time, so a closed tab leaves nothing going."""

    _esm = asset("lessons/_medoids/autoplay.js")
    running = Bool().tag(sync=True)


class MedoidsLesson(Lesson[Scene]):
    def __init__(self) -> None:
        super().__init__("medoids", Scene(), CASES, PROMPTS)
        store = self._store
        self._played: Scene | None = None  # playing goes on only while nothing else changes the scene
        self._metronome = Metronome(store, "mv-hidden").on(beat=self._beat)
        self._player = Card(store, "mv-buttons mv-player").on(
            play=self._play, step=self._step, reseed=self._reseed
        )
        self._plane = Drawing(store, "mv-clusters", "Bags and their medoids").on(bag=self._measure)
        self._caption = Card(store, "mv-says")
        self._algorithm = Card(store, "mv-algorithm")
        self._cost = Drawing(store, "mv-costs", "Cost by round")
        self._table = Card(store, "mv-vectors").on(bag=lambda bag: self._change(bag=bag))
        k = slider(self, "k", "k", "How many medoids", KS)
        side = box("mv-down mv-side", self._algorithm, self._cost, self._table, box("mv-controls", k))
        stage = box(
            "mv-down",
            box("mv-strip", choice(self, "part", "", PARTS), self._player, self._metronome),
            box("mv-across", box("mv-down", self._plane, self._caption), side),
        )
        self._present(LEDE, stage, self._draw)

    def _position(self) -> tuple[str, int, int]:
        """The field that the player moves in this part, its value, and its last value."""
        scene = self._scene
        if scene.part == "vectors":
            return "measured", min(scene.measured, scene.k), scene.k
        last = len(steps_of(run(scene.k, scene.seed))) - 1
        return "step", min(scene.step, last), last

    def _step(self, by: int) -> None:
        name, now, last = self._position()
        self._change(**{name: min(max(now + by, 0), last)})

    def _play(self, _: object) -> None:
        if self._metronome.running:
            self._played = None
        else:
            self._advance()
        self._draw_player()

    def _beat(self, _: object) -> None:
        if self._metronome.running:  # a beat may cross Pause on its way
            self._advance()

    def _advance(self) -> None:
        name, now, last = self._position()
        changes = {name: (now + 1) % (last + 1)}
        self._played = replace(self._scene, **changes)  # type: ignore[arg-type]
        self._store.update(scene=self._played)

    def _reseed(self, _: object) -> None:
        self._change(part="clusters", seed=(self._scene.seed + 1) % N_SEEDS, step=1)

    def _measure(self, bag: int) -> None:
        if self._scene.part == "vectors":
            self._change(bag=bag)

    def _draw_player(self) -> None:
        _, now, last = self._position()
        self._metronome.running = playing = self._played is self._scene and now < last
        caption = "Pause" if playing else "Replay" if now == last else "Play"
        # Not disabled, which would drop the keyboard's focus at either end.
        self._player.show(
            join(
                button("mv-button", "step", -1, "‹ Back", aria_disabled="true" if now == 0 else None),
                button("mv-button.mv-primary", "play", None, caption),
                button("mv-button", "step", 1, "Step ›", aria_disabled="true" if now == last else None),
                button("mv-button", "reseed", None, "Reseed", title="Start again from other random medoids"),
                el("small", f"seed {self._scene.seed}"),
            )
        )

    def _draw(self, scene: Scene) -> None:
        embedding, now = run(scene.k, scene.seed), self._position()[1]
        set_class(self, "mv-measuring", scene.part == "vectors")
        self._draw_player()
        if scene.part == "vectors":
            self._plane.show(figures.measuring_figure(embedding, scene.bag, now))
            self._caption.show(figures.vector_card(embedding, scene.bag, now))
            self._algorithm.show(figures.algorithm_card(11, [11]))
            self._table.show(figures.vectors_table(embedding, scene.bag, now))
        else:
            step = steps_of(embedding)[now]
            self._plane.show(figures.clusters_figure(step))
            self._caption.show(figures.step_card(step, embedding.rounds))
            self._algorithm.show(figures.algorithm_card(step.line))
            self._cost.show(figures.cost_figure(embedding.rounds, step.n_rounds))


def medoids() -> MedoidsLesson:
    """Step through k-medoids on a few bags, then turn a bag into its vector of distances."""
    return MedoidsLesson()
