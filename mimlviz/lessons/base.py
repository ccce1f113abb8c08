"""What every lesson has: a picture with its controls, telling cases, questions, Reset and a link."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Generic, TypeVar

import ipywidgets as w
from markupsafe import Markup

from mimlviz.core.errors import one_of
from mimlviz.study.syllabus import DASHBOARD, TOPICS
from mimlviz.ui.frame import Frame
from mimlviz.ui.html import button, clip, el, flag, join
from mimlviz.ui.store import Status, Store
from mimlviz.ui.toolbar import Toolbar
from mimlviz.ui.widgets import Card, box, set_class
from mimlviz.views.lesson_list.card import notebook_link


@dataclass(frozen=True)
class BaseScene:
    """All that a student can change in a lesson, as numbers, strings, None and tuples of those.

    A link can hold anything, so a scene's __post_init__ checks every field and raises InputError.
    """

    parts: ClassVar[Mapping[str, str]] = {"": ""}  # each with its caption
    material: ClassVar[Sequence[str]] = ()  # the fields that may hold a student's own work
    part: str = ""

    def __post_init__(self) -> None:
        one_of("part", self.part, self.parts)

    @property
    def subject(self) -> object:
        """What a question takes for granted. A question is shown only beside its own picture."""
        return self.part


Scene = TypeVar("Scene", bound=BaseScene)


@dataclass(frozen=True)
class Case:
    """A telling scene, given by how it differs from the opening one."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Prompt:
    """Predict, then try. `before` is the scene that the question is about, and `after` shows the answer.

    Links name a prompt by its place in the lesson's list, so a new one goes at the end.
    """

    question: str
    answer: str
    before: Mapping[str, Any] = field(default_factory=dict)
    after: Mapping[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class LessonState(Status, Generic[Scene]):
    scene: Scene
    prompt: int | None = 0
    revealed: bool = False
    kept: tuple[Scene, ...] = ()  # scenes with the student's own material, which a jump has replaced


class Lesson(w.Box, Generic[Scene]):  # type: ignore[misc]
    """A subclass builds its widgets on `self.store`, then calls `_present` with them."""

    def __init__(
        self, name: str, opening: Scene, cases: Sequence[Case], prompts: Sequence[Prompt], **own: Any
    ) -> None:
        super().__init__(_dom_classes=["mv", "mv-app", "mv-lesson", f"mv-lesson-{name}"])
        self._topic = next(topic for topic in TOPICS if topic.name == name)
        self._opening, self._cases, self._prompts = opening, cases, prompts
        self._start = replace(opening, **own)
        self._asked = [replace(opening, **prompt.before) for prompt in prompts]
        self._answered = [replace(opening, **{**prompt.before, **prompt.after}) for prompt in prompts]
        self._shipped = [opening, *self._asked, *self._answered]
        self._shipped += [replace(opening, **case.changes) for case in cases]
        self.store = Store(LessonState(scene=self._start, prompt=None if own else 0))

    def __repr__(self) -> str:
        """What a saved notebook keeps."""
        return f"Lesson {self._topic.number}: {self._topic.question} Run this cell to open it."

    @property
    def scene(self) -> Scene:
        return self.store.state.scene

    def change(self, **changes: Any) -> None:
        """Set some fields of the scene, as a control does."""
        scene, prompt = replace(self.scene, **changes), self.store.state.prompt
        if scene.part != self.scene.part:
            scene = self._staged(scene)
        if scene.subject != self.scene.subject:
            prompt = self._prompt_for(scene, prompt)
        if scene != self.scene:
            revealed = self.store.state.revealed and prompt == self.store.state.prompt
            self.store.update(scene=scene, prompt=prompt, revealed=revealed, error=None)

    def _present(self, lede: str, stage: w.Widget, draw: Callable[[Scene], None]) -> None:
        """`lede` is a few paragraphs of HTML that say what the picture shows. `draw` follows every change."""
        store, frame = self.store, Frame(self.store)
        toolbar = Toolbar(store, self._topic.notebook, self._restore)
        guide = Card(store, "mv-guide").on(
            case=lambda at: self._jump(replace(self._opening, **self._cases[at].changes)),
            reset=lambda _: self._jump(self._start),
            back=lambda _: self._jump(store.state.kept[-1]),
            prompt=lambda at: self._jump(self._asked[at], at),
            reveal=lambda at: self._jump(self._answered[at], at, revealed=True),
        )
        top = box("mv-top", Card(store, "mv-masthead").show(self._masthead()), toolbar)
        body = box("mv-view", box("mv mv-panel mv-stage", stage), box("mv mv-panel", guide))
        self.children = [top, frame.banner, frame.shell, body]
        frame.surround(self)
        store.watch(lambda: draw(self.scene), "scene")
        store.watch(self._mark_part, "scene")
        store.watch(lambda: guide.show(self._guide(lede)), "scene", "prompt", "revealed")
        store.watch(lambda: toolbar.capture(self._captured()), "scene", "prompt", "revealed")

    def _mark_part(self) -> None:
        for part in self.scene.parts:
            set_class(self, f"mv-part-{part}", part == self.scene.part)

    def _staged(self, scene: Scene) -> Scene:
        """A part opens as its first question describes it, except in what the student has set."""
        old, new = (next(one for one in self._asked if one.part == at.part) for at in (self.scene, scene))
        untouched = [
            name for name, now in vars(scene).items() if now in (vars(old)[name], vars(self._opening)[name])
        ]
        return replace(scene, **{name: vars(new)[name] for name in untouched})

    def _prompt_for(self, scene: Scene, wanted: int | None) -> int | None:
        """A question about this picture: the one wanted, or else one about this very scene."""
        pairs = dict(enumerate(zip(self._asked, self._answered, strict=True)))
        fitting = [at for at, pair in pairs.items() if scene.subject in [one.subject for one in pair]]
        return max(fitting, key=lambda at: (at == wanted, scene in pairs[at]), default=None)

    def _jump(self, scene: Scene, wanted: int | None = None, *, revealed: bool = False) -> None:
        """Replace the whole scene, keeping a way back to the student's own material."""
        kept = tuple(one for one in self.store.state.kept if _material(one) != _material(scene))
        if _material(self.scene) not in map(_material, [scene, *self._shipped]):
            returning = len(kept) < len(self.store.state.kept)  # then further presses visit each in turn
            kept = (self.scene, *kept) if returning else (*kept, self.scene)
        prompt = self._prompt_for(scene, wanted)
        self.store.update(
            scene=scene, prompt=prompt, revealed=revealed and prompt == wanted, kept=kept, error=None
        )

    def _captured(self) -> dict[str, Any]:
        state = self.store.state
        changed = {
            name: value for name, value in vars(state.scene).items() if value != getattr(self._opening, name)
        }
        return (
            changed
            | ({"prompt": state.prompt} if state.prompt else {})
            | ({"revealed": True} if state.revealed else {})
        )

    def _restore(self, given: dict[str, Any]) -> list[str]:
        prompt, revealed = given.pop("prompt", 0), given.pop("revealed", False) is True
        known = {spec.name for spec in fields(self._opening)}
        left_out = [f"there is no “{clip(name, 30)}” here" for name in given if name not in known]
        try:
            scene = replace(self._opening, **{name: _frozen(given[name]) for name in known & given.keys()})
        except (ValueError, TypeError, RecursionError) as error:
            scene = self._opening
            left_out.append(clip(str(error), 160).rstrip("."))
        self._jump(scene, prompt, revealed=revealed)
        return left_out

    def _masthead(self) -> Markup:
        topic = self._topic
        steps = [
            notebook_link(
                "mv-pip",
                other.notebook,
                other.number,
                title=other.title,
                aria_current="page" if other is topic else None,
            )
            for other in TOPICS
        ]
        home = notebook_link(
            "mv-brand", DASHBOARD, "miml", el("b", "viz"), state={"view": "Lessons"}, title="All lessons"
        )
        return join(home, el("nav", steps, aria_label="Lessons"), el("h1", topic.title))

    def _guide(self, lede: str) -> Markup:
        state = self.store.state
        cases = [
            button(
                "mv-button",
                "case",
                at,
                case.label,
                aria_pressed=flag(state.scene == replace(self._opening, **case.changes)),
            )
            for at, case in enumerate(self._cases)
        ]
        cases.append(button("mv-button", "reset", None, "↺ Reset"))
        if state.kept:
            cases.append(button("mv-button.mv-primary", "back", None, "↩ Back to my own"))
        return join(
            el("div.mv-lede", el("h2", self._topic.question), Markup(lede)),
            el("div.mv-cases", el("h3", "Telling cases"), el("div.mv-buttons", cases)),
            self._question(),
        )

    def _question(self) -> Markup:
        shown, parts = self.store.state.prompt, list(self.scene.parts)
        order = sorted(range(len(self._asked)), key=lambda at: parts.index(self._asked[at].part))
        tabs = [
            button("mv-button", "prompt", at, n, aria_pressed=flag(at == shown), aria_label=f"Question {n}")
            for n, at in enumerate(order, 1)
        ]
        if shown is None:
            body = [el("p.mv-hint", "Each question opens the picture that it is about.")]
        elif self.store.state.revealed:
            body = [el("p", self._prompts[shown].question), el("p.mv-answer", self._prompts[shown].answer)]
        else:
            reveal = button("mv-button.mv-primary", "reveal", shown, "Reveal")
            body = [el("p", self._prompts[shown].question), reveal]
        return el("div.mv-prompt", el("h3", "Predict, then try", el("span.mv-buttons", tabs)), body)


def _material(scene: BaseScene) -> list[object]:
    return [getattr(scene, name) for name in scene.material]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
