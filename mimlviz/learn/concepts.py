"""What Diverse Density and EM-DD share: one concept per label, sought from several starts."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from mimlviz.core.arrays import Bools, Floats, Ints, dense
from mimlviz.core.errors import InputError, whole_number
from mimlviz.core.progress import single_blas_thread, tracked
from mimlviz.core.stack import Stack
from mimlviz.learn.base import BagLearner, random_from

N_CANDIDATES = 200
MAX_STEPS = 100
MOST_FILLED = 200_000_000
# Keeps a probability below 1, so that a negative bag's instance on the concept costs much, not infinitely.
_LEAST_DISTANCE = 1e-10

# From the instances' distances to a concept: the negative log-likelihood, and its slope along each distance.
Loss = Callable[[Floats], tuple[float, Floats]]


@dataclass(frozen=True, eq=False)
class Concept:
    """An instance x is an example of the concept with probability exp(−Σ scales² (x − point)²)."""

    point: Floats
    scales: Floats


@dataclass(frozen=True, eq=False)
class Instances:
    """Instances laid out so that their distances to a concept, and the gradient, take a product each."""

    values: Floats

    @cached_property
    def _centre(self) -> Floats:
        return np.asarray(self.values.mean(axis=0))  # the expanded square loses digits far from the origin

    @cached_property
    def _powers(self) -> Floats:
        centred = (self.values - self._centre).T
        return np.ascontiguousarray(np.vstack([centred**2, centred]))

    def distances(self, concept: Concept) -> Floats:
        """Σ scales² (x − point)² for each instance."""
        point, weights = concept.point - self._centre, concept.scales**2
        expanded = np.concatenate([weights, -2 * weights * point]) @ self._powers + weights @ point**2
        return np.asarray(np.maximum(expanded, _LEAST_DISTANCE))

    def gradient(self, concept: Concept, slopes: Floats) -> Floats:
        """Carry a loss's slopes along the distances back to the point and then the scales."""
        point, total = concept.point - self._centre, slopes.sum()
        squares, firsts = (self._powers @ slopes).reshape(2, -1)
        by_point = concept.scales**2 * (total * point - firsts)
        by_scales = concept.scales * (squares - 2 * point * firsts + total * point**2)
        return np.asarray(2 * np.concatenate([by_point, by_scales]))

    def descend(self, loss: Loss, start: Concept) -> Concept:
        def objective(both: Floats) -> tuple[float, Floats]:
            concept = Concept(*both.reshape(2, -1))
            value, slopes = loss(self.distances(concept))
            return value, self.gradient(concept, slopes)

        first = np.concatenate([start.point, start.scales])
        found = minimize(objective, first, jac=True, method="L-BFGS-B", options={"maxiter": MAX_STEPS})
        return Concept(*found.x.reshape(2, -1))


def surprise_if_absent(distances: Floats) -> Floats:
    """−ln(1 − p), where p = exp(−distance)."""
    return np.asarray(-np.log(-np.expm1(-distances)))


def single_instance_loss(distances: Floats, has: Bools) -> tuple[float, Floats]:
    """The loss when one instance stands for each bag."""
    value = np.where(has, distances, surprise_if_absent(distances)).sum()
    return float(value), np.where(has, 1, np.exp(-distances) / np.expm1(-distances))


def ranked_starts(
    instances: Instances, offsets: Ints, has: Bools, n: int, random: np.random.RandomState
) -> list[Concept]:
    """Concepts at `n` instances of positive bags, the most promising first.

    The papers climb from every instance of some positive bags. Trying many and climbing from few costs less.
    """
    ones, tried = np.ones(instances.values.shape[1]), []
    for point in instances.values[random.permutation(np.flatnonzero(np.repeat(has, np.diff(offsets))))[:n]]:
        nearest = np.minimum.reduceat(instances.distances(Concept(point, ones)), offsets[:-1])
        # A bag at the mean distance gets probability 1 / e, so neither kind of bag starts out saturated.
        typical = nearest.mean()
        tried.append(
            (single_instance_loss(nearest / typical, has)[0], Concept(point, ones / np.sqrt(typical)))
        )
    return [concept for _, concept in sorted(tried, key=lambda pair: pair[0])]


class ConceptLearner(BagLearner):
    """A subclass supplies `_search`, and `_log_odds` for bags given their instances' distances."""

    def __init__(self, *, n_starts: int = 3, random_state: Any = 0) -> None:
        self.n_starts = n_starts
        self.random_state = random_state

    def _fit(self, bags: Stack, labels: Bools) -> None:
        n_starts = whole_number("n_starts", self.n_starts, 1)
        random = random_from(self.random_state)
        if sparse.issparse(bags.instances) and np.prod(bags.instances.shape) > MOST_FILLED:
            raise InputError(
                f"{type(self).__name__} makes sparse bags dense, up to {MOST_FILLED:,} values in all."
            )
        # The model has a scale per feature, so units change only where the optimiser starts and how it steps.
        values = dense(bags.instances)
        units = np.where((spans := np.ptp(values, axis=0)) > 0, spans, 1)
        instances = Instances(values / units)

        def best(has: Bools) -> Concept:
            if has.all() or not has.any():
                return Concept(instances.values[0], np.ones(bags.width))
            starts = ranked_starts(instances, bags.offsets, has, max(N_CANDIDATES, n_starts), random)
            found = [self._search(instances, bags.offsets, has, start) for start in starts[:n_starts]]
            return min(found, key=lambda pair: pair[1])[0]

        with single_blas_thread:  # thousands of small products, which threads only slow down
            concepts = [best(has) for has in tracked("Seeking a concept per label", list(labels.T))]
        self.concepts_ = np.array([concept.point for concept in concepts]) * units
        self.scales_ = np.abs([concept.scales for concept in concepts]) / units

    def _scores(self, bags: Stack) -> Floats:
        instances = Instances(dense(bags.instances))
        concepts = map(Concept, self.concepts_, self.scales_)
        return np.column_stack([self._log_odds(instances.distances(each), bags.offsets) for each in concepts])

    def _search(
        self, instances: Instances, offsets: Ints, has: Bools, start: Concept
    ) -> tuple[Concept, float]:
        """The concept reached from one start, and its loss."""
        raise NotImplementedError

    def _log_odds(self, distances: Floats, offsets: Ints) -> Floats:
        raise NotImplementedError
