"""Distances between bags by name or by the user's function, and the working behind one of them."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import safe_sparse_dot

from mimlviz.core.arrays import Bag, Floats, squared_lengths
from mimlviz.core.stack import Stack, stacked
from mimlviz.learn.hausdorff import Distance, distances_by, hausdorff_distances


def bag_distances(bags: Stack, others: Stack | None, distance: Distance) -> Floats:
    """From each bag to each of `others`, or to each other. A user's function is taken to be symmetric."""
    if callable(distance):
        return distances_by(distance, bags, others)
    return hausdorff_distances(bags, others, kind=distance)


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


def distances_without_each(bag: Bag, others: Stack, kind: Distance) -> Floats:
    """Row i holds the distances to `others` of the bag less its instance i. Needs two instances."""
    if callable(kind):
        return distances_by(kind, stacked([bag[~row] for row in np.eye(bag.shape[0], dtype=bool)]), others)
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
