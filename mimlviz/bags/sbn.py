"""A picture as a bag: single blobs with neighbours (Maron and Ratan), as in Zhou and Zhang's data."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.errors import InputError

MAX_PIXELS = 80_000_000
# Pillow reads many more, and runs an outside program for some of them.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP")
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
    if not isinstance(image, Image.Image):
        raise InputError(f"sbn takes a Pillow image, as PIL.Image.open gives; not {type(image).__name__}.")
    with _decoding():
        pixels = np.asarray(_upright_rgb(image))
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


def open_picture(content: bytes) -> Image.Image:
    """Decode a picture file, upright and in RGB."""
    with _decoding():
        # Our own limit is lower than the one that Pillow warns of.
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
        return _upright_rgb(image)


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


def _upright_rgb(image: Image.Image) -> Image.Image:
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise InputError(
            f"The picture has {image.width:,} by {image.height:,} pixels; "
            f"it must have from 1 to {MAX_PIXELS:,} in all."
        )
    image = ImageOps.exif_transpose(image) or image
    if image.mode.startswith("I;16") or (image.mode == "I" and np.asarray(image).max() > 255):
        # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except UnidentifiedImageError as error:
        raise InputError(f"The picture is damaged, or is not one of {', '.join(FORMATS)}.") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"The picture has more than {MAX_PIXELS:,} pixels.") from error
    except Exception as error:  # Pillow's decoders raise errors of many kinds
        raise InputError(f"The picture is damaged: {error}.") from error
