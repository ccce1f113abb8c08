"""Lesson 6: MIMLBoost round by round, on pictures of handwritten digits."""

from dataclasses import dataclass

from mimlviz.core.errors import one_of, whole_number
from mimlviz.lessons._boosting import digits, figures
from mimlviz.lessons._boosting.data import N_HELD_OUT, N_ROUNDS, run
from mimlviz.lessons.base import BaseScene, Case, Lesson, Prompt
from mimlviz.lessons.controls import choice, part_choice, slider
from mimlviz.lessons.drawing import Drawing
from mimlviz.lessons.part_switching import Awaited, show_in_parts
from mimlviz.ui.html import button, join
from mimlviz.ui.widgets import Card, Plot, box

LEARNERS = {"stump": "1 pixel", "tree": "3 pixels", "memory": "any number"}


@dataclass(frozen=True)
class Scene(BaseScene):
    parts = {"round": "1 One round", "vote": "2 The vote", "earned": "3 Who earned it?"}
    part: str = "round"
    learner: str = "stump"
    round: int = 1
    label: int = 0
    picture: int = 16  # among the held-out ones, from 1

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("learner", self.learner, LEARNERS)
        whole_number("round", self.round, 1, N_ROUNDS)
        whole_number("label", self.label, 0, 9)
        whole_number("picture", self.picture, 1, N_HELD_OUT)

    @property
    def subject(self) -> object:
        return self.part, self.learner, self.part == "vote" and self.picture


LEDE = """
<p>A picture and a question, such as “has it a 0?”, make a bag of digits. Each round trains a weak
<b>voter</b>, which answers for every digit from one pixel. Bags it gets mostly wrong gain <b>weight</b>,
so the next voter tries harder on them. That is <b>boosting</b>.</p>
<p>Step through the rounds, then let all the voters vote.</p>
"""
CASES = (
    Case("A late round", {"round": N_ROUNDS}),
    Case("Outvoted", {"part": "vote", "round": N_ROUNDS, "picture": 11, "label": 3}),
    Case("Digits found", {"part": "earned", "round": N_ROUNDS}),
    Case("A voter that memorises", {"learner": "memory"}),
)
PROMPTS = (
    Prompt(
        "Take label 3. Most pictures have no 3, so the first voter says no to every digit. What will the "
        "second voter say?",
        "Yes to every digit here, because the bags that have a 3 more than doubled in weight. Step on, and "
        "voters begin to tell digits apart.",
        before={"label": 3},
        after={"round": 2},
    ),
    Prompt(
        "One voter chooses no label for this picture. Over all new pictures, its average precision is 0.47. "
        "How good will 25 such voters be together?",
        "Together they reach 0.91, and choose exactly 6, 7 and 8 here. Each label's strongest vote comes "
        "from the right digit.",
        before={"part": "vote", "label": 8},
        after={"round": N_ROUNDS},
    ),
    Prompt(
        "25 weak voters name 88% of new digits. A voter that may read any number of pixels makes no "
        "training error. Will it do better?",
        "No: under 10%. It has memorised that a digit beside a 3 is a 3 too. With no errors to learn "
        "from, boosting stops after one round.",
        before={"part": "earned", "round": N_ROUNDS},
        after={"learner": "memory"},
    ),
)


class BoostingLesson(Lesson[Scene]):
    def __init__(self) -> None:
        super().__init__("boosting", Scene(), CASES, PROMPTS)
        store = self.store
        self._bags = Drawing(store, "mv-digit-bags", "Six training bags, with their errors and weights")
        self._weights = Plot(store, "mv-weights", "The bags' weight by error")
        self._loss = Plot(store, "mv-loss", "The loss against c")
        self._votes = Drawing(store, "mv-votes", "Each digit's vote for each label").on(
            label=lambda label: self.change(label=label)
        )
        self._tally = Plot(store, "mv-tally", "One label's vote by round")
        self._precision = Plot(store, "mv-precision", "Average precision by round")
        self._gallery = Drawing(store, "mv-gallery", "The digits that vote most for each label")
        self._named = Plot(store, "mv-naming", "Single digits named rightly, by round")
        self._says = Card(store, "mv-says")
        one_round = box("mv-across", self._bags, box("mv-down mv-aside", self._weights, self._loss))
        vote = box("mv-across", self._votes, box("mv-down mv-aside", self._tally, self._precision))
        earned = box("mv-across", self._gallery, box("mv-down mv-aside", self._named))
        self._runs = Awaited(self, "Boosting…", run, one_round, vote, earned, self._says)

        label = box("", choice(self, "label", "label", {digit: str(digit) for digit in range(10)}))
        steps = Card(store, "mv-buttons mv-steps").on(
            step=lambda by: self.change(round=min(max(self.scene.round + by, 1), N_ROUNDS))
        )
        steps.show(
            join(
                button("mv-button", "step", -1, "‹ Back"), button("mv-button.mv-primary", "step", 1, "Step ›")
            )
        )
        rounds = slider(self, "round", "round", "Each round adds one voter", range(1, N_ROUNDS + 1))
        picture = slider(
            self, "picture", "picture", "A new one, which training never saw", range(1, N_HELD_OUT + 1)
        )
        learner = choice(self, "learner", "a voter may read", LEARNERS)
        show_in_parts(self, round=[one_round, label], vote=[vote, label, picture], earned=[earned])
        stage = box(
            "mv-down",
            box("mv-strip", part_choice(self), label),
            self._runs.box,
            box("mv-controls", steps, rounds, picture, learner),
        )
        self._present(LEDE, stage, self._draw)

    def _draw(self, scene: Scene) -> None:
        if not (result := self._runs.get(scene.learner, lambda: self._draw(self.scene))):
            return
        at = min(scene.round, len(result.rounds)) - 1
        if scene.part == "round":
            step = result.rounds[at]
            self._bags.show(digits.bags_drawing(step, scene.label))
            self._weights.spec = figures.weights_figure(step)
            self._loss.spec = figures.loss_figure(step)
            self._says.show(figures.round_card(step, scene.label))
        elif scene.part == "vote":
            self._votes.show(digits.vote_drawing(result, at, scene.picture - 1, scene.label))
            self._tally.spec = figures.tally_figure(result, at, scene.picture - 1, scene.label)
            self._precision.spec = figures.progress_figure(
                result.average_precision, at, f"All {N_HELD_OUT} new pictures", "average precision", ".2f"
            )
            self._says.show(figures.vote_card(at))
        else:
            self._gallery.show(digits.gallery_drawing(result, at))
            self._named.spec = figures.progress_figure(
                result.named,
                at,
                "New digits, taken one at a time",
                "vote most for their own label",
                ".0%",
            )
            self._says.show(figures.gallery_card(result, at))


def boosting() -> BoostingLesson:
    """Follow MIMLBoost round by round, and see which handwritten digit earned which label."""
    return BoostingLesson()
