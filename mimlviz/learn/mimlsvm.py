"""MIMLSVM (Zhou and Zhang, table 2; Shen et al., algorithm 1)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from mimlviz.arrays import Bools, Floats, Ints, unit_rows
from mimlviz.cache import Stages
from mimlviz.errors import one_of, positive_number, share_or_count, whole_number
from mimlviz.learn.base import BagLearner
from mimlviz.learn.distances import Distance, bag_distances
from mimlviz.learn.medoids import Round, k_medoids
from mimlviz.learn.svm import fit_svms
from mimlviz.parts import part_key
from mimlviz.settings import DISTANCES
from mimlviz.stack import Stack


@dataclass(frozen=True, eq=False)
class Conditioner:
    """Makes distances comparable. Raw ones mostly say how long a page is, or that it is a medoid."""

    floor: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def fit(cls, distances: Floats, medoids: Ints) -> "Conditioner":
        from_others = distances.copy()
        from_others[medoids, np.arange(len(medoids))] = distances.max()
        floor = from_others.min(axis=0)
        centred = _centred(distances, floor)
        spread = centred.std(axis=0)
        return cls(floor, centred.mean(axis=0), np.where(spread > 1e-9 * distances.max(), spread, 1))

    def __call__(self, distances: Floats) -> Floats:
        return np.asarray(unit_rows((_centred(distances, self.floor) - self.mean) / self.spread))


def _centred(distances: Floats, floor: Floats) -> Floats:
    lifted = np.where(distances == 0, floor, distances)
    return np.asarray(lifted - lifted.mean(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Embedding:
    """Lines 1 to 11: the medoids, and the training bags as vectors of distances to them."""

    rounds: list[Round]
    medoid_bags: Stack
    conditioner: Conditioner | None
    vectors: Floats

    @property
    def medoids(self) -> Ints:
        return self.rounds[-1].medoids

    def likeness(self, to_medoids: Floats, gamma: float) -> Floats:
        """How like each training bag some bags are, given their distances to the medoids."""
        vectors = self.conditioner(to_medoids) if self.conditioner else to_medoids
        return np.asarray(np.exp(-gamma * euclidean_distances(vectors, self.vectors, squared=True)))


def embed(bags: Stack, distances: Floats, k: int, random_state: Any, *, condition: bool) -> Embedding:
    rounds = k_medoids(distances, k, random_state)
    medoids = rounds[-1].medoids
    raw = distances[:, medoids]
    conditioner = Conditioner.fit(raw, medoids) if condition else None
    return Embedding(rounds, bags.take(medoids), conditioner, conditioner(raw) if conditioner else raw)


class MIMLSVM(BagLearner):
    """Describes each bag by its distances to some medoid bags, and trains a Gaussian SVM per tag on them.

    `n_medoids` is a share of the training bags as a float and a count as an int; `max_medoids` caps it.
    `distance` is "max", "average", "min" or a function of two dense bags. `condition` centres and scales
    the distances first, which text needs. The defaults are the papers'.

    >>> bags = [[[0.0], [1.0]], [[0.5]], [[9.0]], [[8.0], [9.5]]]
    >>> MIMLSVM(n_medoids=2).fit(bags, [[1, 0], [1, 0], [0, 1], [0, 1]]).predict([[[8.5]]]).tolist()
    [[0, 1]]
    """

    def __init__(
        self,
        *,
        n_medoids: float | int = 0.2,
        distance: Distance = "max",
        gamma: float = 0.2,
        C: float = 1.0,
        condition: bool = False,
        max_medoids: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_medoids = n_medoids
        self.distance = distance
        self.gamma = gamma
        self.C = C
        self.condition = condition
        self.max_medoids = max_medoids
        self.random_state = random_state

    def _fit(self, bags: Stack, labels: Bools, stages: Stages = Stages()) -> None:  # noqa: B008
        self._gamma, C = positive_number("gamma", self.gamma), positive_number("C", self.C)
        self._distance = (
            self.distance if callable(self.distance) else one_of("distance", self.distance, DISTANCES)
        )
        if not isinstance(self.random_state, np.random.RandomState | None):
            whole_number("random_state", self.random_state, 0)
        k = self._count_medoids(len(bags))
        stages = stages.under(part_key(self.distance))
        distances = stages.get("distances", (), lambda: bag_distances(bags, None, self.distance))
        self._embedding = stages.get(
            "embedding",
            (k, self.random_state, self.condition),
            lambda: embed(bags, distances, k, self.random_state, condition=self.condition),
        )
        kernel = np.exp(-self._gamma * euclidean_distances(self._embedding.vectors, squared=True))
        self._svms = fit_svms(kernel, labels, C)

    def _count_medoids(self, n_bags: int) -> int:
        asked = share_or_count("n_medoids", self.n_medoids)
        # Conditioning centres each row, which would leave nothing of a single distance.
        k = asked if isinstance(asked, int) else max(round(asked * n_bags), 3 if self.condition else 1)
        cap = n_bags if self.max_medoids is None else whole_number("max_medoids", self.max_medoids, 1)
        return min(k, cap, n_bags)

    def _scores(self, bags: Stack) -> Floats:
        return self._svms.scores(
            self._kernel(bag_distances(bags, self._embedding.medoid_bags, self._distance))
        )

    def _kernel(self, to_medoids: Floats) -> Floats:
        return self._embedding.likeness(to_medoids, self._gamma)
