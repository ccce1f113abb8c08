"""What `evaluate` gives: each method's figures, as a mapping, a table and a frame."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from math import isfinite, nan
from typing import Any

from mimlviz.core.display import data_frame, html_table
from mimlviz.core.kinds import count
from mimlviz.evaluation.comparison import interval
from mimlviz.evaluation.outcome import NO_RESULT, ONE_LABEL, PASSAGE_MEASURES, Outcome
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
        if name not in self.outcomes:
            raise KeyError(f"{name!r} is not among the methods: {', '.join(self)}")
        return self._figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    @cached_property
    def _figures(self) -> dict[str, dict[str, Any]]:
        figures = {}
        for name, outcome in self.outcomes.items():
            spans = {measure: interval(outcome, measure) for measure in outcome.with_intervals}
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
        return self.plan.scored(self.first)

    @property
    def summary(self) -> str:
        """What was scored, and what was not."""
        notes = [f"Scored {self.scored}.", *self.plan.notes]
        if self.first.passages:
            judged = count(sum(len(held) for _, held in self.plan.judging), "page")
            notes.append(f"The passages' AUCs are on {judged} with judged ones, unseen by their model.")
        if not self.first.measures:
            notes.append(self.first.settings.kind.say(NO_RESULT))
        return " ".join(notes)

    @property
    def columns(self) -> dict[str, str]:
        """The measures that the tables show, and their headings."""
        shown = ONE_LABEL if self.first.one_label else _RANKING
        shown = shown | {key: name.replace(" ", "\n") for key, name in PASSAGE_MEASURES.items()}
        return {key: name for key, name in shown.items() if isfinite(self.first.summary.get(key, nan))}

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row per method. An interval is two columns, ending in _low and _high."""
        columns = {}
        for key in self.columns:
            columns[key] = [figures[key] for figures in self.values()]
            for at, end in enumerate(("low", "high") if key in self.first.with_intervals else ()):
                columns[f"{key}_{end}"] = [figures["intervals"][key][at] for figures in self.values()]
        return data_frame(columns, index=list(self)).rename_axis("method")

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

    def _repr_html_(self) -> str:
        def cell(figures: dict[str, Any], key: str) -> str:
            span = figures["intervals"].get(key)
            return f"{figures[key]:.3f}" + (f" ({span[0]:.3f} to {span[1]:.3f})" if span else "")

        rows = [[name, *(cell(self[name], key) for key in self.columns)] for name in self if self.columns]
        caption = self.summary + " In brackets are 95% intervals." * bool(rows)
        header = ["method", *(name.replace("-\n", "-") for name in self.columns.values())]
        return html_table(caption, header, rows, most=len(rows))

    def __repr__(self) -> str:
        leading = [
            f"; {label} " + ", ".join(f"{name} {self[name][key]:.3f}" for name in self)
            for key, label in self.first.measures.items()
        ]
        return f"<Evaluation of {self.scored}{''.join(leading[:1])}>"
