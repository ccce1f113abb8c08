"""Where each page's tags stand in the text of a table, of JSON or of bookmarks, and how to change them."""

import csv
import html
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus
from mimlviz.data.files.reading import Contents
from mimlviz.data.pages.bookmarks import attributes, elements
from mimlviz.data.pages.fields import plain
from mimlviz.data.pages.jsonl import json_value
from mimlviz.data.tables.delimited import delimiter_of, first_rows, header_at
from mimlviz.data.tables.tag_tables import guarded

Edit = tuple[int, int, str]  # put this in place of text[start:stop]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


@dataclass(frozen=True)
class Slot:
    """A page's record: its fields by their plain names, and the edit that gives its tags another value."""

    fields: Mapping[str, Any]
    put: Callable[[Any], Edit]


def link_slots(text: str, corpus: Corpus, key: str) -> Iterator[Slot]:
    """A note may hold links too, so each page's is found by its address."""

    def put(link: re.Match[str], value: str) -> Edit:
        name = key.upper() if link[1].isupper() else key
        end = link.start(2) + len(link[2].rstrip("/ "))
        start, stop = next((span for n, _, span in attributes(link) if n == key), (end, end))
        return start, stop, " " * (start == stop) + f'{name}="{html.escape(value)}"'

    links = (element for element in elements(text) if element[1].lower() in ("a", "post"))
    for page in corpus.pages:
        for link in links:
            if (fields := {plain(n): v for n, v, _ in attributes(link)}).get("href", "").strip() == page.url:
                yield Slot(fields, partial(put, link))
                break


def row_slots(text: str, corpus: Corpus, key: str) -> Iterator[Slot]:
    """The header's comes last, for a table that has no column of tags yet."""
    contents, lines = Contents(text.encode()), list(_LINE.finditer(text))
    rows = first_rows(contents, delimiter := delimiter_of(contents, lambda cell: plain(cell) == key))
    header = rows[
        header_at([r for r in rows if r.line < corpus.pages[0].place], lambda cell: plain(cell) == key)
    ]
    names = [*map(plain, header.cells), *[""] * (header.width - len(header.cells)), key]

    def put(cells: Sequence[str], start: int, stop: int, value: str) -> Edit:
        out, at = io.StringIO(), names.index(key)
        new = [
            *[*cells, *[""] * at][:at],
            value if any(cells[at : at + 1]) else guarded(value),
            *cells[at + 1 :],
        ]
        is_quoted = text[start] == text[stop - 1] == '"'
        csv.writer(
            out, "unix" if is_quoted else "excel", delimiter=delimiter, lineterminator="\r\n"
        ).writerow(new)
        return start, stop, out.getvalue().removesuffix("\r\n")

    for line in [*(page.place for page in corpus.pages), header.line]:
        below = (lines[at][0] for at in range(line - 1, len(lines)))
        cells = next(reader := csv.reader(below, delimiter=delimiter, skipinitialspace=True))
        last = lines[line + reader.line_num - 2]
        span = lines[line - 1].start(), last.start() + len(last[0].rstrip("\r\n"))
        spaced = next(csv.reader(io.StringIO(text[slice(*span)], newline=""), delimiter=delimiter))
        if [*map(str.lstrip, spaced)] == [*map(str.lstrip, cells)]:  # no quote stands after a space
            cells = spaced
        yield Slot(dict(zip(names, cells, strict=False)), partial(put, cells, *span))


def object_slots(text: str, corpus: Corpus, key: str) -> Iterator[Slot]:
    """For an object a line, or a list of objects, which may be inside another object."""

    def put(members: Sequence[tuple[Any, int, int]], value: object) -> Edit:
        written, end = json.dumps(value, ensure_ascii=text.isascii(), default=str), members[-1][2]
        for (name, _, _), (_, start, stop) in zip(members[::2], members[1::2], strict=False):
            if plain(name) == key:
                return start, stop, written
        return end, end, f', "{key}": {written}'

    lines = list(_LINE.finditer(text))
    starts, first = [line.start() for line in lines], corpus.pages[0].place
    if len(lines) < corpus.pages[-1].place or not re.fullmatch(r"\s*\{.*\}\s*", lines[first - 1][0]):
        items = _inside(text, 0)
        if lists := [(len(v), at) for v, at, _ in items if isinstance(v, list) and text.lstrip()[0] == "{"]:
            items = _inside(text, max(lists)[1])
        starts = [start for _, start, _ in items]
    for page in corpus.pages:
        if text[_skip(text, start := starts[page.place - 1])] != "{":
            raise InputError("The pages are not objects in a list.")
        members = _inside(text, start)
        fields = {plain(name[0]): value[0] for name, value in zip(members[::2], members[1::2], strict=False)}
        yield Slot(fields, partial(put, members))


def _inside(text: str, at: int) -> list[tuple[Any, int, int]]:
    """The items of the JSON list that starts here, or an object's keys and values in turn, with spans."""
    found, at = [], _skip(text, _skip(text, at) + 1)
    while at < len(text) and text[at] not in "]}":
        value, end = json_value(text, at)
        found.append((value, at, end))
        at = _skip(text, end)
    return found


def _skip(text: str, at: int) -> int:
    return found.end() if (found := _BETWEEN.match(text, at)) else at
