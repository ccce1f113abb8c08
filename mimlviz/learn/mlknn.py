"""ML-kNN: Bayes' rule on how many of an example's neighbours have each tag."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mimlviz.core.arrays import Bag, Bools, Floats, Ints, dense
from mimlviz.core.progress import in_threads
from mimlviz.core.stack import Stack
from mimlviz.learn.base import BagLearner
from mimlviz.learn.distances import instance_distances

NEIGHBOURS = 10
SMOOTHING = 1
_ROWS_AT_ONCE = 256


class MLkNN(BagLearner):
    """Averages each bag into one vector and counts the tags of its ten nearest. Scores are log-odds.

    >>> bags = [[[float(at)]] for at in range(40)]
    >>> MLkNN().fit(bags, [[at < 20, at >= 20] for at in range(40)]).predict([[[35.5]]]).tolist()
    [[0, 1]]
    """

    def _fit(self, bags: Stack, labels: Bools) -> None:
        vectors = bags.means()
        # The expanded square loses digits far from the origin. Centring sparse data would fill it.
        self._centre = None if sparse.issparse(vectors) else np.median(vectors, axis=0)
        self._votes = Votes.fit(self._placed(vectors), labels)

    def _scores(self, bags: Stack) -> Floats:
        return self._votes.scores(self._placed(bags.means()))

    def _placed(self, vectors: Bag) -> Bag:
        return vectors if self._centre is None else dense(vectors) - self._centre


@dataclass(frozen=True, eq=False)
class Votes:
    vectors: Bag
    labels: Bools
    log_odds: Floats  # a row for each number of neighbours with the tag, from 0, and a column per tag

    @classmethod
    def fit(cls, vectors: Bag, labels: Bools) -> "Votes":
        k = min(NEIGHBOURS, len(labels) - 1)
        votes = labels[_nearest(vectors, vectors, k, own=True)].sum(axis=1)

        def log_joint(side: Bools) -> Floats:
            counts = np.array([(side & (votes == n)).sum(axis=0) for n in range(k + 1)]) + SMOOTHING
            return np.asarray(np.log((side.sum(axis=0) + SMOOTHING) * counts / counts.sum(axis=0)))

        return cls(vectors, labels, log_joint(labels) - log_joint(~labels))

    def scores(self, vectors: Bag) -> Floats:
        votes = self.labels[_nearest(vectors, self.vectors, len(self.log_odds) - 1, own=False)].sum(axis=1)
        return np.take_along_axis(self.log_odds, votes, axis=0)


def _nearest(vectors: Bag, others: Bag, k: int, *, own: bool) -> Ints:
    """Each vector's k nearest of `others`, the earlier among equals. None is its `own` neighbour."""

    def block(start: int) -> Ints:
        distances = instance_distances(vectors[start : start + _ROWS_AT_ONCE], others)
        if own:
            np.fill_diagonal(distances[:, start:], np.inf)
        return np.argsort(distances, axis=1, kind="stable")[:, :k].copy()

    return np.concatenate(in_threads("Finding neighbours", block, range(0, vectors.shape[0], _ROWS_AT_ONCE)))
