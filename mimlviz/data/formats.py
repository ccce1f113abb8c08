"""Telling a file's format from its content, whatever it is called."""

import os
import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from mimlviz.bagset import BagSet
from mimlviz.data.arff import is_arff, read_arff
from mimlviz.data.files import Contents, naming, read_contents
from mimlviz.data.instances import read_instances
from mimlviz.data.jsonl import read_jsonl
from mimlviz.data.matlab import is_matlab, read_matlab
from mimlviz.data.pictures import read_pictures
from mimlviz.data.scene import BAGS_FILE, read_scene
from mimlviz.data.tables import delimiter_of
from mimlviz.errors import InputError
from mimlviz.records import Corpus

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ONE_PICTURE = "is one picture. Give a folder or a zip file of pictures with a label table"
_NOT_READ = {
    b"\xff\xd8\xff": _ONE_PICTURE,
    b"\x89PNG": _ONE_PICTURE,
    b"\xd0\xcf\x11\xe0": "is a workbook or an office document. Save its table as CSV",
    b"# Created by Octave": "is in Octave's own format. Save it again with -v7",
}


def read_path(path: Path, named: Mapping[str, Any]) -> Corpus | BagSet:
    """`named` holds the user's choices of text, title and tags."""
    tags = named["tags"]
    if os.path.isfile(path / BAGS_FILE):  # noqa: PTH113 - Path's own raises on a folder that is barred
        return read_scene(path)
    if os.path.isdir(path) or _start(path).startswith(_ZIP):  # noqa: PTH112
        return read_pictures(path, tags)
    contents = read_contents(path)
    for start, fault in _NOT_READ.items():
        if contents.data.startswith(start):
            raise InputError(f"{path} {fault}.")
    if is_matlab(contents.data):
        return read_matlab(path, contents.data)
    if is_arff(contents):
        return read_arff(path, contents, tags)
    if _may_be_table(contents):
        with naming(path):
            delimiter = delimiter_of(contents)
        if delimiter:
            return read_instances(path, contents, delimiter, tags)
    return read_jsonl(path, contents, named)


def _start(path: Path) -> bytes:
    """A pipe can be read only once, so it is left alone; and `read_contents` explains any failure."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(4)
    except OSError:
        return b""


def _may_be_table(contents: Contents) -> bool:
    lines = [line.strip(b" \t\n,\0") for line in islice(contents.lines(), 100)]
    first = next(filter(None, lines), b"")
    if re.match(rb'[{<]|\[\s*([{"]|$)', first) or any(re.match(rb'\{\s*"', line) for line in lines):
        return False
    return bool(first) and b"\0" not in first
