"""Which tags are scored, and which pages are held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold

from mimlviz.core.arrays import Ints
from mimlviz.core.errors import InputError
from mimlviz.core.kinds import TEXT, Kind
from mimlviz.core.records import Page, originals

N_FOLDS = 5
# Splits do not follow the random_state setting: two settings must always meet on the same pages.
SPLIT_SEED = 0


def tagged_rows(pages: Sequence[Page]) -> Ints:
    return np.flatnonzero([bool(page.tags) for page in pages])


def shuffled(rows: Ints) -> Ints:
    return np.random.RandomState(SPLIT_SEED).permutation(rows)


def _leaders(rows: Ints, pages: Sequence[Page]) -> Ints:
    """For each row, the first of the rows with its text. Only those are dealt out; their copies follow."""
    return rows[originals([pages[row] for row in rows])] if pages else rows


@dataclass(frozen=True, eq=False)
class Split:
    """The views' rows: 60% of the tagged pages to train on, 20% to tune by and 20% for the final test."""

    training: Ints
    validation: Ints
    test: Ints
    n_distinct: int  # tagged pages, each text counted once

    @classmethod
    def of(cls, pages: Sequence[Page]) -> "Split":
        rows = tagged_rows(pages)
        leaders = _leaders(rows, pages)
        dealt = shuffled(rows[leaders == rows])
        fifth = round(len(dealt) / 5)
        validation, test, training = (rows[np.isin(leaders, p)] for p in np.split(dealt, [fifth, 2 * fifth]))
        return cls(training, validation, test, len(dealt))


def folds(
    rows: Ints, hold_out: int | None = None, *, pages: Sequence[Page] = (), kind: Kind = TEXT
) -> list[tuple[Ints, Ints]]:
    """Pairs of training and held-out rows: five folds or, as in Shen et al., one random part.

    Given the `pages` that the rows count, it keeps duplicates on one side.
    """
    leaders = _leaders(rows, pages)
    dealt = rows[leaders == rows]
    tagged = kind.say("{tagged} {pages}")
    aside = "" if len(dealt) == len(rows) else " (duplicates aside)"
    if hold_out is not None:
        if not 0 < hold_out < len(dealt):
            raise InputError(
                f"Cannot hold out {hold_out} of {len(dealt)} {tagged}{aside} and train on the rest."
            )
        parts = [shuffled(dealt)[:hold_out]]
    elif len(dealt) < N_FOLDS:
        raise InputError(f"Cross-validation needs {N_FOLDS} {tagged} or more; there are {len(dealt)}{aside}.")
    else:
        parts = [
            dealt[held] for _, held in KFold(N_FOLDS, shuffle=True, random_state=SPLIT_SEED).split(dealt)
        ]
    return [(rows[~held], rows[held]) for held in (np.isin(leaders, part) for part in parts)]
