"""What one choice of settings scored on held-out pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mimlviz.core import metrics
from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.core.settings import Settings

MEASURES = {"average_precision": "average precision", "precision_at_1": "precision at 1"}


@dataclass(frozen=True, eq=False)
class Outcome:
    """Scores and true tags, with a row for each of the corpus's `rows`. Every row has a true tag."""

    settings: Settings
    rows: Ints
    tags: Sequence[str]
    truth: Bools
    scores: Floats
    probabilistic: bool

    @cached_property
    def summary(self) -> dict[str, Any]:
        return metrics.score(self.truth, self.scores)

    @cached_property
    def chosen(self) -> Bools:
        return metrics.t_criterion(self.scores)

    @cached_property
    def per_page(self) -> dict[str, Floats]:
        """Each of MEASURES, page by page."""
        hits = metrics.ranked_hits(self.truth, self.scores)
        return {"average_precision": metrics.average_precisions(hits), "precision_at_1": hits[:, 0] * 1.0}

    def mean(self, measure: str) -> float:
        return float(self.per_page[measure].mean())
