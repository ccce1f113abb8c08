"""Small pictures of red, green and blue, for the Scenes view's tests."""

import io

import numpy as np
from PIL import Image

import mimlviz

COLOURS = {"red": (220, 40, 30), "green": (30, 190, 60), "blue": (30, 60, 220)}


def painted(left, right, seed=0):
    pixels = np.random.default_rng(seed).normal(0, 25, (24, 32, 3))
    pixels[:, :16] += COLOURS[left]
    pixels[:, 16:] += COLOURS[right]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def as_file(picture):
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def picture_set(n=60):
    """Each half of a picture has a colour, and those are its classes. Every seventh is mislabelled."""
    halves = np.random.default_rng(0).choice(list(COLOURS), (n, 2))
    pictures = [painted(*pair, seed) for seed, pair in enumerate(halves)]
    labels = np.array([[name in pair for name in COLOURS] for pair in halves])
    labels[::7] = ~labels[::7]
    bags = [mimlviz.sbn(picture) for picture in pictures]
    return mimlviz.BagSet(bags, labels, label_names=list(COLOURS), pictures=pictures, name="paint")
