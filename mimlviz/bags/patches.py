"""A picture as a bag of colour and texture patches."""

import numpy as np
from PIL import Image

from mimlviz.bags.images import upright
from mimlviz.core.arrays import Floats, Ints

SIDE = 128  # pixels
ACROSS = 4
#: What a patch's values are, in order, and how many there are of each.
FEATURES = {
    "colour": 3,
    "its spread": 3,
    "its slope down": 3,
    "below − above": 3,
    "against the picture": 3,
    "saturation": 1,
    "hues": 8,
    "colour edges": 2,
    "local patterns": 10,
    "fine texture": 5,
    "medium texture": 5,
    "coarse texture": 5,
    "place": 2,
}
SHAPE = (ACROSS**2, sum(FEATURES.values()))

_ROW, _COLUMN = np.divmod(np.arange(ACROSS**2), ACROSS)
_PATCH_OF = np.arange(ACROSS**2).reshape(ACROSS, ACROSS).repeat(SIDE // ACROSS, 0).repeat(SIDE // ACROSS, 1)
_RING = ((1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0), (0, 1), (0, 2))  # a pixel's neighbours, in turn
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(int)
# Ojala's uniform patterns: how many neighbours are brighter if those adjoin, and otherwise 9.
_PATTERNS = np.where((np.roll(_BITS, 1, axis=1) != _BITS).sum(axis=1) <= 2, _BITS.sum(axis=1), 9)
_NOISE = 2 / 255


def patches(image: Image.Image) -> Floats:
    """The bag of a Pillow image: a grid of 4×4 patches, row by row, with 53 values for each.

    The picture is turned upright, laid on white and squeezed to 128×128 pixels. The values differ in
    scale, so standardise them, as `BagScaler` does.

    >>> from PIL import Image
    >>> patches(Image.new("L", (640, 48), "white")).shape
    (16, 53)
    """
    small = upright(image, "patches").resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=3)
    planes = np.asarray(small.convert("YCbCr")).transpose(2, 0, 1).astype(np.float32, order="C") / 255
    hue, saturation, _ = np.asarray(small.convert("HSV")).transpose(2, 0, 1)
    colour, down, across = _means(planes), np.gradient(planes, axis=1), np.gradient(planes, axis=2)
    spread, slope = np.sqrt(np.maximum(_means(planes**2) - colour**2, 0)), _means(down)
    hues = _histogram(hue // 32, 8, saturation / 255)
    brightness = planes[0]
    brighter = sum(
        (near > brightness + _NOISE) * np.uint8(2**at) for at, near in enumerate(_ring(brightness))
    )
    values = [
        colour,
        np.sqrt(spread),
        np.sign(slope) * np.sqrt(np.abs(slope)),
        np.reshape(np.gradient(colour.reshape(ACROSS, ACROSS, 3), axis=0), (-1, 3)),
        colour - colour.mean(axis=0),
        hues.sum(axis=1),
        np.sqrt(hues),
        np.log(_means(np.abs(down[1:]) + np.abs(across[1:])) + _NOISE / 4),
        np.sqrt(_histogram(_PATTERNS[brighter], 10)),
    ]
    for _ in range(3):
        values.append(_texture(brightness))
        brightness = sum(brightness[row::2, column::2] for row in (0, 1) for column in (0, 1)) / 4
    return np.column_stack([*values, _ROW, np.abs(_COLUMN - _COLUMN.mean())])


def patch_boxes() -> Floats:
    """Each patch's left, top, right and bottom, from 0 to 1."""
    return np.asarray(np.column_stack([_COLUMN, _ROW, _COLUMN + 1, _ROW + 1]) / ACROSS)


def _means(planes: Floats) -> Floats:
    """A row per patch and a column per plane."""
    by_row = planes.reshape(len(planes), ACROSS, -1, planes.shape[2]).mean(axis=2)
    return np.asarray(by_row.reshape(len(planes), ACROSS**2, -1).mean(axis=2, dtype=float).T)


def _histogram(bins: Ints, n: int, weights: Floats | None = None) -> Floats:
    flat = None if weights is None else weights.ravel()
    totals = np.bincount((_PATCH_OF * n + bins).ravel(), flat, ACROSS**2 * n)
    return totals.reshape(-1, n) / (SIDE / ACROSS) ** 2


def _ring(plane: Floats) -> Floats:
    padded = np.pad(plane, 1, "edge")
    return np.stack([padded[row:, column:][: len(plane), : len(plane)] for row, column in _RING])


def _texture(plane: Floats) -> Floats:
    """How strong the edges are, and how the curvature is shared among four directions."""
    ahead, behind = np.split(_ring(plane), 2)
    edges, curves = _means(np.abs(ahead - behind)), _means(np.abs(ahead + behind - 2 * plane)) + _NOISE / 8
    return np.column_stack([np.log(edges.mean(axis=1) + _NOISE / 2), curves / curves.mean(axis=1)[:, None]])
