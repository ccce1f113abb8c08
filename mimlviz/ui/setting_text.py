"""Settings in words."""

from typing import Any

from mimlviz.core.plugins import part_name
from mimlviz.core.settings import SETTINGS, Settings


def show_value(name: str, value: Any) -> str:
    if name == "n_medoids" and isinstance(value, float):
        return f"{100 * value:g}%"
    return f"{value:g}".replace("-", "−") if isinstance(value, int | float) else part_name(value)


def differences(settings: Settings, base: Settings) -> str:
    """What differs from `base` and matters, in a few words. Another method has its own defaults."""
    same_method = settings.key("method") == base.key("method")
    new, old = settings.resolved(), (base if same_method else base.with_method(settings.method)).resolved()
    names = [name for name in new if new.uses(name) and new.key(name) != old.key(name)]
    changed = [
        f"{new.kind.say(SETTINGS[name].label)} {show_value(name, new[name])}"
        for name in names
        if new[name] is not None
    ]
    return ", ".join(changed if same_method else [part_name(settings.method), *changed])


def describe_settings(settings: Settings) -> str:
    """The method, and whatever is not at its default."""
    return ", ".join(filter(None, [part_name(settings.method), differences(settings, settings.reset())]))
