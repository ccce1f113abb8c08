"""The table of ids and accepted tags that `suggest -o` and the view write, and `apply` reads."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mimlviz.data.files import naming, read_contents
from mimlviz.errors import InputError
from mimlviz.records import Corpus, Page

_COLUMNS = ("id", "title", "url", "tags")
# What a spreadsheet would run. A cell that only looks guarded is guarded too, so that reading undoes it.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class TagRow:
    """A page, and all the tags that it should have.

    `key` is the front matter key that its tags were read from. `notes` are columns for people to read.
    """

    id: str
    tags: Sequence[str]
    fingerprint: str = ""
    title: str = ""
    url: str = ""
    key: str = ""
    notes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, page: Page, accepted: Iterable[str] = (), *, key: str = "", **notes: str) -> "TagRow":
        """For a page as it was read: its own tags, and then the accepted ones."""
        tags = Page("", tags=[*page.tags, *accepted]).tags
        return cls(page.id, tags, fingerprint(page), page.title, page.url or "", key, notes)


def fingerprint(page: Page) -> str:
    """That of its Markdown file, if it has one, and otherwise of its text."""
    return page._fingerprint or "text:" + hashlib.sha256(page.text.encode()).hexdigest()


def file_fingerprint(raw: bytes) -> str:
    return "file:" + hashlib.sha256(raw).hexdigest()


def key_of(corpus: Corpus) -> str:
    """Where a Markdown corpus keeps its tags, as `with_tags` takes it."""
    return corpus.fields.get("tags", "tags") if corpus.format == "markdown" else ""


def as_csv(rows: Sequence[TagRow]) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    records, out = [_record(row) | {"tags": _joined(row.tags)} for row in rows], io.StringIO()
    writer = csv.DictWriter(out, list(records[0] if records else _record(TagRow("", ()))))
    writer.writeheader()
    writer.writerows({name: _guarded(cell) for name, cell in record.items()} for record in records)
    return out.getvalue().encode("utf-8-sig")


def as_jsonl(rows: Sequence[TagRow]) -> bytes:
    return "".join(json.dumps(_record(row), ensure_ascii=False) + "\n" for row in rows).encode()


def _record(row: TagRow) -> dict[str, Any]:
    own = {name: getattr(row, name) for name in _COLUMNS}
    return {**own, **row.notes, "key": row.key, "fingerprint": row.fingerprint}


def _guarded(cell: str) -> str:
    return "'" + cell if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _joined(tags: Sequence[str]) -> str:
    plain = not any(re.search(r"[,;|]|^\[", tag) for tag in tags)
    return ", ".join(tags) if plain else json.dumps(list(tags), ensure_ascii=False)


def read_tag_table(path: Path) -> list[TagRow]:
    """Read either form, also as a spreadsheet saves it again. Only `id` and `tags` are required."""
    contents = read_contents(path)
    with naming(path):
        lines = list(contents.text_lines())
        first = next((line for line in lines if line.strip()), "")
        records = _json_records(lines) if first.lstrip().startswith("{") else _csv_records(lines, first)
        return [_row(number, record) for number, record in records]


def _json_records(lines: Sequence[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, json.loads(line, parse_float=str, parse_int=str)
            except (ValueError, RecursionError) as error:
                raise InputError(f"Line {number} is not JSON.") from error


def _csv_records(lines: Sequence[str], header: str) -> Iterator[tuple[int, Any]]:
    reader = csv.reader(lines, delimiter=max(",;\t", key=header.count))
    try:
        rows = (row for row in reader if "".join(row).strip())
        names = [name.strip().lower() for name in next(rows, [])]
        if not {"id", "tags"} <= set(names):
            raise InputError("It needs the columns id and tags, as `mimlviz suggest -o` writes them.")
        for row in rows:
            if "".join(row[len(names) :]).strip():
                raise InputError(f"Line {reader.line_num} has more cells than the header. Quote its tags.")
            yield reader.line_num, {"tags": ""} | dict(zip(names, map(_unguarded, row), strict=False))
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} is not CSV: {error}.") from error


def _row(number: int, record: Any) -> TagRow:
    if not isinstance(record, dict) or not isinstance(record.get("id"), str) or "tags" not in record:
        raise InputError(f"Line {number} needs an id and tags.")
    with naming(f"Line {number}"):
        tags = Page("", tags=_split(record["tags"])).tags
    rest = {name: str(record.get(name) or "") for name in ("fingerprint", "title", "url", "key")}
    return TagRow(record["id"], tags, notes={}, **rest)


def _split(tags: Any) -> Any:
    """A cell that is no JSON list is left for Page to split."""
    try:
        listed = isinstance(tags, str) and tags.startswith("[")
        return json.loads(tags, parse_float=str, parse_int=str) if listed else tags
    except (ValueError, RecursionError):
        return tags
