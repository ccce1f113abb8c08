"""Which tags are scored, and which pages are held out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from mimlviz.core.arrays import Bools, Ints
from mimlviz.core.errors import InputError
from mimlviz.core.examples import BagPage
from mimlviz.core.kinds import TEXT, Kind
from mimlviz.core.records import Page, originals, tag_matrix, tags_of
from mimlviz.core.settings import MIN_TAG_PAGES

N_FOLDS = 5
# Splits do not follow the random_state setting: two settings must always meet on the same pages.
SPLIT_SEED = 0

Part = tuple[Ints, Ints]  # the rows to train on, and those held out


def tagged_rows(pages: Sequence[Page]) -> Ints:
    """A page with no tag has not been reviewed. A bag with no label is a true negative, and counts."""
    return np.flatnonzero([bool(page.tags) or isinstance(page, BagPage) for page in pages])


def telling_tags(pages: Sequence[Page], least: int) -> tuple[str, ...]:
    """The tags on `least` pages or more. One on every page flatters every model, and is left out."""
    counts, n = Counter(tag for page in pages for tag in page.tags), len(tagged_rows(pages))
    common = tags_of(pages, least)
    return tuple(tag for tag in common if counts[tag] < n) or common


def scored_tags(pages: Sequence[Page], held: Ints, min_tag_pages: int | None) -> tuple[Sequence[str], int]:
    """The views' tags, and the least number of pages that they are on. Too few by default, and all count."""
    least = min_tag_pages or MIN_TAG_PAGES
    tags = telling_tags(pages, least)
    if min_tag_pages is None and (len(tags) < 2 or not tag_matrix([pages[row] for row in held], tags).any()):
        return telling_tags(pages, 1), 1
    return tags, least


def shuffled(rows: Ints) -> Ints:
    return np.random.RandomState(SPLIT_SEED).permutation(rows)


def _leaders(rows: Ints, pages: Sequence[Page]) -> Ints:
    """For each row, the first of the rows with its text. Only those are dealt out; their copies follow."""
    return rows[originals([pages[row] for row in rows])] if pages else rows


def _strata(rows: Ints, pages: Sequence[Page], tags: Sequence[str]) -> Bools:
    """With one tag, which rows have it. With more, all are alike."""
    return np.array([len(tags) == 1 and tags[0] in pages[row].tags for row in rows], dtype=bool)


def _dealt(rows: Ints, pages: Sequence[Page], tags: Sequence[str]) -> Ints:
    """Shuffled, with the strata spread evenly, so that any run of the rows has its share of each."""
    rows, places = shuffled(rows), np.empty(len(rows))
    strata = _strata(rows, pages, tags)
    for stratum in (strata, ~strata):
        places[stratum] = (np.arange(stratum.sum()) + 0.5) / max(stratum.sum(), 1)
    return rows[np.argsort(places, kind="stable")]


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
        dealt = _dealt(rows[leaders == rows], pages, telling_tags(pages, 1))
        judged = np.array([bool(pages[row].passages) for row in dealt], dtype=bool)
        dealt = np.append(dealt[judged], dealt[~judged])  # judged passages are for scoring, so those go first
        fifth = round(len(dealt) / 5)
        validation, test, training = (rows[np.isin(leaders, p)] for p in np.split(dealt, [fifth, 2 * fifth]))
        return cls(training, validation, test, len(dealt))


def folds(
    rows: Ints,
    hold_out: int | None = None,
    *,
    pages: Sequence[Page] = (),
    kind: Kind = TEXT,
    tags: Sequence[str] = (),
) -> list[Part]:
    """Five folds or, as in Shen et al., one random part.

    Given the `pages` that the rows count, it keeps duplicates on one side. Given one tag, it stratifies.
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
        parts = [_dealt(dealt, pages, tags)[:hold_out]]
    elif len(dealt) < N_FOLDS:
        raise InputError(f"Cross-validation needs {N_FOLDS} {tagged} or more; there are {len(dealt)}{aside}.")
    else:
        strata = _strata(dealt, pages, tags)
        splitter = StratifiedKFold if N_FOLDS <= strata.sum() <= len(dealt) - N_FOLDS else KFold
        splits = splitter(N_FOLDS, shuffle=True, random_state=SPLIT_SEED).split(dealt, strata)
        parts = [dealt[held] for _, held in splits]
    return [(rows[~held], rows[held]) for held in (np.isin(leaders, part) for part in parts)]
