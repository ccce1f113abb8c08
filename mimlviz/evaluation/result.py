"""What `evaluate` gives: each method's figures, as a mapping, a table and a frame."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from mimlviz.core.kinds import count
from mimlviz.evaluation.comparison import interval
from mimlviz.evaluation.outcome import NO_RESULT, ONE_LABEL, Outcome
from mimlviz.evaluation.plan import Plan

_RANKING = {
    "precision_at_1": "precision\nat 1",
    "average_precision": "average\nprecision",
    "one_error": "one-\nerror",
    "coverage": "coverage",
    "ranking_loss": "ranking\nloss",
    "hamming_loss": "Hamming\nloss",
}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Mapping[str, dict[str, Any]]):
    """For each method's name, `score`'s measures, and under "intervals" the leading ones' 95% intervals.

    A measure that cannot fail on the data is NaN, and is in no table. `outcomes` holds the scores.
    """

    plan: Plan
    outcomes: Mapping[str, Outcome]

    def __getitem__(self, name: str) -> dict[str, Any]:
        return self._figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    @cached_property
    def _figures(self) -> dict[str, dict[str, Any]]:
        figures = {}
        for name, outcome in self.outcomes.items():
            spans = {measure: interval(outcome, measure) for measure in outcome.measures}
            figures[name] = outcome.summary | {
                "n_unlabelled": outcome.summary["n_unlabelled"] + self.plan.n_untagged,
                "n_unseen_uses": self.plan.n_unseen_uses,
                "intervals": {measure: [span.low, span.high] for measure, span in spans.items()},
            }
        return figures

    @property
    def first(self) -> Outcome:
        """All the outcomes have its pages and tags."""
        return next(iter(self.outcomes.values()))

    @property
    def scored(self) -> str:
        kind = self.first.settings.kind
        pages, tags = count(len(self.first.rows), kind.page), count(len(self.plan.tags), kind.tag)
        return f"{pages} {self.plan.how} on {tags}"

    @property
    def summary(self) -> str:
        """What was scored, and what was not."""
        no_result = [] if self.first.measures else [self.first.settings.kind.say(NO_RESULT)]
        return " ".join([f"Scored {self.scored}.", *self.plan.notes, *no_result])

    @property
    def columns(self) -> dict[str, str]:
        """The measures that the tables show, and their headings."""
        shown = ONE_LABEL if self.first.one_label else _RANKING
        return {key: name for key, name in shown.items() if self.first.can_fail(key)}

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row per method. An interval is two columns, ending in _low and _high."""
        import pandas as pd

        rows: dict[str, dict[str, float]] = {}
        for name, figures in self.items():
            rows[name] = row = {}
            for key in self.columns:
                row[key] = figures[key]
                row |= zip((f"{key}_low", f"{key}_high"), figures["intervals"].get(key, ()), strict=False)
        return pd.DataFrame(list(rows.values())).set_axis(list(rows)).rename_axis("method")

    def __str__(self) -> str:
        if not self.columns:
            return self.summary
        columns = [["method", *self]]
        columns += [
            [*head.split("\n"), *(f"{self[name][key]:.3f}" for name in self)]
            for key, head in self.columns.items()
        ]
        widths = [max(map(len, column)) for column in columns]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in zip_longest(*(column[::-1] for column in columns), fillvalue="")
        ]
        return "\n".join(lines[::-1])

    def __repr__(self) -> str:
        leading = [
            f"; {label} " + ", ".join(f"{name} {self[name][key]:.3f}" for name in self)
            for key, label in self.first.measures.items()
        ]
        return f"<Evaluation of {self.scored}{''.join(leading[:1])}>"
