"""A control for any one setting, kept in step with the session both ways."""

from typing import Any

import ipywidgets as w

from mimlviz.core.plugins import part_key
from mimlviz.core.settings import Kind
from mimlviz.ui.setting_text import KNOBS, show_value
from mimlviz.ui.widgets import box, set_class
from mimlviz.views.session import Session


class Control(w.Box):  # type: ignore[misc]
    """Hidden while the method ignores its setting. A value set from code joins those on offer."""

    def __init__(self, session: Session, name: str) -> None:
        self._session, self._name, self._knob = session, name, KNOBS[name]
        self._values = list(self._knob.values)
        self._following = False
        self.input = self._make_input()
        self.input.add_class(f"mv-{name.lower().replace('_', '-')}")
        self._hint = hint = w.Label(_dom_classes=["mv-hint"])
        super().__init__([self.input, hint], _dom_classes=["mv-control"])
        self.input.observe(session.guard(self._moved), "index" if self._indexed else "value")
        session.watch(self._follow, "settings")

    @property
    def _indexed(self) -> bool:
        return self._name not in ("window", "cutoff")

    def _make_input(self) -> Any:
        knob = self._knob
        if self._indexed:
            kind = w.SelectionSlider if knob.ordered else w.Dropdown
            return kind(options=self._labels(), description=knob.label)
        span = {"min": knob.values[0], "max": knob.values[-1], "description": knob.label}
        return (
            w.IntSlider(**span)
            if self._name == "window"
            else w.FloatSlider(step=0.1, readout_format=".1f", **span)
        )

    def _labels(self) -> list[str]:
        return [show_value(self._name, value) for value in self._values]

    def _moved(self, change: Any) -> None:
        if self._following:
            return
        session, value = self._session, self._values[change.new] if self._indexed else round(change.new, 6)
        try:
            session.change(
                session.state.settings.with_method(value) if self._name == "method" else {self._name: value}
            )
        finally:
            self._follow()  # back to the value in force, if this one was refused

    def _follow(self) -> None:
        settings = self._session.state.settings
        used = settings.uses(self._name)
        set_class(self, "mv-hidden", not used)
        if not used:
            return
        value = settings.resolved()[self._name]
        if value is None:
            _, value = self._session.study.scored_tags(settings)
        self._following = True
        try:
            self._suit(settings.kind)
            if self._indexed:
                self.input.index = self._offer(value)
            elif round(self.input.value, 6) != value:  # a mere rounding, sent back, would undo later moves
                self.input.min, self.input.max = min(self.input.min, value), max(self.input.max, value)
                self.input.value = value
        finally:
            self._following = False

    def _suit(self, kind: Kind) -> None:
        """Speak in the data's terms, and offer the methods that it allows."""
        self.input.description, self._hint.value = self._knob.called(kind), kind.say(self._knob.hint)
        if self._name == "method" and list(kind.recipes) != [v for v in self._values if isinstance(v, str)]:
            self._values = list(kind.recipes)
            self.input.options = self._labels()

    def _offer(self, value: Any) -> int:
        if part_key(value) not in map(part_key, self._values):
            label = show_value(self._name, value)  # a redefined part takes the place of its namesake
            self._values = [
                v for v in self._values if isinstance(v, str) or show_value(self._name, v) != label
            ]
            self._values = self._knob.arranged([*self._values, value])
            self.input.options = self._labels()
        return [part_key(v) for v in self._values].index(part_key(value))


def controls(session: Session, *names: str) -> w.Box:
    return box("mv-controls", *(Control(session, name) for name in names))
