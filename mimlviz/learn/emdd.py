"""EM-DD (Zhang and Goldman): Diverse Density on each bag's likeliest instance."""

from functools import partial

import numpy as np

from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.learn.concepts import (
    Concept,
    ConceptLearner,
    Instances,
    single_instance_loss,
    surprise_if_absent,
)

MAX_ROUNDS = 20
LEAST_GAIN = 0.001  # a round that lowers the loss by a smaller share is the last


def nearest_of_each(distances: Floats, offsets: Ints) -> Ints:
    """The E step: the row of each bag's nearest instance."""
    least = np.repeat(np.minimum.reduceat(distances, offsets[:-1]), np.diff(offsets))
    rows = np.flatnonzero(distances == least)
    return rows[np.searchsorted(rows, offsets[:-1])]


class EMDD(ConceptLearner):
    """Alternates between picking each bag's instance nearest a concept, and fitting the concept to those.

    A bag has a label with its likeliest instance's probability, exp(−Σ s² (x − t)²). The search starts at
    `n_starts` promising instances of positive bags, and features need no scaling. After fitting, `concepts_`
    holds t and `scales_` holds s, a row per label.

    >>> bags = [[[0.0], [0.5]], [[0.1], [0.5]], [[0.5], [1.0]], [[0.9], [0.5]]]
    >>> EMDD().fit(bags, [[1, 0], [1, 0], [0, 1], [0, 1]]).predict([[[0.95]]]).tolist()
    [[0, 1]]
    """

    def _search(
        self, instances: Instances, offsets: Ints, has: Bools, start: Concept
    ) -> tuple[Concept, float]:
        loss = partial(single_instance_loss, has=has)
        best, least = start, np.inf
        picked = nearest_of_each(instances.distances(start), offsets)
        for _ in range(MAX_ROUNDS):
            concept = Instances(instances.values[picked]).descend(loss, best)  # the M step
            distances = instances.distances(concept)
            picked = nearest_of_each(distances, offsets)
            value, before = loss(distances[picked])[0], least
            if value < least:
                best, least = concept, value
            if value >= before * (1 - LEAST_GAIN):
                break
        return best, least

    def _log_odds(self, distances: Floats, offsets: Ints) -> Floats:
        nearest = np.minimum.reduceat(distances, offsets[:-1])
        return np.asarray(surprise_if_absent(nearest) - nearest)
