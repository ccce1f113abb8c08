"""Every method on the same validation pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mimlviz.core.plugins import part_name
from mimlviz.core.progress import part_of
from mimlviz.core.settings import Settings
from mimlviz.evaluation.comparison import Estimate, estimate
from mimlviz.evaluation.outcome import MEASURES, Outcome
from mimlviz.study.study import Study


@dataclass(frozen=True, eq=False)
class Entry:
    outcome: Outcome
    estimates: dict[str, Estimate]
    seconds: float

    @property
    def name(self) -> str:
        return part_name(self.outcome.settings.method)

    @property
    def baseline(self) -> bool:
        """Whether the method does without bags."""
        return not self.outcome.settings.recipe.cuts


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """The method of `settings` runs as tuned; the others run with their defaults, on the same cuts."""

    settings: Settings
    entries: Sequence[Entry]  # best average precision first
    complete: bool

    def entry(self, name: str | None) -> Entry:
        """The named method's, or else the tuned one's."""
        by_name = {entry.name: entry for entry in self.entries}
        return by_name.get(name or "") or by_name[part_name(self.settings.method)]


def rank_methods(study: Study, settings: Settings) -> Iterator[Leaderboard]:
    """Yield the board again each time a method joins it. The baselines, being quick, come early."""
    others = [settings.with_method(name) for name in settings.kind.methods if name != settings.method]
    field = [settings, *sorted(others, key=lambda other: other.recipe.cuts)]
    entries: list[Entry] = []
    for at, candidate in enumerate(field):
        with part_of(f"Fitting {part_name(candidate.method)}", at, len(field)):
            outcome, seconds = study.timed_outcome(candidate)
        entries.append(
            Entry(outcome, {measure: estimate(outcome.per_page[measure]) for measure in MEASURES}, seconds)
        )
        ranked = sorted(
            entries, key=lambda entry: (-entry.outcome.mean("average_precision"), not entry.baseline)
        )
        yield Leaderboard(settings, ranked, len(entries) == len(field))
