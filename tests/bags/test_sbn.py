"""Pictures into bags."""

import csv
import io
import struct
import zipfile
import zlib
from pathlib import PurePosixPath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import loadmat
from scipy.ndimage import convolve1d, map_coordinates

from mimlviz import InputError, sbn
from mimlviz.bags.images import open_picture
from mimlviz.bags.sbn import blob_boxes


def noise(width, height, seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(256, size=(height, width, 3), dtype=np.uint8))


def smooth():
    return noise(6, 4).resize((120, 80), Image.Resampling.BICUBIC)


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def naive(image):
    pixels, t = np.asarray(image, float), np.arange(-5, 6)
    for axis in (0, 1):
        taps = np.sinc(8 * t / max(pixels.shape[axis], 8)) * np.hamming(11)
        pixels = convolve1d(pixels, taps / taps.sum(), axis, mode="nearest")
    places = np.meshgrid(*(np.linspace(0, n - 1, 8) for n in pixels.shape[:2]), indexing="ij")
    grid = np.dstack([map_coordinates(pixels[..., k], places, order=1, mode="nearest") for k in range(3)])

    def blob(row, column):
        return grid[row : row + 2, column : column + 2].round().clip(0, 255).mean(axis=(0, 1))

    steps = [(0, -2), (-2, 0), (0, 2), (2, 0)]
    return [
        np.concatenate([blob(r, c), *(blob(r + down, c + across) - blob(r, c) for down, across in steps)])
        for r in (2, 3, 4)
        for c in (2, 3, 4)
    ]


@given(st.integers(1, 150), st.integers(1, 150), st.integers(0, 9))
def test_it_equals_filtering_the_whole_picture(width, height, seed):
    image = noise(width, height, seed)
    np.testing.assert_allclose(sbn(image), naive(image), atol=1e-9)


def test_it_reproduces_the_published_bags(shared):
    bags = loadmat(shared("data/scene/miml-image-data.mat"))["bags"].ravel()
    rows = csv.DictReader(shared("data/scene/bag_to_image.csv").read_text(encoding="utf-8").splitlines())
    with zipfile.ZipFile(shared("data/scene/images.zip")) as album:
        members = {PurePosixPath(name).name: name for name in album.namelist()}
        for row in rows:
            made = sbn(open_picture(album.read(members[row["file"]])))
            assert np.abs(made - bags[int(row["bag"]) - 1]).max() <= 2, row


@pytest.mark.parametrize("part", range(5))
@pytest.mark.parametrize("blob", [0, 5, 7])
def test_a_box_covers_the_pixels_that_its_values_come_from(blob, part):
    image = Image.new("RGB", (700, 350))
    image.paste("red", tuple((blob_boxes()[blob, part] * np.tile(image.size, 2)).round().astype(int)))
    expected = [255, -255, -255, -255, -255] if part == 0 else 255 * np.eye(5)[part]
    assert sbn(image)[blob, ::3].tolist() == list(expected)


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (2, 3), (7, 7)])
def test_a_tiny_picture_keeps_its_colour(size):
    assert sbn(Image.new("RGB", size, (10, 20, 30))).tolist() == [[10, 20, 30] + [0] * 12] * 9


@pytest.mark.parametrize(
    ("mode", "kind", "tolerance"),
    [("CMYK", "TIFF", 0), ("CMYK", "JPEG", 3), ("RGBA", "PNG", 0), ("P", "GIF", 9), ("RGB", "BMP", 0)],
)
def test_other_ways_to_store_colour(mode, kind, tolerance):
    content = saved(smooth().quantize() if mode == "P" else smooth().convert(mode), kind, **best(kind))
    for image in (open_picture(content), Image.open(io.BytesIO(content))):
        np.testing.assert_allclose(sbn(image), sbn(smooth()), atol=tolerance)


def best(kind):
    return {"quality": 98} if kind == "JPEG" else {}


def test_grey_in_8_and_16_bits():
    grey = smooth().convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    for image in (grey, grey.convert("LA"), deep, open_picture(saved(deep, "PNG"))):
        assert (sbn(image) == sbn(Image.merge("RGB", [grey] * 3))).all()


def test_what_is_transparent_is_white():
    clear_gif = open_picture(saved(Image.new("P", (9, 9)), "GIF", transparency=0))
    assert sbn(clear_gif)[0, :3].tolist() == [255, 255, 255]
    assert sbn(Image.new("RGBA", (9, 9), (0, 0, 255, 51)))[0, :3].tolist() == [204, 204, 255]


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")],
)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_a_rotated_picture_is_turned_upright_once(orientation, stored, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    options = best(kind) | ({"subsampling": 0} if kind == "JPEG" else {})
    content = saved(smooth().transpose(Image.Transpose[stored]), kind, exif=exif, **options)
    assert open_picture(content).size == smooth().size
    for image in (open_picture(content), Image.open(io.BytesIO(content))):
        np.testing.assert_allclose(sbn(image), sbn(smooth()), atol=3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "WEBP"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_cut_off_file_is_damaged(kind, kept):
    content = saved(noise(80, 60), kind)
    with pytest.raises(InputError, match="damaged"):
        open_picture(content[: int(kept * len(content))])


def test_what_sbn_cannot_use():
    with pytest.raises(InputError, match="damaged"):
        sbn(Image.open(io.BytesIO(saved(noise(80, 60), "JPEG")[:1500])))
    with pytest.raises(InputError, match="Pillow image"):
        sbn("holiday.jpg")
    with pytest.raises(InputError, match="0 by 5 pixels"):
        sbn(Image.new("RGB", (0, 5)))


@pytest.mark.parametrize("side", [9_000, 10_000, 50_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    content = saved(noise(4, 4), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    with pytest.raises(InputError, match="80,000,000"):
        open_picture(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
