"""Utiyama and Isahara's most probable segmentation (ACL 2001), found by dynamic programming."""

import numpy as np

from mimlviz.core.arrays import Sparse

# Bounds the work on a very long page to a constant per sentence.
LONGEST_SECTION = 300


def optimal_boundaries(counts: Sparse) -> list[int]:
    """Split one page, given its term counts with a row per sentence.

    A section of n words, f of them a given term, costs Σ f·ln((n + k) / (f + 1)) for a page of k distinct
    terms: its length under its own smoothed word model. Each section adds ln(the page's words).
    """
    n_sentences = counts.shape[0]
    if not counts.nnz:
        return []
    terms, columns = np.unique(counts.indices, return_inverse=True)
    words_before = np.concatenate([[0], np.cumsum(counts.data)])[counts.indptr]
    penalty = np.log(words_before[-1])
    best = np.zeros(n_sentences + 1)
    start_of = np.zeros(n_sentences + 1, dtype=int)
    repeats = np.zeros(n_sentences)  # Σ f·ln(f + 1) of the section from each start to here
    recent = np.zeros((min(n_sentences, LONGEST_SECTION), len(terms)), dtype=np.float32)  # a ring of rows
    for stop in range(1, n_sentences + 1):
        entries = slice(counts.indptr[stop - 1], counts.indptr[stop])
        present, added = columns[entries], counts.data[entries]
        recent[(stop - 1) % len(recent)] = 0
        recent[(stop - 1) % len(recent), present] = added
        starts = np.arange(stop - 1, max(stop - len(recent), 0) - 1, -1)
        now = recent[np.ix_(starts % len(recent), present)].cumsum(axis=0, dtype=float)
        repeats[starts] += (now * np.log1p(now) - (now - added) * np.log1p(now - added)).sum(axis=1)
        n_words = words_before[stop] - words_before[starts]
        costs = best[starts] + n_words * np.log(n_words + len(terms)) - repeats[starts] + penalty
        longest = np.flatnonzero(costs <= costs.min() + 1e-9)[-1]
        best[stop], start_of[stop] = costs[longest], starts[longest]
    boundaries = [int(start_of[-1])]
    while boundaries[-1]:
        boundaries.append(int(start_of[boundaries[-1]]))
    return boundaries[-2::-1]
