"""An SVM on whole bags, whose score is a sum over a bag's instances."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from mimlviz.core.arrays import Bag, Bools, Floats, Ints, dense, squared_lengths, unit_rows
from mimlviz.core.cache import Stages
from mimlviz.core.errors import one_of, positive_number
from mimlviz.core.progress import in_threads
from mimlviz.core.stack import Stack
from mimlviz.learn.base import BagLearner
from mimlviz.learn.least_squares import fit_least_squares
from mimlviz.learn.linear import products

BLOCK = 1024


class SectionSVM(BagLearner):
    """A least-squares SVM per tag. Two bags' kernel is the mean over their pairs of instances, normalised.

    With `kernel="linear"` that is the cosine of the bags' summed instances. With "rbf" each pair gives
    exp(−`gamma` · squared distance), so scale the features first. The ridge is 1 / `C`.

    >>> bags = [[[0.0], [1.0]], [[0.5]], [[9.0]], [[8.0], [9.5]]]
    >>> SectionSVM(kernel="rbf").fit(bags, [[1, 0], [1, 0], [0, 1], [0, 1]]).predict([[[8.5]]]).tolist()
    [[0, 1]]
    """

    def __init__(self, *, kernel: str = "linear", gamma: float = 0.1, C: float = 1.0) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.C = C

    def fit_cached(self, bags: Iterable[Any], Y: Any, stages: Stages) -> Self:
        """Fit, taking the kernel matrix from `stages` where it holds one for these bags."""
        self._fit(*self._begin(bags, Y), stages)
        return self

    def likeness(self, bags: Iterable[Any], stages: Stages = Stages()) -> Floats:  # noqa: B008
        """The kernel between each bag and each training bag, on which `svms_` put their weights."""
        stack = self._checked(bags)
        return stages.kept("likeness", (self.kernel, self.gamma), lambda: self._kernel(stack))

    def decision_from_likeness(self, likeness: Floats) -> Floats:
        return self._finished(self.svms_.scores(likeness))

    def _fit(self, bags: Stack, labels: Bools, stages: Stages = Stages()) -> None:  # noqa: B008
        linear = one_of("kernel", self.kernel, ("linear", "rbf")) == "linear"
        gamma, C = positive_number("gamma", self.gamma), positive_number("C", self.C)
        self._kernel = partial(_cosines, unit_rows(bags.sums())) if linear else _Gaussian(bags, gamma)
        self.svms_ = fit_least_squares(self.likeness(bags, stages), np.where(labels, 1.0, -1.0), C)

    def _scores(self, bags: Stack) -> Floats:
        return self.svms_.scores(self._kernel(bags))


def _cosines(training: Bag, bags: Stack) -> Floats:
    return products(unit_rows(bags.sums()), training)


class _Gaussian:
    def __init__(self, training: Stack, gamma: float) -> None:
        self._training, self._gamma = training, gamma
        # The expanded square loses digits far from the origin. Centring sparse data would fill it.
        self._centre = None if sparse.issparse(training.instances) else training.instances.mean(axis=0)
        self._lengths = self._lengths_of(training)

    def __call__(self, bags: Stack) -> Floats:
        own = bags is self._training
        sums = np.zeros((len(bags), len(self._training)))

        def fill(pair: tuple[Ints, Ints]) -> None:
            sums[np.ix_(*pair)] = part = self._sums(bags.take(pair[0]), self._training.take(pair[1]))
            if own:
                sums.T[np.ix_(*pair)] = part

        rows, columns = _blocks(bags), _blocks(self._training)
        pairs = [(row, column) for at, row in enumerate(rows) for column in columns[at if own else 0 :]]
        in_threads("Comparing bags", fill, pairs)
        return np.asarray(sums / np.outer(self._lengths if own else self._lengths_of(bags), self._lengths))

    def _lengths_of(self, bags: Stack) -> Floats:
        parts = [bags.take(block) for block in _blocks(bags)]
        own = in_threads("Comparing bags", lambda part: self._sums(part, part).diagonal().copy(), parts)
        # An instance's kernel with itself is 1, whatever rounding makes of it.
        return np.asarray(np.sqrt(np.maximum(np.concatenate(own), bags.sizes)))

    def _sums(self, first: Stack, second: Stack) -> Floats:
        """The kernel summed over the pairs of instances, for each pair of bags."""
        a, b = (
            stack.instances if self._centre is None else dense(stack.instances) - self._centre
            for stack in (first, second)
        )
        # Blocks hold whole bags, so a giant one is taken a few instances at a time.
        step, by_bag = max(2 * BLOCK**2 // a.shape[0], 1), []
        for start in range(0, b.shape[0], step):
            pairs = _exponents(a, b[start : start + step], self._gamma)
            np.exp(np.minimum(pairs, 0, out=pairs), out=pairs)
            by_bag.append(Stack(pairs, first.offsets).sums())
        return np.asarray(Stack(np.hstack(by_bag).T, second.offsets).sums().T)


def _exponents(a: Bag, b: Bag, gamma: float) -> Floats:
    """−γ · squared distance. For dense rows, two more columns make one product do it all."""
    of_a, of_b = -gamma * squared_lengths(a), -gamma * squared_lengths(b)
    if sparse.issparse(a) or sparse.issparse(b):
        return np.asarray(safe_sparse_dot(a, 2 * gamma * b.T, dense_output=True) + of_a[:, None] + of_b)
    rows = np.column_stack([2 * gamma * a, of_a, np.ones(len(a))])
    return rows @ np.column_stack([b, np.ones(len(b)), of_b]).T


def _blocks(bags: Stack) -> list[Ints]:
    """Runs of whole bags, with about BLOCK instances in each."""
    return np.split(np.arange(len(bags)), np.flatnonzero(np.diff(bags.offsets[:-1] // BLOCK)) + 1)
