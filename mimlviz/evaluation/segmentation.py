"""How far found boundaries are from the true ones. Both measures run from 0, a perfect match, to 1.

A probe slides over the page, its ends half a mean true section apart. A boundary is the index of a section's
first sentence.
"""

from collections.abc import Sequence

import numpy as np

from mimlviz.core.arrays import Ints


def pk(true: Sequence[int], found: Sequence[int], n_sentences: int) -> float:
    """The share of probes whose ends are in one section by one list and in two by the other (Beeferman).

    >>> pk([4], [4], 8), round(pk([4], [], 8), 3)
    (0.0, 0.333)
    """
    expected, got = boundaries_in_probes(true, found, n_sentences)
    return float(np.mean((expected > 0) != (got > 0)))


def window_diff(true: Sequence[int], found: Sequence[int], n_sentences: int) -> float:
    """The share of probes that span different numbers of boundaries (Pevzner and Hearst)."""
    expected, got = boundaries_in_probes(true, found, n_sentences)
    return float(np.mean(expected != got))


def boundaries_in_probes(true: Sequence[int], found: Sequence[int], n_sentences: int) -> tuple[Ints, Ints]:
    """How many true and how many found boundaries each probe spans. Probe i starts at sentence i."""
    reach = max(round(n_sentences / (len(true) + 1) / 2), 1)
    starts = np.arange(max(n_sentences - reach, 1))  # one sentence gets one probe, which spans nothing

    def count(boundaries: Sequence[int]) -> Ints:
        ordered = np.sort(boundaries)
        return np.searchsorted(ordered, starts + reach, "right") - np.searchsorted(ordered, starts, "right")

    return count(true), count(found)
