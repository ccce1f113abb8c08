"""Controls for one field of a lesson's scene."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as w

from mimlviz.lessons.base import Lesson
from mimlviz.ui.html import button, el, flag, join
from mimlviz.ui.widgets import Card, box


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
    control = w.SelectionSlider(options=options, value=getattr(lesson._scene, name), description=label)
    control.add_class(f"mv-{name.lower().replace('_', '-')}")
    control.observe(lesson._store.guard(lambda change: lesson._change(**{name: change.new})), "value")
    lesson._store.watch(lambda: setattr(control, "value", getattr(lesson._scene, name)), "scene")
    return box("mv-control", control, w.Label(hint, _dom_classes=["mv-hint"]))


def choice(lesson: Lesson[Any], name: str, label: str, options: Mapping[Any, str]) -> Card:
    """A row of buttons, one pressed. `options` maps each value to its caption."""
    card = Card(lesson._store, f"mv-choice mv-choice-{name}").on(
        pick=lambda value: lesson._change(**{name: value})
    )

    def draw() -> None:
        now = getattr(lesson._scene, name)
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

    lesson._store.watch(draw, "scene")
    return card
