"""Intervals, and the paired difference between two outcomes on the same pages."""

from dataclasses import dataclass, replace

import numpy as np

from mimlviz.core.arrays import Floats
from mimlviz.core.metrics import ranking
from mimlviz.evaluation.outcome import Outcome

N_RESAMPLES = 2000
# With fewer pages that differ, even all of them differing one way is within chance: 2 × ½⁵ > .05.
_FEWEST_TELLING = 6


@dataclass(frozen=True)
class Estimate:
    """A mean over pages, with its 95% bootstrap interval."""

    mean: float
    low: float
    high: float
    n_nonzero: int

    @property
    def sign(self) -> int:
        """For a difference: 1 or -1 where it is beyond noise, else 0."""
        return (self.low > 0) - (self.high < 0) if self.n_nonzero >= _FEWEST_TELLING else 0


def estimate(per_page: Floats) -> Estimate:
    picks = np.random.default_rng(0).integers(len(per_page), size=(N_RESAMPLES, len(per_page)))
    low, high = np.percentile(per_page[picks].mean(axis=1), [2.5, 97.5])
    return Estimate(float(per_page.mean()), float(low), float(high), int(np.count_nonzero(per_page)))


def interval(outcome: Outcome, measure: str) -> Estimate:
    """Resampling pages that are all right, or all wrong, shows no doubt. There the bound is Wilson's."""
    found, doubt = estimate(values := outcome.per_page[measure]), 1.96**2 / (len(values) + 1.96**2)
    low = 1 - doubt if found.mean == 1 else max(found.low, 0.0)
    return replace(found, low=low, high=doubt if found.mean == 0 else min(found.high, 1.0))


def difference(new: Outcome, old: Outcome, measure: str | None = None) -> Estimate:
    """Resampling the pages' differences cancels what makes a page hard for both."""
    measure = measure or new.main
    return estimate(new.per_page[measure] - old.per_page[measure])


@dataclass(frozen=True)
class Change:
    """How much a page or a tag gained, and the page and tag on which that shows best."""

    gain: float
    row: int
    tag: str


@dataclass(frozen=True, eq=False)
class Comparison:
    """Pages and tags are those that changed, from most gained to most lost."""

    new: Outcome
    old: Outcome
    differences: dict[str, Estimate]
    pages: list[Change]
    tags: list[Change]


def _precisions(outcome: Outcome) -> Floats:
    """For each page and true tag, the precision of the ranking down to that tag; 0 for false tags.

    A lone tag has no ranking: there it is whether the page is on the right side.
    """
    if outcome.one_label:
        return outcome.per_page["accuracy"][:, None]
    order = ranking(outcome.truth, outcome.scores)
    hits = np.take_along_axis(outcome.truth, order, axis=1)
    precisions = np.empty(hits.shape)
    np.put_along_axis(precisions, order, hits * hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1), axis=1)
    return precisions


def compare(new: Outcome, old: Outcome) -> Comparison:
    """A page's gain is in its average precision. A tag's is the precision down to it, over its pages."""
    gains, counted = _precisions(new) - _precisions(old), new.truth | new.one_label

    def changes(gains: Floats, counts: Floats) -> list[tuple[float, int, int]]:
        totals = gains.sum(axis=1)
        return [
            (float(totals[at] / counts[at]), at, int((np.sign(totals[at]) * gains[at]).argmax()))
            for at in np.argsort(-totals / np.maximum(counts, 1), kind="stable").tolist()
            if abs(totals[at]) > 1e-12
        ]

    return Comparison(
        new,
        old,
        {measure: difference(new, old, measure) for measure in new.measures},
        [
            Change(gain, int(new.rows[page]), new.tags[tag])
            for gain, page, tag in changes(gains, counted.sum(axis=1))
        ],
        [
            Change(gain, int(new.rows[page]), new.tags[tag])
            for gain, tag, page in changes(gains.T, counted.sum(axis=0))
        ],
    )
