"""TextTiling's arithmetic: the similarity curve, its valleys and the cuts (Shen et al., section III-A)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mimlviz.core.arrays import Floats, Ints, Sparse, offsets_of
from mimlviz.core.progress import tracked

TOLERANCE = 1e-9
_SMALL = 80  # sentences; a longer page is quicker kept sparse
_SENTENCES_AT_ONCE = 8192


def similarity_curve(vectors: Floats, window: int) -> Floats:
    """Equation 1 at each gap of one page: the cosine of the sums of `window` sentences on either side."""
    sentences = np.arange(len(vectors))
    ahead = sentences - sentences[1:, None]  # of each gap; the sentence that follows it is 0
    left, right = (((ahead >= start) & (ahead < start + window)) @ vectors for start in (-window, 0))
    lengths = np.sqrt(np.einsum("ij,ij->i", left, left) * np.einsum("ij,ij->i", right, right))
    return _cosine(np.einsum("ij,ij->i", left, right), lengths)


def similarity_curves(vectors: Sparse, offsets: Ints, window: int) -> list[Floats]:
    """The same for many pages, or a long one. `vectors` has a row per sentence; `offsets` marks the pages."""
    if len(offsets) == 2 and offsets[1] <= _SMALL:
        return [similarity_curve(vectors.toarray(), window)]
    runs = np.flatnonzero(np.diff(offsets[:-1] // _SENTENCES_AT_ONCE, prepend=-1)).tolist()
    curves = []
    for first, last in tracked("Comparing windows", [*pairwise([*runs, len(offsets) - 1])]):
        edges = offsets[first : last + 1]
        run = vectors[edges[0] : edges[-1]]
        cosines = _cosines(run, np.repeat(np.arange(last - first), np.diff(edges)), window)
        curves += [cosines[start + 1 : stop] for start, stop in pairwise((edges - edges[0]).tolist())]
    return curves


def _cosines(vectors: Sparse, pages: Ints, window: int) -> Floats:
    """For each sentence, the cosine of the window before it with the window that it starts.

    A product of two windows' sums is the sum of their sentences' products, so no window is ever added up.
    """
    n = len(pages)
    products = _products_ahead(vectors, pages, 2 * window)
    own, ahead = products[0].copy(), products
    ahead[0] = 0
    np.cumsum(ahead, axis=0, out=ahead)  # [k, i]: sentence i times the sum of the next k
    across, left, right = np.zeros(n), np.zeros(n), np.zeros(n)
    squares = own + 2 * ahead[:window]  # [k, i]: what sentence i adds to a window that goes on for k more
    for k in range(min(window + 1, n)):
        together = pages[k:] == pages[: n - k]
        if k > 0:
            across[k:] += together * (ahead[k + window - 1, :-k] - ahead[k - 1, :-k])
            left[k:] += together * squares[k - 1, :-k]
        if k < window:
            right[: n - k] += together * squares[window - 1 - k, k:]
    return _cosine(across, np.sqrt(left * right))


def _cosine(products: Floats, lengths: Floats) -> Floats:
    return np.asarray(np.minimum(products / np.where(lengths > 0, lengths, 1), 1))


def _products_ahead(vectors: Sparse, pages: Ints, reach: int) -> Floats:
    """[k, i] is sentence i times sentence i + k of the same page, for k under `reach`."""
    n, by_term = len(pages), vectors.tocsc()
    rows, values = by_term.indices, by_term.data
    # Entries are out of each other's reach unless they share a term and a page.
    spaced = (np.arange(n) + reach * pages)[rows]
    places = spaced + np.repeat(np.arange(vectors.shape[1]) * (n + 1) * (reach + 1), np.diff(by_term.indptr))
    places = np.append(places, np.iinfo(np.int64).max)
    products, near, lag = np.zeros(reach * n), np.arange(len(rows)), 0
    apart = np.zeros_like(near)
    while len(near):
        np.add.at(products, apart * n + rows[near], values[near] * values[near + lag])
        lag += 1
        apart = places[near + lag] - places[near]
        near, apart = near[apart < reach], apart[apart < reach]
    return products.reshape(reach, n)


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
    gaps, left, right, depths = _valleys(similarity, depth)
    threshold = float(depths.mean() + cutoff * depths.std()) if len(gaps) else None
    return Valleys(gaps, left, right, depths, threshold)


def cut_curves(curves: Sequence[Floats], depth: str, cutoff: float) -> list[list[int]]:
    """The boundaries that `find_valleys` gives for each curve, all found at once."""
    starts, apart = offsets_of([len(curve) + 1 for curve in curves]), np.array([np.nan])
    joined = np.concatenate([apart, *(part for curve in curves for part in (curve, apart))])
    gaps, _, _, depths = _valleys(joined, depth)
    page = np.searchsorted(starts, gaps) - 1
    n_valleys = np.bincount(page)[page]
    above = depths - np.bincount(page, depths)[page] / n_valleys
    cut = above >= cutoff * np.sqrt(np.bincount(page, above**2)[page] / n_valleys) - TOLERANCE
    boundaries = (gaps - starts[page])[cut].tolist()
    return [boundaries[start:stop] for start, stop in pairwise(np.searchsorted(gaps[cut], starts).tolist())]


def _valleys(similarity: Floats, depth: str) -> tuple[Ints, Ints, Ints, Floats]:
    """Each valley's gap, the two that it is measured from, and its depth. NaN parts two curves."""
    steps = similarity[1:] - similarity[:-1]
    slopes = np.flatnonzero(~(np.abs(steps) <= TOLERANCE))  # with no level steps, a flat bottom is one valley
    way = np.sign(steps[slopes])
    turns = np.flatnonzero(way[:-1] < way[1:])
    left, right = slopes[turns], slopes[turns + 1] + 1
    gaps = (left + right) // 2
    if depth == "peaks":
        # Each run of slopes that go the same way leads from a peak to a valley, or back.
        runs = np.concatenate([[0], np.flatnonzero(way[:-1] != way[1:]) + 1, [len(slopes)]])
        climb = np.searchsorted(runs, turns + 1)
        left, right = slopes[runs[climb - 1]], slopes[runs[climb + 1] - 1] + 1
    return gaps, left, right, similarity[left] + similarity[right] - 2 * similarity[gaps]
