"""TextTiling's arithmetic: the similarity curve, its valleys and the cuts (Shen et al., section III-A)."""

from dataclasses import dataclass

import numpy as np

from mimlviz.core.arrays import Floats, Ints, Sparse, ranges, squared_lengths, sum_rows
from mimlviz.core.progress import tracked

TOLERANCE = 1e-9
_GAPS_AT_ONCE = 8192


def similarity_curves(vectors: Sparse, offsets: Ints, window: int) -> list[Floats]:
    """Equation 1 at every gap of every page. `vectors` has a row per sentence; `offsets` marks the pages."""
    n_gaps = np.diff(offsets) - 1
    after = ranges(offsets[:-1] + 1, offsets[1:])  # the sentence that follows each gap
    first = np.maximum(after - window, np.repeat(offsets[:-1], n_gaps))
    last = np.minimum(after + window, np.repeat(offsets[1:], n_gaps))
    similarity = np.zeros(len(after))
    for start in tracked("Comparing windows", range(0, len(after), _GAPS_AT_ONCE)):
        gaps = slice(start, start + _GAPS_AT_ONCE)
        left, right = sum_rows(vectors, first[gaps], after[gaps]), sum_rows(vectors, after[gaps], last[gaps])
        lengths = np.sqrt(squared_lengths(left) * squared_lengths(right))
        np.divide((left * right).sum(axis=1), lengths, out=similarity[gaps], where=lengths > 0)
    return np.split(np.minimum(similarity, 1), np.cumsum(n_gaps)[:-1])[: len(n_gaps)]


@dataclass(frozen=True, eq=False)
class Valleys:
    """A curve's valleys, each with the two gaps that its depth is measured from."""

    gaps: Ints
    left: Ints
    right: Ints
    depths: Floats
    threshold: float | None

    @property
    def boundaries(self) -> list[int]:
        if self.threshold is None:
            return []
        return [int(gap) + 1 for gap in self.gaps[self.depths >= self.threshold - TOLERANCE]]


def find_valleys(similarity: Floats, depth: str, cutoff: float) -> Valleys:
    """Equations 2 and 3.

    Equation 3 is taken over the valleys alone. With the other gaps' zeros included, mean − σ is
    usually negative and every gap would be cut.

    >>> find_valleys(np.array([.8, .8, .8, .1, .8, .8, .8]), "neighbours", -1.0).boundaries
    [4]
    """
    steps = similarity[1:] - similarity[:-1]
    slopes = np.flatnonzero(np.abs(steps) > TOLERANCE)  # ignoring level steps makes a flat bottom one valley
    rising = steps[slopes] > 0
    turns = np.flatnonzero(~rising[:-1] & rising[1:])
    left, right = slopes[turns], slopes[turns + 1] + 1
    gaps = (left + right) // 2
    if not len(gaps):
        return Valleys(gaps, left, right, np.empty(0), None)
    if depth == "peaks":
        # Each run of slopes that go the same way leads from a peak to a valley, or back.
        runs = np.concatenate([[0], np.flatnonzero(rising[:-1] != rising[1:]) + 1, [len(slopes)]])
        climb = np.searchsorted(runs, turns + 1)
        left, right = slopes[runs[climb - 1]], slopes[runs[climb + 1] - 1] + 1
    depths = similarity[left] + similarity[right] - 2 * similarity[gaps]
    return Valleys(gaps, left, right, depths, float(depths.mean() + cutoff * depths.std()))
