"""Delimited text as people and spreadsheets save it: its rows, its header and its columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median_low

from mimlviz.core.errors import InputError
from mimlviz.core.progress import report
from mimlviz.data.files.reading import Contents
from mimlviz.data.pages.fields import MAX_CHARACTERS, plain

MAX_CELLS = 10_000_000
# The comma comes last and so loses ties: it also occurs inside numbers.
DELIMITERS = "\t;|,"
_SAMPLE = 200  # lines
_OPENING = 400_000  # characters
_FORMULA = re.compile(r'="(.*)"')  # how exports keep a spreadsheet from dropping leading zeros


@dataclass(frozen=True)
class Row:
    """A row's cells, trimmed, up to the last that holds anything. `width` counts the blanks after it too."""

    line: int
    cells: Sequence[str]
    width: int

    @property
    def n_filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Sequence[str]


def delimiter_of(contents: Contents) -> str | None:
    """The delimiter that splits the most rows, from the header on, or None if this is no table."""
    lines = list(islice(_opening(contents), _SAMPLE))
    if lines and (declared := re.fullmatch(r'"?sep=([^"\s]|\t)"?\s*', lines[0])):
        return declared[1]

    def n_split(delimiter: str) -> int:
        rows = list(_rows(lines, delimiter, strict=False))
        table = rows[header_at(rows) :]
        is_prose = len(table) == 1 and any(cell.count(" ") > 5 for cell in table[0].cells)
        return 0 if is_prose else sum(len(row.cells) > 1 for row in table)

    best = max(DELIMITERS, key=n_split)
    return best if n_split(best) else None


def _opening(contents: Contents) -> Iterator[str]:
    """The first lines, however long they are."""
    left = _OPENING
    for line in contents.text_lines():
        yield line[: min(left, _OPENING // 4)]
        if (left := left - len(line)) <= 0:
            return


def first_rows(contents: Contents, delimiter: str) -> list[Row]:
    return list(islice(_rows(_opening(contents), delimiter, strict=False), _SAMPLE))


def read_rows(contents: Contents, delimiter: str) -> list[Row]:
    """The rows that hold anything."""
    _check_cells(contents, delimiter)
    return list(_rows(contents.text_lines(), delimiter, strict=True))


def text_rows(contents: Contents, delimiter: str) -> Iterator[Row]:
    """The rows of a table of prose, in which a stray quote must not swallow the rows that follow it."""
    _check_cells(contents, delimiter)
    quoted, gap = r'"(?:[^"]++|"")*+" *+', re.escape(delimiter)
    cell = rf' *+(?:{quoted}|(?:[^"{gap}\n][^{gap}\n]*+)?)'
    sound = re.compile(rf"{cell}(?:{gap}{cell})*+[\s\0\x1a]*")
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in contents.text_lines():
            taken.append(line)
            yield line

    # Many programs write tab-separated text with no quoting at all.
    n_tabs = {line.count(b"\t") for line in contents.lines() if line.strip()} if delimiter == "\t" else set()
    if len(n_tabs) == 1 and n_tabs != {0} and not all(map(sound.fullmatch, contents.text_lines())):
        yield from filter(
            None, (row_of(at, line.split("\t")) for at, line in enumerate(contents.text_lines(), 1))
        )
        return
    n_before = 0
    for row in _rows(lines(), delimiter, strict=True):
        if not sound.fullmatch("".join(taken[row.line - 1 - n_before :])):
            raise InputError(
                f"Line {row.line} has a quote that is never closed, or one inside a quoted cell. "
                'There, a quote is written twice, as "".'
            )
        n_before += len(taken)
        taken.clear()
        yield row


def _check_cells(contents: Contents, delimiter: str) -> None:
    if contents.data.count(delimiter.encode()) + contents.data.count(b"\n") > MAX_CELLS:
        raise InputError(f"It holds more than {MAX_CELLS:,} cells, the limit for a table.")


def _rows(lines: Iterable[str], delimiter: str, *, strict: bool) -> Iterator[Row]:
    # The limit is the whole process's, so it is only ever raised. A page that is too long is skipped later.
    csv.field_size_limit(max(csv.field_size_limit(), 16 * MAX_CHARACTERS))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for count, given in enumerate(reader):
            if not count % 10_000:
                report("Reading the table")
            if row := row_of(line, given):
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(
                f"Line {line} has a quote that is never closed, or a very long cell. "
                f"The limit for a page is {MAX_CHARACTERS:,} characters."
            ) from error


def row_of(line: int, given: Sequence[str]) -> Row | None:
    cells = [_cell(cell) for cell in given]
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, cells, len(given)) if cells else None


def typed(value: object) -> str:
    """A value as it was typed, though a spreadsheet or pandas holds 2020 as 2020.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _cell(text: str) -> str:
    if text.startswith("=") and (formula := _FORMULA.fullmatch(text)):
        return formula[1]
    return text.strip().strip("\0\x1a\ufeff\u200b")


def header_at(rows: Sequence[Row]) -> int:
    """Titles and notes above a table are narrower than it, so the header is the first row that is not."""
    widths = [len(row.cells) for row in rows[:_SAMPLE] if row.n_filled > 1] or [0]
    typical = median_low(widths[len(widths) // 2 :])
    return next((at for at, row in enumerate(rows) if row.n_filled > 1 and len(row.cells) >= typical), 0)


def columns_of(header: Sequence[str], rows: Sequence[Row]) -> list[Column]:
    """The columns that have a name or a value. Short rows are filled with blanks."""
    width = max([len(header), *(len(row.cells) for row in rows)])
    if width * len(rows) > 2 * MAX_CELLS:
        raise InputError(f"It holds more than {MAX_CELLS:,} cells, the limit for a table.")
    padded = ([*cells, *[""] * (width - len(cells))] for cells in (header, *(row.cells for row in rows)))
    return [
        Column(" ".join(cells[0].split()), cells[1:]) for cells in zip(*padded, strict=True) if any(cells)
    ]


def is_repeat(row: Row, header: Sequence[str]) -> bool:
    """Joined files have a header each."""
    return len(row.cells) == len(header) and all(
        plain(cell) == plain(name) for cell, name in zip(row.cells, header, strict=True)
    )


def listed(columns: Sequence[Column]) -> str:
    """The names, for a message. Labels tend to come last, so a long list loses its middle."""
    names = [repr(column.name[:40]) for column in columns]
    return ", ".join(names if len(names) <= 20 else [*names[:8], "...", *names[-12:]])
