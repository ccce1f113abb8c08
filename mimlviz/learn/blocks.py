"""Bags laid out in blocks of instances, so that one matrix product gives a block's distances to another."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import safe_sparse_dot

from mimlviz.core.arrays import Bag, Floats, Ints, offsets_of, squared_lengths
from mimlviz.core.stack import Stack

BLOCK = 832  # instances; fewer cost more calls, and more spill out of the processor's cache
# |a|² + |b|² − 2a·b is off by about 1e-7 |a|² in float32. Below this share of |a|², too few digits are left.
_TOO_CLOSE = 2e-3
_TINY = 1e-30  # float32 underflows soon below this
# So many values are subtracted at a time. A block pair with no more is not worth a matrix product.
_AT_ONCE = 2**18
# NumPy pays for every inner loop. With fewer bags to loop over, it is cheaper to transpose first.
_FEW_BAGS = 48


@dataclass(frozen=True, eq=False)
class Space:
    """Coordinates in which the expanded square loses least. Dividing by `unit` is exact."""

    centre: Floats | None  # in units; None for sparse data, which centring would fill
    unit: float

    @classmethod
    def around(cls, first: Stack, second: Stack) -> "Space":
        both = [first.instances] if first is second else [first.instances, second.instances]
        if any(sparse.issparse(part) for part in both):
            reach = max(np.abs(part.data if sparse.issparse(part) else part).max(initial=0) for part in both)
            return cls(None, _power_of_two(reach))
        centre = second.instances.mean(axis=0)
        unit = _power_of_two(max(np.abs(part - centre).max() for part in both))
        return cls(centre / unit, unit)

    def scale(self, instances: Bag) -> Bag:
        return (sparse.csr_array(instances) if self.centre is None else instances) / self.unit


def _power_of_two(reach: float) -> float:
    return 2.0 ** (int(np.frexp(reach)[1]) - 1)


@dataclass(frozen=True, eq=False)
class Block:
    """Bags in runs of equal size, or one piece of a giant bag.

    A run lists every bag's first instance, then every bag's second, and so on. Reducing by bag is then a
    reshape and a vectorised pass, ten times as fast as `reduceat`.
    """

    runs: list[tuple[slice, int]]  # the run's instances, and how many bags they belong to
    instances: Bag
    centre: Floats | None

    @cached_property
    def squares(self) -> Floats:
        return squared_lengths(self.instances if self.centre is None else self.instances - self.centre)

    @cached_property
    def as_rows(self) -> Bag:
        """Dense rows are [a, |a|², 1] and columns [−2b, 1, |b|²]: their product is the expanded square."""
        if self.centre is None:
            return self.instances
        parts = [self.instances - self.centre, self.squares, np.ones_like(self.squares)]
        return np.column_stack(parts).astype(np.float32)

    @cached_property
    def as_columns(self) -> Bag:
        if self.centre is None:
            return (-2 * self.instances).T.tocsr()
        rows = self.as_rows
        return np.ascontiguousarray(np.vstack([-2 * rows[:, :-2].T, rows[:, -1], rows[:, -2]]))

    @cached_property
    def too_close(self) -> Floats:
        """For each instance, the squared distance below which the expanded square cannot be trusted."""
        share = _TOO_CLOSE if self.centre is not None else _TOO_CLOSE**2  # sparse products are float64
        return np.asarray(share * self.squares + _TINY, self.as_rows.dtype)

    def by_bag(self, operation: np.ufunc, matrix: Floats) -> Floats:
        """Reduce a row per instance to a row per bag."""
        parts = []
        for rows, n_bags in self.runs:
            run = np.ascontiguousarray(matrix[rows]) if n_bags < _FEW_BAGS else matrix[rows]
            parts.append(operation.reduce(run.reshape(-1, n_bags, matrix.shape[1])))
        return np.asarray(parts[0]) if len(parts) == 1 else np.concatenate(parts)


@dataclass(frozen=True, eq=False)
class Group:
    """Whole bags: some that share one block, or a giant that takes several."""

    bags: Ints
    sizes: Ints
    blocks: list[Block]


def groups_of(stack: Stack, space: Space) -> Iterator[Group]:
    def block(runs: list[Ints]) -> Block:
        edges = pairwise(offsets_of([run.size for run in runs]).tolist())
        layout = [(slice(*edge), run.shape[1]) for edge, run in zip(edges, runs, strict=True)]
        rows = np.concatenate([run.ravel() for run in runs])
        return Block(layout, space.scale(stack.instances[rows]), space.centre)

    sizes = stack.sizes
    order = np.argsort(sizes, kind="stable")
    ordinary, giants = np.split(order, [np.count_nonzero(sizes <= BLOCK)])
    breaks = np.flatnonzero(np.diff(offsets_of(sizes[ordinary])[:-1] // BLOCK)) + 1
    for bags in filter(len, np.split(ordinary, breaks)):
        alike = np.split(bags, np.flatnonzero(np.diff(sizes[bags])) + 1)
        runs = [stack.offsets[run] + np.arange(sizes[run[0]])[:, None] for run in alike]
        yield Group(bags, sizes[bags], [block(runs)])
    for bags in giants[:, None]:
        run = stack.offsets[bags] + np.arange(sizes[bags[0]])[:, None]
        yield Group(bags, sizes[bags], [block([run[at : at + BLOCK]]) for at in range(0, len(run), BLOCK)])


def squared_distances(row: Block, column: Block) -> tuple[Floats, Floats]:
    """From each instance of `row`, and from the nearest in each of its bags, to each instance of `column`."""
    if row.centre is None:
        squared = safe_sparse_dot(row.as_rows, column.as_columns, dense_output=True)
        squared += row.squares[:, None]
        squared += column.squares
    elif len(row.instances) * column.instances.size > _AT_ONCE:
        squared = row.as_rows @ column.as_columns
    else:
        squared = cdist(row.instances, column.instances, "sqeuclidean")
    nearest = row.by_bag(np.minimum, squared)
    # A close pair is two instances of much the same length, so one direction's check serves both.
    if (nearest.min(axis=0) < column.too_close).any():
        squared = _mended(squared, row, column)
        nearest = row.by_bag(np.minimum, squared)
    return squared, nearest


def _mended(squared: Floats, row: Block, column: Block) -> Floats:
    """Measure the close pairs again, by subtraction."""
    close = np.flatnonzero(squared < column.too_close)
    if row.centre is not None and len(close) > squared.size / 8:  # tight clusters, far apart
        return np.asarray(cdist(row.instances, column.instances, "sqeuclidean"))
    per_pair = max(row.instances.size // len(squared), 1)  # a sparse matrix's size is its stored values
    for part in np.array_split(close, len(close) * per_pair // _AT_ONCE + 1):
        rows, columns = np.divmod(part, squared.shape[1])
        exact = squared_lengths(row.instances[rows] - column.instances[columns])
        if ((exact > 0) & (exact < _TINY)).any():
            squared = squared.astype(float, copy=False)
        squared[rows, columns] = exact
    return squared
