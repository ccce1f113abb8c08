"""Pictures of several handwritten digits, each labelled with the set of digits that it holds."""

from functools import cache
from itertools import pairwise

import numpy as np

from mimlviz.core.arrays import Floats, Ints, offsets_of
from mimlviz.core.bagset import BagSet
from mimlviz.core.kinds import DIGITS

SIDE = 8  # pixels


@cache
def shuffled_digits() -> tuple[Floats, Ints]:
    """Every digit's pixels, from 0 to 1, and which digit it is, in the order that the pictures take them."""
    from sklearn.datasets import load_digits  # slow to import, and seldom needed

    pixels, digits = load_digits(return_X_y=True)
    # RandomState's streams, unlike Generator's, are the same in every version of NumPy.
    order = np.random.RandomState(0).permutation(len(digits))
    return pixels[order] / 16, digits[order]


def digit_pictures(sizes: Ints) -> BagSet:
    """Pictures of these sizes. No handwritten digit is in two of them, so any split of them is clean."""
    pixels, digits = shuffled_digits()
    spans = list(pairwise(offsets_of(sizes)))
    return BagSet(
        [pixels[start:stop] for start, stop in spans],
        np.array([np.isin(range(10), digits[start:stop]) for start, stop in spans]),
        name="digits",
        note="made from Alpaydin and Kaynak's handwritten digits (UCI optdigits)",
        kind=DIGITS,
    )


def read_digits() -> BagSet:
    """599 pictures of two to four digits, which between them hold all 1,797."""
    return digit_pictures(np.random.RandomState(0).permutation([2, 3, 4] * 199 + [3, 3]))
