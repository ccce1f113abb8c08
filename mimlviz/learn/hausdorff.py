"""Hausdorff distances between all pairs of bags, a block of instances at a time."""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import product
from typing import Any

import numpy as np

from mimlviz.core.arrays import Floats, dense
from mimlviz.core.errors import InputError, one_of
from mimlviz.core.plugins import part_name, running
from mimlviz.core.progress import in_threads, report
from mimlviz.core.settings import DISTANCES
from mimlviz.core.stack import Stack, stacked
from mimlviz.learn import blocks
from mimlviz.learn.blocks import Block, Group, Space, groups_of, nearest_squares
from mimlviz.learn.tiles import can_tile, tiled_distances

Distance = str | Callable[[Any, Any], float]
_DENSE_AT_ONCE = 64
_GATHER: dict[str, np.ufunc] = {"max": np.maximum, "average": np.add, "min": np.minimum}


def hausdorff_distances(
    bags: Iterable[Any], others: Iterable[Any] | None = None, *, kind: Distance = "max"
) -> Floats:
    """The distance from each bag to each of `others`, or to each other.

    Every instance has a nearest instance in the other bag. "max" is the largest of those distances,
    "average" their mean and "min" the smallest. A bag is a 2-D array, dense or sparse. `kind` may also be
    your own function of two dense bags.

    >>> hausdorff_distances([[[0.0], [1.0]]], [[[1.0], [4.0]]]).tolist()
    [[3.0]]
    """
    first = stacked(bags)
    second = first if others is None else stacked(others, first.width)
    if callable(kind):
        return distances_by(kind, first, second)
    name = one_of("kind", kind, DISTANCES)
    space = Space.around(first, second)
    if can_tile(first, space) and can_tile(second, space):
        return tiled_distances(first, second, space, _GATHER[name])
    distances = np.zeros((len(first), len(second)))

    def fill(pair: tuple[Group, Group]) -> None:
        row, column = pair
        if others is None and row.start == column.start and len(column.bags) == 1:
            return
        part, bags = np.multiply(_between(row, column, name), space.unit, dtype=float), column.bags
        if others is None:
            if row.start >= column.start:  # the row's bags are among the column's
                part, bags = np.triu(part[:, row.start - column.start :], 1), bags[row.start - column.start :]
                part[:, : len(part)] += part[:, : len(part)].T
            distances[np.ix_(bags, row.bags)] = part.T
        distances[np.ix_(row.bags, bags)] = part

    rows = list(groups_of(first, space, blocks.ROWS))
    pairs = [
        (row, column)
        for column in groups_of(second, space, blocks.COLUMNS)
        for row in rows
        if others is not None or row.start < column.start + len(column.bags)
    ]
    in_threads("Measuring distances", fill, pairs)
    return distances


def distances_by(function: Callable[[Any, Any], float], bags: Stack, others: Stack | None) -> Floats:
    """Call a user's function on each pair of bags. With no `others`, each pair is measured one way only."""
    name, targets = part_name(function), bags if others is None else others
    matrix = np.zeros((len(bags), len(targets)))
    for start in range(0, len(targets), _DENSE_AT_ONCE):
        stop = min(start + _DENSE_AT_ONCE, len(targets))
        columns = [dense(targets[at]) for at in range(start, stop)]
        for row in range(stop if others is None else len(bags)):
            report(f"Calling {name}", start / len(targets))
            bag = dense(bags[row])
            skip = max(row + 1 - start, 0) if others is None else 0
            with running(function):
                matrix[row, start + skip : stop] = [float(function(bag, other)) for other in columns[skip:]]
    if not np.isfinite(matrix).all() or matrix.min() < -1e-9:
        raise InputError(f"{name} must return a finite distance of 0 or more for any two bags.")
    return np.maximum(matrix + matrix.T if others is None else matrix, 0)


def _between(row: Group, column: Group, kind: str) -> Floats:
    """A giant bag is met piece by piece, so it never needs more memory than a block."""
    gather = _GATHER[kind]
    forward: dict[Block, Floats] = {}
    backward: dict[Block, Floats] = {}
    for first, second in product(row.blocks, column.blocks):
        there, back = nearest_squares(first, second)
        forward[second] = np.minimum(forward[second], there) if second in forward else there
        backward[first] = np.minimum(backward[first], back) if first in backward else back
    outward, inward = ([_gathered(*pair, kind) for pair in side.items()] for side in (forward, backward))
    both = gather(reduce(gather, outward).T, reduce(gather, inward))
    return np.asarray(both / (row.sizes[:, None] + column.sizes) if kind == "average" else both)


def _gathered(block: Block, nearest: Floats, kind: str) -> Floats:
    """Turn squared distances, a column per instance of `block`, into a row per bag of it."""
    if kind == "average":
        return block.by_bag(np.add, np.sqrt(nearest, out=nearest).T)
    return np.sqrt(block.by_bag(_GATHER[kind], nearest.T))
