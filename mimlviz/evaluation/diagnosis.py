"""Where an outcome goes wrong: tag by tag, and in its probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.evaluation.outcome import Outcome

N_BINS = 10


@dataclass(frozen=True)
class TagRecord:
    """Precision is None for a tag never chosen, and recall for one on no held-out page."""

    tag: str
    n_pages: int
    precision: float | None
    recall: float | None
    n_mistakes: int


def tag_records(outcome: Outcome) -> list[TagRecord]:
    counts = (m.sum(axis=0).tolist() for m in (outcome.truth, outcome.chosen, outcome.truth & outcome.chosen))
    return [
        TagRecord(
            tag,
            true,
            right / chosen if chosen else None,
            right / true if true else None,
            true + chosen - 2 * right,
        )
        for tag, true, chosen, right in zip(outcome.tags, *counts, strict=True)
    ]


@dataclass(frozen=True)
class Mistakes:
    """Corpus rows with their scores, worst first, and the tags most often swapped with this one."""

    tag: str
    missed: list[tuple[int, float]]
    wrong: list[tuple[int, float]]
    confused: list[tuple[str, int]]


def mistakes(outcome: Outcome, tag: str) -> Mistakes:
    """Two tags are confused on a page where one is missed and the other wrongly chosen."""
    column = outcome.tags.index(tag)
    missed, wrong = outcome.truth & ~outcome.chosen, outcome.chosen & ~outcome.truth
    scores = outcome.scores[:, column]

    def worst(pages: Bools, sign: int) -> list[tuple[int, float]]:
        order = np.argsort(sign * scores, kind="stable")
        return [(int(outcome.rows[at]), float(scores[at])) for at in order[pages[order]]]

    swaps = wrong[missed[:, column]].sum(axis=0) + missed[wrong[:, column]].sum(axis=0)
    confused = [
        (outcome.tags[at], int(swaps[at])) for at in np.argsort(-swaps, kind="stable").tolist() if swaps[at]
    ]
    return Mistakes(tag, worst(missed[:, column], 1), worst(wrong[:, column], -1), confused)


@dataclass(frozen=True, eq=False)
class Reliability:
    """Pairs of a page and a tag, binned by probability, or else by score. Empty bins are left out."""

    stated: Floats
    observed: Floats
    counts: Ints


def reliability(outcome: Outcome) -> Reliability:
    said = (expit(outcome.scores) if outcome.probabilistic else outcome.scores).ravel()
    low, high = (0, 1) if outcome.probabilistic else (said.min(), said.max())
    bins = np.digitize(said, np.linspace(low, high, N_BINS + 1)[1:-1])
    counts = np.bincount(bins)
    stated, observed = (
        np.bincount(bins, v)[counts > 0] / counts[counts > 0] for v in (said, outcome.truth.ravel())
    )
    return Reliability(stated, observed, counts[counts > 0])
