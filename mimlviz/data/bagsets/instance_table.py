"""A table of one instance a row, with its bag's id and labels."""

import re
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

import numpy as np

from mimlviz.core.arrays import Floats
from mimlviz.core.bagset import BagSet
from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import tracked
from mimlviz.data.files.archives import is_picture_name
from mimlviz.data.files.reading import Contents, name_of, naming
from mimlviz.data.pages.fields import is_bag_name, plain
from mimlviz.data.tables import labels
from mimlviz.data.tables.delimited import (
    TOTAL,
    Column,
    Row,
    columns_of,
    header_at,
    is_repeat,
    listed,
    text_rows,
)
from mimlviz.data.tables.numbers import decimal_mark, is_number, numbers

_NUMBERING = "(id|name|no|nr|number|index)"
_OTHER_BAG = re.compile(rf"(group|image|picture|file|molecule|recording|sample){_NUMBERING}?|id")
_NOT_A_FEATURE = re.compile(
    rf"instance{_NUMBERING}?|(row|patch|segment|image|file){_NUMBERING}|id|index|unnamed:\d+|#|"
)
_NOT_FINITE = ("nan", "inf", "-inf", "na", "n/a", "#n/a", "?")
_CLASS = "positive"  # the one label of a table with no header
_SAMPLE = 200  # cells of a column


def read_instances(path: Path, contents: Contents, delimiter: str, tags: labels.Tags) -> BagSet:
    """A bag's rows need not be neighbours. Bags and instances keep the order of the file."""
    with naming(path):
        given, note = _with_header(list(text_rows(contents, delimiter)))
        header, rows, skipped = _body(given)
        columns = columns_of(header.cells, rows)
        key = _bag_column(columns, header)
        _check_rows(rows, header, key)
        others = [column for column in columns if column is not key]
        usable = [column for column in others if not _NOT_A_FEATURE.fullmatch(plain(column.name))]
        tags = _CLASS if note else tags
        chosen = _label_columns(usable, key.cells) if tags is None else labels.named_columns(others, tags)
        features = [column for column in usable if column not in chosen and _is_numeric(column)]
        if not features:
            raise InputError(_why_no_features(key, columns))
        skipped += labels.unused(others, {*features, *chosen})
        instances = _instances(features, key.cells, rows, delimiter)
        found = labels.read_labels(chosen, key.cells)
        members: dict[str, list[int]] = {}
        for at, bag in enumerate(key.cells):
            members.setdefault(bag, []).append(at)
        bags = [instances[inside] for inside in members.values()]
        return BagSet(
            bags,
            found.matrix,
            label_names=found.names,
            ids=list(members),
            skipped=skipped,
            name=name_of(path),
            note=note,
        )


def _with_header(rows: list[Row]) -> tuple[list[Row], str]:
    """The classic sets have none, so they get one, and a note on how they are read.

    A row is a label, a bag and features; or, as at UCI, a bag, a name, features and a label.
    """
    is_numbered = bool(rows) and list(rows[0].cells) == list(map(str, range(rows[0].width)))  # by pandas
    body = rows[is_numbered:]
    start = next((at for at, row in enumerate(body[:20]) if len(row.cells) > 2), 0)
    if not (body := body[start:]) or len(first := body[0].cells) < 3:
        return rows, ""
    features = [f"feature {at}" for at in range(1, len(first) - 1)]
    is_labelled_last = labels.flag(first[-1]) is not None and not is_bag_name(first[0])
    if labels.flag(first[0]) is not None and all(map(is_number, first[:2])):
        names, layout = [_CLASS, "bag", *features], "its label, its bag's id and {} features"
    elif not any(map(is_number, first[:2])) and all(map(is_number, first[2:])) and is_labelled_last:
        names, layout = (
            ["bag", "instance", *features[:-1], _CLASS],
            "its bag's id, its name, {} features and its label",
        )
    else:
        return rows, ""
    bags = [row.cells[names.index("bag")] for row in body if len(row.cells) > 2]
    if len(set(bags)) == len(bags) or any(re.search(r"[.,]\d*[1-9]\d*$", bag) for bag in bags):
        return rows, ""  # not ids, but a feature
    note = "no header, so each row is read as " + layout.format(len(set(names) & set(features)))
    return [Row(0, names, len(names)), *body], note


def _body(rows: Sequence[Row]) -> tuple[Row, list[Row], list[Skipped]]:
    """The header, the rows of instances, and the notes among them."""
    start = header_at(rows)
    header, body, notes = rows[start], [], []
    for row in rows[start + 1 :]:
        if row.n_filled == 1 and (row.cells[-1].startswith(("#", "```")) or row.cells[-1].count(" ") > 1):
            notes.append(Skipped(f"line {row.line}", "it is a note, not an instance"))
        elif row is rows[-1] and TOTAL.fullmatch(row.cells[0]) and rows[-2].cells[0] != row.cells[0]:
            notes.append(Skipped(f"line {row.line}", "it is a total, not an instance"))
        elif not is_repeat(row, header.cells):
            body.append(row)
    if not body:
        raise InputError("It has a header and no rows.")
    return header, body, notes


def _bag_column(columns: Sequence[Column], header: Row) -> Column:
    for column in columns:
        if is_bag_name(column.name):
            return column
    if any(is_number(cell) and not cell.isdigit() for cell in header.cells) or is_number(columns[0].name):
        raise InputError(f"Line {header.line} holds numbers where a header should name the columns.")
    usual = [column for column in columns if _OTHER_BAG.fullmatch(plain(column.name))]
    first = [] if _is_numeric(columns[0]) and not plain(columns[0].name).endswith("id") else [columns[0]]
    repeating = [column for column in usual + first if len(set(column.cells)) < len(column.cells)]
    for column in repeating + usual:
        if not labels.has_label_name(column):
            return column
    raise InputError(
        f"No column plainly holds the bag's id, among {listed(columns)}. Call that column 'bag'."
    )


def _is_numeric(column: Column) -> bool:
    """A word among numbers must be reported and not cost the column, so a fifth of its cells are enough."""
    sample = list(islice(filter(None, column.cells), _SAMPLE))
    return 5 * sum(is_number(cell) or cell.casefold() in _NOT_FINITE for cell in sample) > len(sample)


def _check_rows(rows: Sequence[Row], header: Row, key: Column) -> None:
    for row, bag in zip(rows, key.cells, strict=True):
        if not bag:
            raise InputError(f"Line {row.line} has no bag id under {key.name!r}.")
        is_short = row.width < len(header.cells)
        # Filling a short row with blanks would let a label slide into the place of a lost feature.
        if is_short or len(row.cells) > len(header.cells):
            raise InputError(
                f"Bag {bag!r} has {row.width if is_short else len(row.cells)} values on line {row.line}, "
                f"but the header names {len(header.cells)}."
            )


def _label_columns(columns: Sequence[Column], bags: Sequence[str]) -> list[Column]:
    """A column of 0 and 1 is a label if it is the same throughout each bag, and else a feature."""
    conflicts = {
        column: labels.first_conflict(column, bags)
        for column in columns
        if any(column.cells) and labels.holds_flags(column)
    }
    steady = {column for column, bag in conflicts.items() if bag is None}
    live = [at for at, c in enumerate(columns) if c in steady and any(map(labels.flag, set(c.cells)))]
    # A column of zeros is a label that no bag has, or a dead feature. Its place tells which.
    span = range(0)
    if live:
        varied = [at for at, column in enumerate(columns) if column not in steady and _is_numeric(column)]
        first = 0 if varied and live[-1] < varied[0] else live[0]
        span = range(first, len(columns) if varied and varied[-1] < live[0] else live[-1] + 1)
    flags = [column for at, column in enumerate(columns) if at in span and column in steady]
    # One slip must not turn a label into a feature, which would hand the learner its answer.
    suspects = [column for pair in pairwise(columns) if set(pair) & set(flags) for column in pair]
    if not flags and not any(map(labels.has_label_name, columns)):
        suspects = list(columns[-1:])
    for column in suspects:
        if (bag := conflicts.get(column)) is not None:
            raise InputError(
                f"Bag {bag!r} has rows that disagree about {column.name!r}. Mend them if it is a label. "
                f"If it is a feature: {labels.HOW_TO_NAME}"
            )
    if not flags:
        flags = [column for column in conflicts if labels.has_label_name(column)]
    return labels.names_or_flags(columns, flags)


def _why_no_features(key: Column, columns: Sequence[Column]) -> str:
    if is_picture_name(key.cells[0]):
        return "It is a label table. Give the folder or the zip file that holds it with its pictures."
    return f"No column holds features, which must be numbers, among {listed(columns)}."


def _instances(
    features: Sequence[Column], bags: Sequence[str], rows: Sequence[Row], delimiter: str
) -> Floats:
    mark = decimal_mark(chain.from_iterable(column.cells for column in features), delimiter)
    values = np.column_stack([numbers(column.cells, mark) for column in tracked("Reading numbers", features)])
    for row, at in np.argwhere(~np.isfinite(values))[:1]:
        bag, column, line = f"Bag {bags[row]!r}", features[at], rows[row].line
        cell = column.cells[row]
        if not any(feature.cells[row] for feature in features):
            fault = "is empty" if bags.count(bags[row]) == 1 else "has an empty instance"
            raise InputError(f"{bag} {fault}: line {line} has no features.")
        if not cell:
            raise InputError(f"{bag} has no value for {column.name!r} on line {line}.")
        wanted = f"a number with the file's decimal mark, {mark!r}" if is_number(cell) else "a finite number"
        raise InputError(f"{bag} has {cell[:40]!r} for {column.name!r} on line {line}, not {wanted}.")
    return values
