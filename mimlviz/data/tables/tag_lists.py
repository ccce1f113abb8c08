"""A list of the tags that a site means to use, each perhaps with a description."""

import re
from collections.abc import Iterator
from pathlib import Path

from mimlviz.core.errors import InputError
from mimlviz.core.records import Page
from mimlviz.data.files.reading import Contents, naming, read_contents
from mimlviz.data.pages.fields import USUAL_NAMES, Record, plain, split_tags, string
from mimlviz.data.pages.jsonl import json_value
from mimlviz.data.tables.delimited import delimiter_of, header_at, text_rows

MAX_NAME = 100  # characters
_NAME = ("name", *USUAL_NAMES["tags"])
_LINE = re.compile(r"""(?:[-*•] +|\d+[.)] +)?["']?(.*?)["']?(?:(?::\s|:$|\t|：| [-–—=] )\s*"?(.*?)"?)?""")


def read_tag_list(path: Path) -> dict[str, str]:
    contents = read_contents(path)
    with naming(path):
        if not (tags := _tag_list(contents)):
            raise InputError('It lists no tags. Write one a line, as "name" or "name: description".')
    return tags


def parse_tag_list(text: str) -> dict[str, str]:
    """Each tag's description, or "". The text has a tag a line, or is JSON, or a table with a header.

    >>> parse_tag_list("garden: seeds, soil\\nC++, baking")
    {'garden': 'seeds, soil', 'C++': '', 'baking': ''}
    """
    return _tag_list(Contents(text.encode(errors="replace")))


def _tag_list(contents: Contents) -> dict[str, str]:
    tags: dict[str, tuple[str, str]] = {}
    for given, description in _entries(contents):
        for name in Page("", tags=split_tags(given if description == "" else [given])).tags:
            if len(name) > MAX_NAME:
                raise InputError(f'{name[:40]!r}... is too long for a tag. Write "name: description".')
            if not name.startswith("```"):
                first, earlier = tags.get(name.casefold(), (name, ""))
                tags[name.casefold()] = (
                    first,
                    " ".join([*earlier.split(), *string(description or "").split()]),
                )
    return dict(tags.values())


def _entries(contents: Contents) -> Iterator[tuple[object, object]]:
    if re.match(r'\{|\[\s*["{]', start := contents.start()):
        value, _ = json_value(contents.text, contents.text.index(start[0]))
        yield from _in_json(value)
        return
    if (rows := _table(contents)) is not None:
        yield from ((cells[0], " ".join(cells[1:2]) or None) for cells in rows if cells)
        return
    for line in map(str.strip, contents.text_lines()):
        if not re.match(r"#+ |---|tags:$", line) and (found := _LINE.fullmatch(line)):
            yield found[1], found[2] or ""


def _in_json(value: object) -> Iterator[tuple[object, object]]:
    if isinstance(value, dict) and isinstance(value.get("tags"), list | dict):
        value = value["tags"]
    if isinstance(value, dict):
        yield from ((name, _description(about) or None) for name, about in value.items())
    elif isinstance(value, list):
        yield from ((tag, _description(tag) or None if isinstance(tag, dict) else None) for tag in value)


def _description(about: object) -> object:
    return Record("", about).get(["description"]) if isinstance(about, dict) else about


def _table(contents: Contents) -> list[list[str]] | None:
    """Each row's name and description, if it is a table."""

    def is_key(cell: str) -> bool:
        return plain(cell) in _NAME

    first = re.split('[,;\t|"]+', contents.start().partition("\n")[0])
    if not (
        contents.is_called(".csv", ".tsv") or (any(map(is_key, first)) and "description" in map(plain, first))
    ):
        return None
    rows = list(text_rows(contents, delimiter_of(contents, is_key)))
    at = header_at(rows, is_key)
    if not rows or not any(map(is_key, names := rows[at].cells)):
        return [list(row.cells) for row in rows]
    key = next(column for column, name in enumerate(names) if is_key(name))
    about = next(
        (c for c, name in enumerate(names) if re.match("desc|defin|about|mean", plain(name))), key + 1
    )
    return [[*row.cells[key : key + 1], *row.cells[about : about + 1]] for row in rows[at + 1 :]]
