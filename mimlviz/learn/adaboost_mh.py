"""AdaBoost.MH with real-valued stumps (Schapire and Singer), Zhou and Zhang's boosting baseline."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mimlviz.core.arrays import Bools, Floats, dense
from mimlviz.core.errors import whole_number
from mimlviz.core.progress import tracked
from mimlviz.core.stack import Stack
from mimlviz.learn.base import Booster
from mimlviz.learn.joined import joined

N_THRESHOLDS = 32


@dataclass(frozen=True, eq=False)
class Stump:
    """One question that all labels share, and each label's vote on either answer."""

    feature: int
    threshold: float
    votes: Floats  # a row for at or below the threshold, and one for above

    def __call__(self, vectors: Floats) -> Floats:
        return np.asarray(self.votes[(vectors[:, self.feature] > self.threshold).astype(int)])


def thresholds_of(values: Floats) -> Floats:
    """Midway between neighbouring values: all such places if they are few, or else those at quantiles."""
    distinct = np.unique(values)
    below = np.arange(len(distinct))
    if len(distinct) > N_THRESHOLDS:
        quantiles = np.quantile(values, np.arange(1, N_THRESHOLDS + 1) / (N_THRESHOLDS + 1), method="lower")
        below = np.searchsorted(distinct, quantiles)
    middles = (distinct[below] + distinct[np.minimum(below + 1, len(distinct) - 1)]) / 2
    return np.pad(middles, (0, N_THRESHOLDS - len(middles)), mode="edge")


def boost_stumps(vectors: Floats, labels: Bools, n_rounds: int) -> list[Stump]:
    thresholds = np.array([thresholds_of(column) for column in vectors.T])
    bins = np.column_stack([np.searchsorted(*pair) for pair in zip(thresholds, vectors.T, strict=True)])
    n, width = vectors.shape
    # One product with this matrix sums the weights in every bin of every feature.
    cells = (bins + np.arange(width) * (N_THRESHOLDS + 1)).ravel()
    in_bin = sparse.csc_array(
        (np.ones(bins.size), cells, np.arange(n + 1) * width), shape=(width * (N_THRESHOLDS + 1), n)
    )
    signs, smoothing = np.where(labels, 1.0, -1.0), 1 / labels.size
    weights, stumps = np.full(labels.shape, 1 / labels.size), []
    for _ in tracked("Boosting", range(n_rounds)):
        by_bin = in_bin @ np.hstack([weights * labels, weights * ~labels])
        running = by_bin.reshape(width, N_THRESHOLDS + 1, 2, -1).cumsum(axis=1)
        below, above = running[:, :-1], running[:, -1:] - running[:, :-1]
        # Half of Z, the factor by which the best votes would shrink the loss.
        z = sum(np.sqrt(side[:, :, 0] * side[:, :, 1]) for side in (below, above))
        best = np.unravel_index(np.sum(z, axis=2).argmin(), thresholds.shape)
        sides = np.array([below[best], above[best]]) + smoothing
        stumps.append(Stump(int(best[0]), float(thresholds[best]), np.log(sides[:, 0] / sides[:, 1]) / 2))
        weights = weights * np.exp(-signs * stumps[-1](vectors))
        weights /= weights.sum()
    return stumps


class AdaBoostMH(Booster):
    """Joins a bag's instances into one vector, and boosts stumps that vote on every label at once.

    All bags must have as many instances, in an order that means the same in each. Features need no scaling.

    >>> bags = [[[0.0], [0.1]], [[0.1], [0.0]], [[0.9], [1.0]], [[1.0], [0.8]]]
    >>> AdaBoostMH().fit(bags, [[1, 0], [1, 0], [0, 1], [0, 1]]).predict([[[0.9], [0.9]]]).tolist()
    [[0, 1]]
    """

    _scores_instances = False

    def __init__(self, *, n_rounds: int = 250) -> None:
        self.n_rounds = n_rounds

    def _fit(self, bags: Stack, labels: Bools) -> None:
        n_rounds = whole_number("n_rounds", self.n_rounds, 1)
        self._size = int(bags.sizes[0])
        self._stumps = boost_stumps(dense(joined(bags, self._size)), labels, n_rounds)

    def _terms(self, bags: Stack) -> Iterator[Floats]:
        """Boosting's sum estimates half the log-odds."""
        vectors = dense(joined(bags, self._size))
        return (2 * stump(vectors) for stump in self._stumps)
