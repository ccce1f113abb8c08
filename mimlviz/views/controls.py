"""A control for any one setting, kept in step with the session both ways."""

from typing import Any

import ipywidgets as w

from mimlviz.core.kinds import Kind
from mimlviz.core.plugins import part_key
from mimlviz.core.settings import SETTINGS
from mimlviz.ui.setting_text import show_value
from mimlviz.ui.widgets import box, set_class
from mimlviz.views.session import Session


class Control(w.Box):  # type: ignore[misc]
    """Hidden while the method ignores its setting. A value set from code joins those on offer."""

    def __init__(self, session: Session, name: str) -> None:
        self._session, self._name, self._setting = session, name, SETTINGS[name]
        self._values = list(self._setting.values)
        self._following = False
        self.input = self._make_input()
        self.input.add_class(f"mv-{name.lower().replace('_', '-')}")
        self._hint = hint = w.Label(_dom_classes=["mv-hint"])
        super().__init__([self.input, hint], _dom_classes=["mv-control"])
        self.input.observe(session.guard(self._moved), "index" if self._indexed else "value")
        session.watch(self._follow, "settings")

    @property
    def _indexed(self) -> bool:
        return self._setting.spacing is None

    def _make_input(self) -> Any:
        setting = self._setting
        if self._indexed:
            kind = w.SelectionSlider if setting.ordered else w.Dropdown
            return kind(options=self._labels(), description=setting.label)
        span = {"min": setting.values[0], "max": setting.values[-1], "description": setting.label}
        if isinstance(setting.spacing, int):
            return w.IntSlider(step=setting.spacing, **span)
        return w.FloatSlider(step=setting.spacing, readout_format=".1f", **span)

    def _labels(self) -> list[str]:
        return [show_value(self._name, value) for value in self._values]

    def _moved(self, change: Any) -> None:
        if self._following:
            return
        session, value = self._session, self._values[change.new] if self._indexed else round(change.new, 6)
        try:
            session.change(session.settings_for(value) if self._name == "method" else {self._name: value})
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
        self.input.description, self._hint.value = kind.say(self._setting.label), kind.say(self._setting.hint)
        if self._name == "method" and list(kind.methods) != [v for v in self._values if isinstance(v, str)]:
            self._values = list(kind.methods)
            self.input.options = self._labels()

    def _offer(self, value: Any) -> int:
        if part_key(value) not in map(part_key, self._values):
            label = show_value(self._name, value)  # a redefined part takes the place of its namesake
            self._values = [
                v for v in self._values if isinstance(v, str) or show_value(self._name, v) != label
            ]
            self._values = self._setting.arranged([*self._values, value])
            self.input.options = self._labels()
        return [part_key(v) for v in self._values].index(part_key(value))


def controls(session: Session, *names: str) -> w.Box:
    return box("mv-controls", *(Control(session, name) for name in names))
