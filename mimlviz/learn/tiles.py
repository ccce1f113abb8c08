"""Hausdorff distances between many small dense bags of one size, as pictures give, a tile at a time."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from mimlviz.core.arrays import Floats
from mimlviz.core.progress import in_threads
from mimlviz.core.stack import Stack
from mimlviz.learn.blocks import Block, Space

LEAST_BAGS = 48
SIDE = 576  # instances, about; fewer cost more calls, and more spill out of the processor's cache
_LINE = 16  # float32 values in a cache line


def can_tile(bags: Stack, space: Space) -> bool:
    sizes = bags.sizes
    return space.centre is not None and len(bags) >= LEAST_BAGS and sizes.min() == sizes.max() <= SIDE / _LINE


def _aligned(*shape: int) -> Floats:
    """An empty array that starts on a cache line, which saves a quarter of each pass over it."""
    room = np.empty(math.prod(shape) + _LINE, np.float32)
    return room[-room.ctypes.data // 4 % _LINE :][: math.prod(shape)].reshape(shape)


class _Runs:
    """Runs of so many bags, each listing every bag's first instance, then every bag's second, and so on."""

    def __init__(self, stack: Stack, space: Space, across: int) -> None:
        n, size = len(stack), int(stack.sizes[0])
        self.size, self.bags = size, space.scale(stack.instances).reshape(n, size, -1)
        runs = np.minimum(np.arange(math.ceil(n / across) * across), n - 1).reshape(-1, across)
        block = Block(stack.sizes, self.bags[runs].swapaxes(1, 2).reshape(-1, stack.width), space.centre)
        self.as_rows = block.as_rows.reshape(len(runs), size * across, -1)
        self.as_columns = _aligned(len(runs), size, len(block.as_columns), across)
        self.as_columns[:] = block.as_columns.reshape(-1, len(runs), size, across).transpose(1, 2, 0, 3)
        self.too_close = block.too_close.reshape(-1, size, across).max(axis=1).ravel()[:n]


def tiled_distances(first: Stack, second: Stack, space: Space, gather: np.ufunc) -> Floats:
    """`gather` joins the distances from two bags' instances to their nearest. A sum stands for their mean."""
    across = _LINE * round(SIDE / _LINE / max(first.sizes[0], second.sizes[0], 4))
    own, rows = first is second, _Runs(first, space, across)
    columns = rows if own else _Runs(second, space, across)
    unit = space.unit / (rows.size + columns.size if gather is np.add else 1)
    distances = np.empty((len(first), len(second)))

    def fill(run: int) -> None:
        here, there = slice(run * across, (run + 1) * across), slice(run * across * own, None)
        part = distances[here, there]
        strips = _strip(rows.as_rows[run], columns.as_columns[run * own :], gather)
        found, deciding = (np.hstack(list(tiles))[: len(part), : part.shape[1]] for tiles in strips)
        np.multiply(found, unit, out=part, dtype=float)
        doubted = deciding < np.maximum(rows.too_close[here, None], columns.too_close[there])
        if own:  # the first tile lies on the diagonal
            doubted[np.tril_indices(len(part))] = False
        for at in np.flatnonzero(doubted.any(axis=1)):
            to = np.flatnonzero(doubted[at])
            part[at, to] = unit * _by_subtraction(rows.bags[here][at], columns.bags[there][to], gather)
        if own:
            upper = np.triu(part[:, : len(part)], 1)
            part[:, : len(part)] = upper + upper.T
            distances[here.stop :, here] = part[:, len(part) :].T

    in_threads("Measuring distances", fill, range(len(rows.as_rows)))
    return distances


def _strip(row: Floats, columns: Floats, gather: np.ufunc) -> tuple[Floats, Floats]:
    """A tile per run of columns: the gathered distances, and the least square that bears on each."""
    n_tiles, size, _, across = columns.shape
    # A product for each place in the column's bags leaves both minima to run over whole planes.
    squared = _aligned(size, len(row) // across, across, across)
    nearest, (found, deciding) = (
        _aligned(size + squared.shape[1], across, across),
        _aligned(2, n_tiles, across, across),
    )
    with np.errstate(invalid="ignore"):  # a square that rounds to below 0 is measured again
        for at, column in enumerate(columns):
            np.matmul(row, column, out=squared.reshape(size, -1, across))
            squared.min(axis=1, out=nearest[:size])
            squared.min(axis=0, out=nearest[size:])
            if gather is np.add:
                nearest[:size].min(axis=0, out=deciding[at])
                np.sqrt(nearest, out=nearest)
            gather.reduce(nearest, out=found[at])
        return (found, deciding) if gather is np.add else (np.sqrt(found), found)


def _by_subtraction(bag: Floats, others: Floats, gather: np.ufunc) -> Floats:
    grid = cdist(bag, others.swapaxes(0, 1).reshape(-1, bag.shape[1])).reshape(len(bag), -1, len(others))
    return np.asarray(gather.reduce(np.vstack([grid.min(axis=0), grid.min(axis=1)])))
