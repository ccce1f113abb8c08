"""Hausdorff distances between all pairs of bags, a block of instances at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot

from mimlviz.arrays import Bag, Floats, Ints, offsets_of, squared_lengths
from mimlviz.errors import one_of
from mimlviz.settings import DISTANCES
from mimlviz.stack import Stack, stacked
from mimlviz.work import in_threads

BLOCK = 1024
# In float32, |a|² + |b|² − 2a·b is off by about 1e-7 |a|². Below this share of |a|², too few digits are left.
_TOO_CLOSE = 1e-3


def hausdorff_distances(
    bags: Iterable[Any], others: Iterable[Any] | None = None, *, kind: str = "max"
) -> Floats:
    """The distance from each bag to each of `others`, or to each other.

    Every instance has a nearest instance in the other bag. "max" is the largest of those distances,
    "average" their mean and "min" the smallest. A bag is a 2-D array, dense or sparse.

    >>> hausdorff_distances([[[0.0], [1.0]]], [[[1.0], [4.0]]]).round(3).tolist()
    [[3.0]]
    """
    one_of("kind", kind, DISTANCES)
    first = stacked(bags)
    second = first if others is None else stacked(others, first.width)
    space = _Space.around(first, second)
    rows = list(_blocks(first, space))
    columns = rows if others is None else list(_blocks(second, space))
    distances = np.empty((len(first), len(second)))

    def fill(pair: tuple[_Block, _Block]) -> None:
        row, column = pair
        part = _between(row, column, kind) * space.unit
        if row is column:
            part = np.triu(part, 1) + np.triu(part, 1).T
        distances[np.ix_(row.bags, column.bags)] = part
        if others is None:
            distances[np.ix_(column.bags, row.bags)] = part.T

    pairs = [
        (row, column) for at, row in enumerate(rows) for column in columns[at if others is None else 0 :]
    ]
    in_threads("Measuring distances", fill, pairs)
    return distances


@dataclass(frozen=True)
class _Space:
    """Coordinates in which the expanded square loses least: dense data is centred and scaled."""

    centre: Floats | None  # None for sparse data, which centring would fill
    unit: float

    @classmethod
    def around(cls, first: Stack, second: Stack) -> "_Space":
        if sparse.issparse(first.instances) or sparse.issparse(second.instances):
            return cls(None, 1.0)
        centre = second.instances.mean(axis=0)
        reach = max(np.abs(stack.instances - centre).max() for stack in (first, second))
        return cls(centre, 2.0 ** int(np.frexp(reach)[1]))

    def place(self, instances: Bag) -> Bag:
        return sparse.csr_array(instances) if self.centre is None else (instances - self.centre) / self.unit


@dataclass(frozen=True, eq=False)
class _Block:
    """Whole bags, in runs of equal size.

    A run lists every bag's first instance, then every bag's second, and so on. Reducing by bag is then a
    reshape and a vectorised pass, ten times as fast as `reduceat`.
    """

    bags: Ints
    sizes: Ints
    runs: list[tuple[slice, slice, int]]  # the run's instances, its bags, and their size
    instances: Bag

    @cached_property
    def squares(self) -> Floats:
        return squared_lengths(self.instances)

    @cached_property
    def as_rows(self) -> Bag:
        if sparse.issparse(self.instances):
            return self.instances
        return np.column_stack([self.instances, self.squares, np.ones_like(self.squares)]).astype(np.float32)

    @cached_property
    def as_columns(self) -> Bag:
        if sparse.issparse(self.instances):
            return (-2 * self.instances).T.tocsr()
        return np.vstack([-2 * self.instances.T, np.ones_like(self.squares), self.squares]).astype(np.float32)

    @cached_property
    def members(self) -> tuple[Ints, Ints]:
        """For each bag, the row of its first instance and the step to its next."""
        firsts = [np.arange(rows.start, rows.start + bags.stop - bags.start) for rows, bags, _ in self.runs]
        return np.concatenate(firsts), np.concatenate([np.full(len(run), len(run)) for run in firsts])

    def by_bag(self, operation: np.ufunc, matrix: Floats) -> Floats:
        """Reduce a row per instance to a row per bag."""
        width = matrix.shape[1]
        return np.concatenate(
            [operation.reduce(matrix[rows].reshape(size, -1, width)) for rows, _, size in self.runs]
        )


def _blocks(stack: Stack, space: _Space) -> Iterator[_Block]:
    order = np.argsort(stack.sizes, kind="stable")
    sizes = stack.sizes[order]
    breaks = np.flatnonzero(np.diff(offsets_of(sizes)[:-1] // BLOCK)) + 1
    for bags, own in zip(np.split(order, breaks), np.split(sizes, breaks), strict=True):
        starts = offsets_of(own)
        edges = [0, *(np.flatnonzero(np.diff(own)) + 1), len(own)]
        runs = [(slice(starts[a], starts[b]), slice(a, b), int(own[a])) for a, b in pairwise(edges)]
        rows = [(stack.offsets[bags[run]] + np.arange(size)[:, None]).ravel() for _, run, size in runs]
        yield _Block(bags, own, runs, space.place(stack.instances[np.concatenate(rows)]))


def _between(row: _Block, column: _Block, kind: str) -> Floats:
    squared = safe_sparse_dot(row.as_rows, column.as_columns, dense_output=True)
    if sparse.issparse(row.instances):
        squared += row.squares[:, None]
        squared += column.squares
    forward = _nearest(squared, row, column)
    if kind == "min":
        return np.sqrt(column.by_bag(np.minimum, forward.T).T)
    backward = _nearest(squared.T, column, row)
    if kind == "max":
        return np.sqrt(np.maximum(column.by_bag(np.maximum, forward.T).T, row.by_bag(np.maximum, backward.T)))
    total = column.by_bag(np.add, np.sqrt(forward).T).T + row.by_bag(np.add, np.sqrt(backward).T)
    return np.asarray(total / (row.sizes[:, None] + column.sizes))


def _nearest(squared: Floats, block: _Block, other: _Block) -> Floats:
    """The squared distance from each bag of `block` to each instance of `other`."""
    nearest = block.by_bag(np.minimum, squared)
    if sparse.issparse(block.instances):  # float64, where only the rounding of an exact 0 shows
        nearest[nearest < 1e-14 * other.squares] = 0
        return nearest
    close = nearest < (_TOO_CLOSE * other.squares + 1e-30).astype(np.float32)
    if close.any():
        bags, instances = np.nonzero(close)
        firsts, steps = block.members
        exact = np.full(len(bags), np.inf)
        for member in range(block.sizes[bags].max()):
            rows = firsts[bags] + np.minimum(member, block.sizes[bags] - 1) * steps[bags]
            np.minimum(exact, squared_lengths(block.instances[rows] - other.instances[instances]), out=exact)
        nearest[bags, instances] = exact
    return nearest
