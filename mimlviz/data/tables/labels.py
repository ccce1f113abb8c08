"""A table's labels: which columns hold them, as 0 and 1 or as names, and what they say of each bag."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.records import Corpus, Page, tag_matrix, tags_of
from mimlviz.data.pages.fields import USUAL_NAMES, plain, split_tags
from mimlviz.data.tables.delimited import MAX_CELLS, Column, listed

Tags: TypeAlias = str | Sequence[str] | None

HOW_TO_NAME = 'Name the label columns with --tags "A,B", or tags="A,B" in Python.'
_YES = re.compile(r"\+?1([.,]0*)?(e\+?0+)?|true|t|yes|y|x|✓|✔|wahr|ja|vrai|oui|verdadero|sí", re.IGNORECASE)
_NO = re.compile(r"(0|[-−]1)([.,]0*)?(e\+?0+)?|false|f|no|n|-|–|falsch|nein|faux|non|falso", re.IGNORECASE)
_USUAL = re.compile(rf"({'|'.join(USUAL_NAMES['tags'])}|class|classes|classname|labelnames?|targets?)\d*")


@dataclass(frozen=True)
class Labels:
    names: Sequence[str]
    matrix: NDArray[np.int64]


def flag(cell: str) -> bool | None:
    return True if _YES.fullmatch(cell) else False if _NO.fullmatch(cell) else None


def holds_flags(column: Column) -> bool:
    """Whether it is a column of 0 and 1. A few other values are slips, to be reported and not read."""
    counts = Counter(filter(None, column.cells))
    strays = [cell for cell in counts if flag(cell) is None]
    if strays and has_label_name(column):  # classes may be called 0, 1 and 2
        return False
    return len(strays) <= 2 and 3 * sum(counts[cell] for cell in strays) <= counts.total()


def has_label_name(column: Column) -> bool:
    return bool(_USUAL.fullmatch(plain(column.name)))


def named_columns(columns: Sequence[Column], tags: str | Sequence[str]) -> list[Column]:
    """The columns that the user names, as a list or with commas between them."""
    loosely = {plain(column.name): column for column in reversed(columns)}
    exactly = {column.name: column for column in reversed(columns)}
    if isinstance(tags, str):
        tags = [tags] if plain(tags) in loosely else [name for name in tags.split(",") if name.strip()]
    if not isinstance(tags, Sequence) or not tags or not all(isinstance(name, str) for name in tags):
        raise InputError(HOW_TO_NAME)
    for name in tags:
        if plain(name) not in loosely:
            raise InputError(
                f"There is no column {name.strip()!r} to take labels from, among {listed(columns)}."
            )
    return list(dict.fromkeys(exactly.get(name.strip()) or loosely[plain(name)] for name in tags))


def names_or_flags(columns: Sequence[Column], flags: Sequence[Column]) -> list[Column]:
    """The columns of names if there are any, or else these columns of 0 and 1. Both at once are in doubt."""
    names = [column for column in columns if has_label_name(column) and not holds_flags(column)]
    if names and any(flag(cell) for column in flags for cell in set(column.cells)):
        raise InputError(f"The labels could be in {listed(names)} or in {listed(flags)}. {HOW_TO_NAME}")
    if not names and not flags:
        raise InputError(f"No column plainly holds labels, among {listed(columns)}. {HOW_TO_NAME}")
    return names or list(flags)


def unused(columns: Sequence[Column], used: Collection[Column]) -> list[Skipped]:
    return [
        Skipped(f"column {column.name!r}", "it holds neither features nor labels")
        for column in columns
        if column not in used
    ]


def first_conflict(column: Column, bags: Sequence[str]) -> str | None:
    """The first bag whose rows disagree. A blank agrees with anything: labels are often written once."""
    is_flags = holds_flags(column)
    meaning = {
        cell: flag(cell) if is_flags else {name.casefold() for name in _names_in(cell)}
        for cell in set(column.cells)
    }
    seen: dict[str, object] = {}
    for bag, cell in zip(bags, column.cells, strict=True):
        if cell and meaning[cell] is not None and seen.setdefault(bag, meaning[cell]) != meaning[cell]:
            return bag
    return None


def read_labels(columns: Sequence[Column], bags: Sequence[str], *, add_names: bool = False) -> Labels:
    """A row for each bag, in order of first appearance. `bags` says whose each row of the table is.

    A bag's rows must agree, unless `add_names` lets each bring names of its own.
    """
    as_flags = any(any(column.cells) and holds_flags(column) for column in columns)
    for column in columns if as_flags or not add_names else ():
        if (bag := first_conflict(column, bags)) is not None:
            raise InputError(f"Bag {bag!r} has rows that disagree about {column.name!r}.")
    return _from_flags(columns, bags) if as_flags else _from_names(columns, bags)


def _from_flags(columns: Sequence[Column], bags: Sequence[str]) -> Labels:
    names = [column.name for column in columns]
    if "" in names or len(set(names)) < len(names):
        raise InputError(f"Each label column needs a name of its own, but they are {listed(columns)}.")
    row_of = {bag: at for at, bag in enumerate(dict.fromkeys(bags))}
    matrix = np.zeros((len(row_of), len(columns)), dtype=int)
    for at, column in enumerate(columns):
        meaning = {cell: flag(cell) for cell in set(column.cells)} | {"": False}
        for bag, cell in zip(bags, column.cells, strict=True):
            if meaning[cell] is None:
                raise InputError(f"Bag {bag!r} has {cell[:40]!r} for the label {column.name!r}, not 0 or 1.")
            if meaning[cell]:
                matrix[row_of[bag], at] = 1
    return Labels(names, matrix)


def _from_names(columns: Sequence[Column], bags: Sequence[str]) -> Labels:
    given: dict[str, list[str]] = {bag: [] for bag in bags}
    for column in columns:
        for bag, cell in dict.fromkeys(zip(bags, column.cells, strict=True)):
            given[bag] += _names_in(cell)
    # Labels are spelt as tags are: the corpus makes one of those that differ only in case.
    pages = Corpus([Page("", tags=names) for names in given.values()]).pages
    names = tags_of(pages)
    if not names:
        raise InputError(f"There are no labels under {listed(columns)}. {HOW_TO_NAME}")
    if len(names) * len(pages) > MAX_CELLS:
        raise InputError(f"{len(pages):,} bags by {len(names):,} labels is over the limit of {MAX_CELLS:,}.")
    return Labels(names, tag_matrix(pages, names).astype(int))


def _names_in(cell: str) -> Sequence[str]:
    return Page("", tags=split_tags(cell.replace("\n", ","))).tags
