"""Controls for one field of a lesson's scene."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as w

from mimlviz.lessons.base import Lesson
from mimlviz.ui.html import button, el, flag, join
from mimlviz.ui.widgets import Card, box, set_class


def slider(
    lesson: Lesson[Any],
    name: str,
    label: str,
    hint: str,
    values: Sequence[Any],
    show: Callable[[Any], str] = "{:g}".format,
) -> w.Box:
    """A slider over `values`, which must be all that the scene allows."""
    options = [(show(value).replace("-", "−"), value) for value in values]
    control = w.SelectionSlider(options=options, value=getattr(lesson.scene, name), description=label)
    control.add_class(f"mv-{name.lower().replace('_', '-')}")
    control.observe(lesson.store.guard(lambda change: lesson.change(**{name: change.new})), "value")
    lesson.store.watch(lambda: setattr(control, "value", getattr(lesson.scene, name)), "scene")
    return box("mv-control", control, w.Label(hint, _dom_classes=["mv-hint"]))


def choice(lesson: Lesson[Any], name: str, label: str, options: Mapping[Any, str]) -> Card:
    """A row of buttons, one pressed. `options` maps each value to its caption."""
    card = Card(lesson.store, f"mv-choice mv-choice-{name}").on(
        pick=lambda value: lesson.change(**{name: value})
    )

    def draw() -> None:
        now = getattr(lesson.scene, name)
        buttons = [
            button("mv-button", "pick", value, text, aria_pressed=flag(value == now))
            for value, text in options.items()
        ]
        card.show(
            join(
                bool(label) and el("b", label),
                el("span.mv-buttons", buttons, role="group", aria_label=label or name),
            )
        )

    lesson.store.watch(draw, "scene")
    return card


def part_choice(lesson: Lesson[Any]) -> Card:
    return choice(lesson, "part", "", lesson.scene.parts)


def text_editor(lesson: Lesson[Any], hint: Callable[[Any], str]) -> w.Box:
    """A button that opens the scene's text for editing, beside a hint about the scene."""
    head = Card(lesson.store, "mv-head").on(edit=lambda on: lesson.change(editing=on))
    area = w.Textarea(lesson.scene.text, description="The page's text", _dom_classes=["mv-editor"])
    area.observe(lesson.store.guard(lambda change: lesson.change(text=change.new)), "value")

    def draw() -> None:
        scene = lesson.scene
        area.value = scene.text
        set_class(lesson, "mv-editing", scene.editing)
        edit = button("mv-button", "edit", not scene.editing, "Done" if scene.editing else "Edit text")
        head.show(join(el("span.mv-hint", hint(scene)), edit))

    lesson.store.watch(draw, "scene")
    return box("mv-editing-box", head, area)
