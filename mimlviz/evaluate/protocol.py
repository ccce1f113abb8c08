"""Which tags are scored, and which pages are held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold

from mimlviz.arrays import Ints
from mimlviz.errors import InputError
from mimlviz.records import Page

MIN_TAG_PAGES = 5  # Shen et al., section IV-B
N_FOLDS = 5
# Splits do not follow the random_state setting: two settings must always meet on the same pages.
SPLIT_SEED = 0


def tagged_rows(pages: Sequence[Page]) -> Ints:
    return np.flatnonzero([bool(page.tags) for page in pages])


def shuffled(rows: Ints) -> Ints:
    return np.random.RandomState(SPLIT_SEED).permutation(rows)


@dataclass(frozen=True, eq=False)
class Split:
    """The views' rows: 60% of the tagged pages to train on, 20% to tune by and 20% for the final test."""

    training: Ints
    validation: Ints
    test: Ints

    @classmethod
    def of(cls, pages: Sequence[Page]) -> "Split":
        rows = shuffled(tagged_rows(pages))
        fifth = round(len(rows) / 5)
        validation, test, training = (np.sort(part) for part in np.split(rows, [fifth, 2 * fifth]))
        return cls(training, validation, test)


def folds(rows: Ints, hold_out: int | None = None) -> list[tuple[Ints, Ints]]:
    """Pairs of training and held-out rows: five folds or, as in Shen et al., one random part."""
    if hold_out is not None:
        if not 0 < hold_out < len(rows):
            raise InputError(f"Cannot hold out {hold_out} of {len(rows)} tagged pages and train on the rest.")
        held, training = np.split(shuffled(rows), [hold_out])
        return [(np.sort(training), np.sort(held))]
    if len(rows) < N_FOLDS:
        raise InputError(f"Cross-validation needs {N_FOLDS} tagged pages or more; there are {len(rows)}.")
    parts = KFold(N_FOLDS, shuffle=True, random_state=SPLIT_SEED).split(rows)
    return [(rows[training], rows[held]) for training, held in parts]
