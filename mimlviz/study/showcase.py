"""The held-out pages that are worth opening: one that teaches, and those that go worst."""

import numpy as np

from mimlviz.evaluation.outcome import Outcome


def worst_pages(outcome: Outcome) -> dict[int, str]:
    """The rows on which a false tag outranks a true one, each with that true tag.

    First come those whose top tag is false, by its lead. With one tag, they are those on the wrong side of 0.
    """
    truth, scores = outcome.truth, outcome.scores
    if len(outcome.tags) == 1:
        truth, scores = np.hstack([truth, ~truth]), np.hstack([scores, np.zeros_like(scores)])
    best_false = np.where(truth, -np.inf, scores).max(axis=1)
    best_true = np.where(truth, scores, -np.inf).max(axis=1)
    true = np.where(truth, scores, np.inf)
    return {
        int(outcome.rows[at]): outcome.tags[min(int(true[at].argmin()), len(outcome.tags) - 1)]
        for at in np.argsort(best_true - best_false, kind="stable")
        if best_false[at] >= true[at].min()
    }
