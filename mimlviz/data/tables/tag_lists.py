"""A list of the tags that a site means to use, each perhaps with a description."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from mimlviz.core.errors import InputError
from mimlviz.core.records import Page
from mimlviz.data.files.reading import Contents, naming, read_contents
from mimlviz.data.pages.fields import USUAL_NAMES, plain, split_tags, string
from mimlviz.data.pages.jsonl import json_value
from mimlviz.data.tables.delimited import delimiter_of, header_at, text_rows

Entries: TypeAlias = Iterator[tuple[object, object]]  # tags, as split_tags takes them, and a description

MAX_NAME = 100  # characters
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
    first = {plain(cell) for cell in re.split('[,;\t|"]', contents.start().partition("\n")[0])}
    is_table = contents.is_called(".csv", ".tsv") or ("description" in first and any(map(_is_name, first)))
    read = _in_json if re.match(r'\{|\[\s*["{]', contents.start()) else _in_table if is_table else _in_lines
    tags: dict[str, tuple[str, str]] = {}
    for given, description in read(contents):
        for name in Page("", tags=[tag for tag in split_tags(given) if not tag.startswith("```")]).tags:
            if len(name) > MAX_NAME:
                raise InputError(f'{name[:40]!r}... is too long for a tag. Write "name: description".')
            spelling, earlier = tags.get(name.casefold(), (name, ""))
            tags[name.casefold()] = spelling, " ".join(f"{earlier} {string(description or '')}".split())
    return dict(tags.values())


def _is_name(cell: str) -> bool:
    return plain(cell) in ("name", *USUAL_NAMES["tags"])


def _in_lines(contents: Contents) -> Entries:
    """A line with no description may list several tags."""
    for line in map(str.strip, contents.text_lines()):
        if not re.match(r"#+ |---|tags:$", line) and (found := _LINE.fullmatch(line)):
            yield [found[1]] if found[2] else found[1], found[2]


def _in_json(contents: Contents) -> Entries:
    value: Any = json_value(contents.text, contents.text.index(contents.start()[0]))[0]
    if isinstance(value, dict) and isinstance(value.get("tags"), list | dict):
        value = value["tags"]
    pairs = value.items() if isinstance(value, dict) else ((t, isinstance(t, dict) and t) for t in value)
    for tag, about in pairs:
        yield [tag], about.get("description") if isinstance(about, dict) else about


def _in_table(contents: Contents) -> Entries:
    """With no header, the first column has the names and the second the descriptions."""
    table = list(text_rows(contents, delimiter_of(contents, _is_name)))
    rows, at, name, about = [row.cells for row in table], header_at(table, _is_name), 0, 1
    if rows and any(map(_is_name, rows[at])):
        header, *rows = rows[at:]
        name = next(column for column, cell in enumerate(header) if _is_name(cell))
        about = next(
            (c for c, cell in enumerate(header) if re.match("desc|defin|about", plain(cell))), name + 1
        )
    return ((cells[name : name + 1], "".join(cells[about : about + 1])) for cells in rows)
