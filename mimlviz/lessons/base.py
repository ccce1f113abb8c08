"""What every lesson has: a picture with its controls, telling cases, prompts, Reset and a link."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import ipywidgets as w
from markupsafe import Markup

from mimlviz.study.syllabus import DASHBOARD, TOPICS
from mimlviz.ui.frame import Frame
from mimlviz.ui.html import button, clip, el, flag, join
from mimlviz.ui.store import Status, Store
from mimlviz.ui.toolbar import Toolbar
from mimlviz.ui.widgets import Card, box
from mimlviz.views.lesson_list.card import notebook_link

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

# A scene is all that a student can change in a lesson: a frozen dataclass of numbers, strings, None and
# tuples of those. A link can hold anything, so its __post_init__ checks every field and raises InputError.
Scene = TypeVar("Scene", bound="DataclassInstance")


@dataclass(frozen=True)
class Case:
    """A telling scene, given by how it differs from the opening one."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Prompt:
    """Predict, then try. `before` is the scene that the question is about, and `after` shows the answer."""

    question: str
    answer: str
    before: Mapping[str, Any] = field(default_factory=dict)
    after: Mapping[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class LessonState(Status, Generic[Scene]):
    scene: Scene
    prompt: int = 0
    revealed: bool = False


class Lesson(w.Box, Generic[Scene]):  # type: ignore[misc]
    """A subclass builds its widgets on `self._store`, then calls `_present` with them."""

    def __init__(self, name: str, opening: Scene, cases: Sequence[Case], prompts: Sequence[Prompt]) -> None:
        super().__init__(_dom_classes=["mv", "mv-app", "mv-lesson", f"mv-lesson-{name}"])
        self._topic = next(topic for topic in TOPICS if topic.name == name)
        self._opening, self._cases, self._prompts = opening, cases, prompts
        self._store = Store(LessonState(scene=opening))

    @property
    def _scene(self) -> Scene:
        return self._store.state.scene

    def _change(self, **changes: Any) -> None:
        if (scene := replace(self._scene, **changes)) != self._scene:
            self._store.update(scene=scene, error=None)

    def _present(self, lede: str, stage: w.Widget, draw: Callable[[Scene], None]) -> None:
        """`lede` is a few paragraphs of HTML that say what the picture shows. `draw` follows every change."""
        store, frame = self._store, Frame(self._store)
        toolbar = Toolbar(store, self._topic.notebook, self._restore)
        guide = Card(store, "mv-guide").on(
            case=lambda at: self._jump(self._cases[at].changes, revealed=False),
            reset=lambda _: self._restore({}),
            prompt=lambda at: self._jump(self._prompts[at].before, prompt=at, revealed=False),
            reveal=lambda at: self._jump(
                {**self._prompts[at].before, **self._prompts[at].after}, revealed=True
            ),
        )
        top = box("mv-top", Card(store, "mv-masthead").show(self._masthead()), toolbar)
        body = box("mv-view", box("mv mv-panel mv-stage", stage), box("mv mv-panel", guide))
        self.children = [top, frame.banner, frame.shell, body]
        frame.surround(self)
        store.watch(lambda: draw(self._scene), "scene")
        store.watch(lambda: guide.show(self._guide(lede)), "scene", "prompt", "revealed")
        store.watch(lambda: toolbar.capture(self._captured()), "scene", "prompt", "revealed")

    def _jump(self, changes: Mapping[str, Any], **more: Any) -> None:
        self._store.update(scene=replace(self._opening, **changes), error=None, **more)

    def _captured(self) -> dict[str, Any]:
        state = self._store.state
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
        prompt = prompt if type(prompt) is int and 0 <= prompt < len(self._prompts) else 0
        self._store.update(scene=scene, prompt=prompt, revealed=revealed, error=None)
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
        state = self._store.state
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
        prompt = self._prompts[state.prompt]
        tabs = [
            button(
                "mv-button",
                "prompt",
                at,
                at + 1,
                aria_pressed=flag(at == state.prompt),
                aria_label=f"Question {at + 1}",
            )
            for at in range(len(self._prompts))
        ]
        answer = (
            el("p.mv-answer", prompt.answer)
            if state.revealed
            else button("mv-button.mv-primary", "reveal", state.prompt, "Reveal")
        )
        return join(
            el("div.mv-lede", el("h2", self._topic.question), Markup(lede)),
            el(
                "div.mv-cases",
                el("h3", "Telling cases"),
                el("div.mv-buttons", cases, button("mv-button", "reset", None, "↺ Reset")),
            ),
            el(
                "div.mv-prompt",
                el("h3", "Predict, then try", el("span.mv-buttons", tabs)),
                el("p", prompt.question),
                answer,
            ),
        )


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
