"""How each setting is put to the user: its name, a line on what it does, and the values on offer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mimlviz.core.plugins import part_name
from mimlviz.core.settings import DEPTHS, DISTANCES, RECIPES, SEGMENTERS, Kind, Settings


@dataclass(frozen=True)
class Knob:
    label: str
    hint: str
    values: Sequence[Any]
    sweep: Sequence[Any] = ()  # fewer values for a sweep, where all would be too many
    for_bags: str = ""  # another label, where the same in other terms would read badly

    def called(self, kind: Kind) -> str:
        return self.label if kind.text else self.for_bags or self.label

    @property
    def ordered(self) -> bool:
        return not isinstance(self.values[0], str)

    def arranged(self, values: Sequence[Any]) -> list[Any]:
        """In order of size where there is one, with "all" last."""
        return sorted(values, key=lambda v: (0, v) if self.ordered and not isinstance(v, str) else (1, 0))


KNOBS = {
    "method": Knob("method", "How tags are learnt", tuple(RECIPES)),
    "language": Knob(
        "language",
        "Sentences, stop words, stems",
        ("en", "de", "es", "fr", "it", "ja", "nl", "pt", "ru", "zh"),
    ),
    "segmenter": Knob("segmenter", "What cuts a page", SEGMENTERS),
    "window": Knob("window", "Sentences compared per side", tuple(range(1, 11)), (1, 2, 3, 5, 7, 10)),
    "depth": Knob("depth rule", "Where depth is measured from", DEPTHS),
    "cutoff": Knob(
        "cutoff",
        "Higher keeps only deep valleys",
        tuple(n / 10 for n in range(-20, 21)),
        (-2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0),
    ),
    "n_terms": Knob("terms", "Most used words", (30, 100, 300, 1000, 3000, 10000, "all")),
    "n_medoids": Knob(
        "medoids",
        "Share of the pages",
        (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0),
        (0.02, 0.05, 0.1, 0.2, 0.4, 0.8),
    ),
    "distance": Knob("distance", "Which section pairs count", DISTANCES),
    "gamma": Knob(
        "γ",
        "Higher heeds only near pages",
        (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 2.0, 5.0, 10.0),
        (0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0),
    ),
    "C": Knob(
        "C",
        "Higher fits training closer",
        (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0),
        (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0),
    ),
    "min_tag_pages": Knob(
        "tag pages",
        "Tags on fewer pages are not scored",
        (1, 2, 3, 5, 10, 20, 50, 100),
        for_bags="class size",
    ),
    "random_state": Knob("seed", "First medoids", tuple(range(10)), tuple(range(5))),
}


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
        f"{KNOBS[name].called(new.kind)} {show_value(name, new[name])}"
        for name in names
        if new[name] is not None
    ]
    return ", ".join(changed if same_method else [part_name(settings.method), *changed])


def describe_settings(settings: Settings) -> str:
    """The method, and whatever is not at its default."""
    return ", ".join(filter(None, [part_name(settings.method), differences(settings, settings.reset())]))
