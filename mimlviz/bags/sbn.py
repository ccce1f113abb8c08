"""A picture as a bag: single blobs with neighbours (Maron and Ratan), as in Zhou and Zhang's data."""

import numpy as np
from PIL import Image

from mimlviz.bags.images import upright
from mimlviz.core.arrays import Floats, Ints

SHAPE = (9, 15)
GRID = 8
NEIGHBOURS = ("left", "up", "right", "down")

# The top-left grid cell, as (row, column), of each blob and then of its neighbours: shape (9, 5, 2).
_CORNERS = np.array(
    [[(r, c), (r, c - 2), (r - 2, c), (r, c + 2), (r + 2, c)] for r in (2, 3, 4) for c in (2, 3, 4)]
)
_TAPS = np.arange(-5, 6)


def sbn(image: Image.Image) -> Floats:
    """The bag of a Pillow image: nine instances of 15 values, on the 0 to 255 scale.

    The picture is smoothed and sampled on an 8×8 grid, and a blob is the mean of 2×2 cells. An instance is
    one of the nine central blobs, row by row: its red, green and blue, then how the blobs to its left,
    above, to its right and below differ from it. The picture is first turned upright and laid on white.

    >>> from PIL import Image
    >>> sbn(Image.new("RGB", (64, 48), "orange"))[0, :6].tolist()
    [255.0, 165.0, 0.0, 0.0, 0.0, 0.0]
    """
    pixels = np.asarray(upright(image, "sbn"))
    (rows, down), (columns, across) = _sampling(pixels.shape[0]), _sampling(pixels.shape[1])
    grid = np.einsum("ir,rck,jc->ijk", down, pixels[np.ix_(rows, columns)], across, optimize=True)
    grid = grid.round().clip(0, 255)
    means = (grid[:-1, :-1] + grid[:-1, 1:] + grid[1:, :-1] + grid[1:, 1:]) / 4
    blobs = means[_CORNERS[..., 0], _CORNERS[..., 1]]
    blobs[:, 1:] -= blobs[:, :1]
    return np.asarray(blobs.reshape(len(blobs), -1))


def blob_boxes() -> Floats:
    """Shape (9, 5, 4): each blob's box, then its NEIGHBOURS', as left, top, right and bottom from 0 to 1.

    The grid runs from corner to corner, so the cells on the picture's edge are half as wide as the rest.
    """
    left_top = _CORNERS[..., ::-1] - 0.5
    return np.asarray(np.concatenate([left_top, left_top + 2], axis=-1) / (GRID - 1)).clip(0, 1)


def _sampling(n: int) -> tuple[Ints, Floats]:
    """The pixels that the grid draws on along an axis of length n, and each grid line's weights for them."""
    # As in the published bags, the filter has 11 taps whatever the size, and sampling is bilinear.
    taps = np.sinc(min(GRID / n, 1) * _TAPS) * np.hamming(len(_TAPS))
    taps /= taps.sum()
    below, beyond = np.divmod(np.linspace(0, n - 1, GRID), 1)
    pixels = (below[:, None, None] + np.array([[0], [1]]) + _TAPS).astype(int).clip(0, n - 1)
    shares = np.column_stack([1 - beyond, beyond])[:, :, None] * taps
    used, which = np.unique(pixels, return_inverse=True)
    weights = np.zeros((GRID, len(used)))
    np.add.at(weights, (np.arange(GRID)[:, None, None], which.reshape(pixels.shape)), shares)
    return used, weights
