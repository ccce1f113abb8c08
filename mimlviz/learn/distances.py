"""Distances between bags by name or by the user's function, and the working behind one of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import safe_sparse_dot

from mimlviz.core.arrays import Bag, Floats, dense, squared_lengths
from mimlviz.core.errors import InputError
from mimlviz.core.plugins import part_name, running
from mimlviz.core.progress import report
from mimlviz.core.stack import Stack
from mimlviz.learn.hausdorff import hausdorff_distances

Distance = str | Callable[[Any, Any], float]
_DENSE_AT_ONCE = 64


def bag_distances(bags: Stack, others: Stack | None, distance: Distance) -> Floats:
    """From each bag to each of `others`, or to each other. A user's function is taken to be symmetric."""
    if isinstance(distance, str):
        return hausdorff_distances(bags, others, kind=distance)
    targets = bags if others is None else others
    matrix = np.zeros((len(bags), len(targets)))
    for start in range(0, len(targets), _DENSE_AT_ONCE):
        stop = min(start + _DENSE_AT_ONCE, len(targets))
        columns = [dense(targets[at]) for at in range(start, stop)]
        for row in range(stop if others is None else len(bags)):
            report(f"Calling {part_name(distance)}", start / len(targets))
            bag = dense(bags[row])
            skip = max(row + 1 - start, 0) if others is None else 0
            with running(distance):
                matrix[row, start + skip : stop] = [float(distance(bag, other)) for other in columns[skip:]]
    if not np.isfinite(matrix).all() or matrix.min() < -1e-9:
        raise InputError(
            f"{part_name(distance)} must return a finite distance of 0 or more for any two bags."
        )
    return np.maximum(matrix + matrix.T if others is None else matrix, 0)


def instance_distances(first: Bag, second: Bag) -> Floats:
    """Euclidean distances, with a row for each instance of `first`."""
    if not sparse.issparse(first) and not sparse.issparse(second):
        # Dense features may lie far from 0, where the expanded square loses its digits.
        return np.asarray(cdist(first, second))
    lengths = squared_lengths(first)[:, None] + squared_lengths(second)
    squared = lengths - 2 * safe_sparse_dot(first, second.T, dense_output=True)
    return np.sqrt(np.where(squared < 1e-14 * lengths, 0, squared))


@dataclass(frozen=True, eq=False)
class Witness:
    """The instance pairs, one from each bag, that set a Hausdorff distance: it is their mean."""

    grid: Floats
    pairs: list[tuple[int, int]]  # nearest first


def hausdorff_witness(first: Bag, second: Bag, kind: str) -> Witness:
    grid = instance_distances(first, second)
    pairs = [*enumerate(grid.argmin(axis=1).tolist())]
    pairs += [(row, column) for column, row in enumerate(grid.argmin(axis=0).tolist())]
    pairs.sort(key=lambda pair: grid[pair])
    return Witness(grid, {"max": pairs[-1:], "min": pairs[:1], "average": pairs}[kind])


def distances_without_each(bag: Bag, others: Stack, kind: str) -> Floats:
    """Row i holds the Hausdorff distances to `others` of the bag less its instance i. Needs two instances."""
    grid = instance_distances(bag, others.instances)
    starts = others.offsets[:-1]
    outward = np.minimum.reduceat(grid, starts, axis=1)
    # Each of the others' instances falls back on its second nearest when its nearest is left out.
    nearest, second = np.partition(grid, 1, axis=0)[:2]
    inward = np.where(grid == nearest, second, nearest)
    if kind == "min":
        return np.minimum.reduceat(inward, starts, axis=1)
    if kind == "max":
        runner_up, farthest = np.partition(outward, -2, axis=0)[-2:]
        kept = np.where(outward == farthest, runner_up, farthest)
        return np.maximum(kept, np.maximum.reduceat(inward, starts, axis=1))
    total = outward.sum(axis=0) - outward + np.add.reduceat(inward, starts, axis=1)
    return np.asarray(total / (len(grid) - 1 + others.sizes))
