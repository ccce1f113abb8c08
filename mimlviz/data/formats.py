"""Telling a file's format from its content, whatever it is called."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from mimlviz.core.bagset import BagSet
from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus
from mimlviz.data.bagsets.arff import is_arff, read_arff
from mimlviz.data.bagsets.instance_table import is_bag_name, read_instances
from mimlviz.data.bagsets.label_table import PictureIndex, find_table, is_label_table, is_picture_name
from mimlviz.data.bagsets.matlab import is_matlab, read_matlab
from mimlviz.data.bagsets.picture_folders import read_pictures
from mimlviz.data.files.archives import Album
from mimlviz.data.files.reading import MAX_BYTES, Contents, naming, read_contents
from mimlviz.data.pages.bookmarks import is_bookmark_html, read_bookmark_html
from mimlviz.data.pages.documents import (
    MARKDOWN,
    TEXT,
    corpus_of_documents,
    has_front_matter,
    is_html,
    read_document,
)
from mimlviz.data.pages.fields import plain
from mimlviz.data.pages.folders import choose_files, read_folder
from mimlviz.data.pages.json_documents import is_json, read_json
from mimlviz.data.pages.page_tables import holds_pages, named_header, read_table
from mimlviz.data.pages.workbooks import WORKBOOK, read_workbook
from mimlviz.data.pages.xml_exports import is_xml, read_xml
from mimlviz.data.sets.scene import BAGS_FILE, read_scene
from mimlviz.data.tables.delimited import DELIMITERS, Row, delimiter_of, first_rows, header_at, text_rows
from mimlviz.data.tables.numbers import is_number

MAX_LINES = 10_000_000
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ONE_PICTURE = "is one picture. Give a folder or a zip file of pictures with a label table"
_OFFICE = "is a workbook or an office document. Save its table as CSV or xlsx"
_NOT_READ = {
    b"\xff\xd8\xff": _ONE_PICTURE,
    b"\x89PNG": _ONE_PICTURE,
    b"\xd0\xcf\x11\xe0": _OFFICE,
    b"# Created by Octave": "is in Octave's own format. Save it again with -v7",
    b"%PDF-": "is a PDF file. Save its text as a text file",
    b"{\\rtf": "is rich text. Save it as plain text",
}


def read_path(path: Path, named: Mapping[str, Any]) -> Corpus | BagSet:
    """`named` holds the user's choices of text, title and tags."""
    if os.path.isfile(path / BAGS_FILE):  # noqa: PTH113 - Path's own raises on a folder that is barred
        return read_scene(path)
    if os.path.isdir(path) or _start(path).startswith(_ZIP):  # noqa: PTH112
        return _read_album(path, named)
    return _read_file(path, path.name, read_contents(path), named)


def _start(path: Path) -> bytes:
    """A pipe can be read only once, so it is left alone; and `read_contents` explains any failure."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(4)
    except OSError:
        return b""


def _read_album(path: Path, named: Mapping[str, Any]) -> Corpus | BagSet:
    album = Album(path.absolute())
    names, is_zip = album.names(), not path.is_dir()
    if is_zip and WORKBOOK in names:
        return read_workbook(path, album, named)
    if "[Content_Types].xml" in names or ("mimetype" in names and "content.xml" in names):
        raise InputError(f"{path} {_OFFICE}.")
    if is_zip and len(names) == 1 and not is_picture_name(names[0]):
        with naming(f"{path}, {names[0]}"):
            contents = Contents(album.read(names[0], MAX_BYTES))
        return _read_file(path, names[0], contents, named)
    pages, left_out = choose_files(names)
    pictures = [name for name in names if is_picture_name(name)]
    if pictures and (not pages or _are_labelled(album, names, pictures, named)):
        return read_pictures(path, named["tags"])
    if not pages:
        raise InputError(
            f"{path} is a {'zip file' if is_zip else 'folder'} with no pictures and no Markdown, text or "
            "HTML files. For other data, give the path of one file."
        )
    return read_folder(path, album, pages, left_out, named)


def _are_labelled(
    album: Album, names: Sequence[str], pictures: Sequence[str], named: Mapping[str, Any]
) -> bool:
    """A site has pictures too, and a set of pictures may have notes. Only a site has much Markdown."""
    if sum(_is_called(name, *MARKDOWN) for name in names) >= max(len(pictures), 3):
        return False
    with suppress(InputError):
        return bool(find_table(album, names, PictureIndex(pictures), named["tags"]))
    return any(map(is_label_table, names))


def _read_file(path: Path, name: str, contents: Contents, named: Mapping[str, Any]) -> Corpus | BagSet:
    for start, fault in _NOT_READ.items():
        if contents.data.startswith(start):
            raise InputError(f"{path} {fault}.")
    if is_matlab(contents.data):
        return read_matlab(path, contents.data)
    if max(map(contents.data.count, (b"\n", b"\r"))) > MAX_LINES:
        raise InputError(f"{path} holds more than {MAX_LINES:,} lines, the limit.")
    if is_arff(contents):
        return read_arff(path, contents, named["tags"])
    if is_xml(contents):
        return read_xml(path, contents, named)
    if is_bookmark_html(contents):
        return read_bookmark_html(path, contents, named)
    if not has_front_matter(contents) and not contents.start().startswith(b"<"):
        if is_json(contents):
            return read_json(path, contents, named)
        with naming(path):
            table = None if is_html(name, contents) else _table(name, contents, named)
            is_pages = table is not None and holds_pages(table[1], named)
        if table and is_pages:
            return read_table(
                path, text_rows(contents, table[0]), named, "tsv" if table[0] == "\t" else "csv"
            )
        if table:
            return read_instances(path, contents, table[0], named["tags"])
        if _is_called(name, ".json", ".jsonl"):  # so that it is told what is wrong, and not taken for prose
            return read_json(path, contents, named)
    with naming(path):
        document = read_document(name, contents)
    return corpus_of_documents([document], named, path)


def _is_called(name: str, *endings: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(endings)


def _table(name: str, contents: Contents, named: Mapping[str, Any]) -> tuple[str, list[Row]] | None:
    """The delimiter and the first rows, unless this is prose, which has commas too."""
    if b"\0" in contents.start().partition(b"\n")[0]:
        return None
    is_called_table = _is_called(name, ".csv", ".tsv")
    heads = {delimiter: first_rows(contents, delimiter) for delimiter in DELIMITERS}
    headers = {d: rows[at:] for d, rows in heads.items() if (at := named_header(rows, named)) is not None}
    if headers:
        delimiter = max(reversed(headers), key=lambda delimiter: headers[delimiter][0].n_filled)
        rows = headers[delimiter]
        # A line in the middle of wrapped prose may read "email, text".
        spaced = rows[0].line > 1 and _is_called(name, *TEXT) and _is_spaced(contents, delimiter)
        if is_called_table or _is_one_column(rows[0], name, named) or _is_regular(rows, name, spaced=spaced):
            return delimiter, heads[delimiter]
    if not (found := delimiter_of(contents) or "," * is_called_table):
        return None
    rows = first_rows(contents, found)
    table = rows[header_at(rows) :]
    is_table = is_called_table or _is_regular(table, name, 2, spaced=_is_spaced(contents, found))
    return (found, rows) if is_table else None


def _is_one_column(header: Row, name: str, named: Mapping[str, Any]) -> bool:
    """An essay may open with a line such as Abstract or Contents, which a column may be called too."""
    if header.n_filled > 1 or header.line > 1 or _is_called(name, *MARKDOWN):
        return False
    return (
        not _is_called(name, *TEXT) or bool(named.get("text")) or plain(header.cells[-1]) in ("text", "url")
    )


def _is_spaced(contents: Contents, delimiter: str) -> bool:
    """Whether the first lines have a space after it, as they would after punctuation."""
    opening = b"\n".join(contents.start().splitlines()[:20])
    mark = delimiter.encode()
    return delimiter in ",;" and mark + b" " in opening and not re.search(mark + rb'"?[A-Za-z]', opening)


def _is_regular(rows: Sequence[Row], name: str, least: int = 1, *, spaced: bool = False) -> bool:
    """Whether they are mostly numbers, or else mostly as wide as a header of short names."""
    cells = [cell for row in rows for cell in row.cells]
    if _is_called(name, *MARKDOWN) or not cells or rows[0].n_filled < 2:
        return False
    is_numeric = len(rows) >= least and 3 * sum(map(is_number, cells)) > len(cells)
    if is_numeric or any(map(is_bag_name, rows[0].cells)):
        return True
    if spaced:
        return False
    are_names = all(len(cell.split()) < 5 and not re.search("[。，]|[.!]$", cell) for cell in rows[0].cells)
    return (
        are_names and len(rows) >= least and 3 * sum(r.width == rows[0].width for r in rows) >= 2 * len(rows)
    )
