"""Bags as vectors of their distances to medoids (Shen et al., algorithm 1, lines 1 to 11)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from mimlviz.core.arrays import Floats, Ints, unit_rows
from mimlviz.core.stack import Stack
from mimlviz.learn.medoids import Round, assign, k_medoids


@dataclass(frozen=True, eq=False)
class Conditioner:
    """Makes distances comparable. Raw ones mostly say how long a page is, or that it is a medoid."""

    floor: Floats
    mean: Floats
    spread: Floats

    @classmethod
    def fit(cls, distances: Floats, medoids: Ints) -> "Conditioner":
        from_others = np.ones(distances.shape, dtype=bool)
        from_others[medoids, np.arange(len(medoids))] = False
        floor = distances.min(axis=0, where=from_others, initial=distances.max())
        centred = _centred(distances, floor)
        spread = centred.std(axis=0)
        return cls(floor, centred.mean(axis=0), np.where(spread > 1e-9 * distances.max(), spread, 1))

    def __call__(self, distances: Floats) -> Floats:
        scaled = _centred(distances, self.floor)
        scaled -= self.mean
        scaled /= self.spread
        return np.asarray(unit_rows(scaled))


def _centred(distances: Floats, floor: Floats) -> Floats:
    lifted = np.where(distances == 0, floor, distances)
    lifted -= lifted.mean(axis=1, keepdims=True)
    return lifted


@dataclass(frozen=True, eq=False)
class Embedding:
    """The medoids, and the training bags' vectors."""

    rounds: list[Round]  # only the last, if the medoids come from a sample
    medoid_bags: Stack
    conditioner: Conditioner | None
    vectors: Floats
    centres: Ints  # the training bags on which an SVM may put weight

    @property
    def medoids(self) -> Ints:
        return self.rounds[-1].medoids

    @cached_property
    def centre_vectors(self) -> Floats:
        return self.vectors if len(self.centres) == len(self.vectors) else self.vectors[self.centres]

    def kernel(self, vectors: Floats, gamma: float) -> Floats:
        return np.asarray(rbf_kernel(vectors, self.centre_vectors, gamma=gamma))

    def likeness(self, to_medoids: Floats, gamma: float) -> Floats:
        """How like each centre some bags are, given their distances to the medoids."""
        return self.kernel(self.conditioner(to_medoids) if self.conditioner else to_medoids, gamma)


def embed(
    bags: Stack,
    to_pool: Floats,
    k: int,
    random_state: Any,
    *,
    condition: bool,
    pool: Ints | None = None,
    centres: Ints | None = None,
) -> Embedding:
    """Choose the medoids from `pool`, given each bag's distances to it. None stands for all the bags."""
    pool, centres = (np.arange(len(bags)) if some is None else some for some in (pool, centres))
    sampled = len(pool) < len(bags)
    rounds = k_medoids(to_pool[pool] if sampled else to_pool, k, random_state)
    medoids, raw = pool[rounds[-1].medoids], to_pool.take(rounds[-1].medoids, axis=1)
    conditioner = Conditioner.fit(raw, medoids) if condition else None
    return Embedding(
        [assign(raw, medoids)] if sampled else rounds,
        bags.take(medoids),
        conditioner,
        conditioner(raw) if conditioner else raw,
        centres,
    )
