"""Reading pages and bags."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mimlviz.core.bagset import BagSet
from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus
from mimlviz.data.formats import read_path
from mimlviz.data.pages.frames import is_frame, read_frame
from mimlviz.data.sets.catalogue import PUBLIC_SETS, checked_folder
from mimlviz.data.sets.digits import read_digits
from mimlviz.data.sets.sample import read_sample
from mimlviz.data.sets.scene import read_scene

MAX_INSTANCES = 20_000  # in one bag


def source_of(data: str | os.PathLike[str]) -> str:
    """What `load` needs to find the same data from any working folder."""
    return str(Path(data).resolve() if Path(data).exists() else data)


def load(
    data: str | os.PathLike[str] | Any,
    *,
    text: str | None = None,
    title: str | None = None,
    tags: str | Sequence[str] | None = None,
) -> Corpus | BagSet:
    """Read a file, a folder, a pandas DataFrame, "sample", "digits", or a set that `mimlviz fetch` has got.

    Texts give a Corpus: CSV, TSV, xlsx, JSON, JSON Lines, a WordPress or bookmark export, or Markdown, text
    or HTML files, alone or in a folder or zip file. A MATLAB file, relational ARFF, a CSV of one instance a
    row, or pictures with a label table give a BagSet. The format is told from the content. An existing path
    beats a name, and nothing is ever downloaded.

    `text`, `title` and `tags` name the fields to use, where the usual names do not find them. For a table,
    `tags` may name several columns, as a list or with commas between them.

    >>> load("sample").note
    'model-written and model-labelled'
    """
    named = {"text": text, "title": title, "tags": tags}
    if is_frame(data):
        return read_frame(data, named)
    if not isinstance(data, str | os.PathLike):
        raise InputError(
            f'Give the path of a file or a folder, a DataFrame or "sample", not a {type(data).__name__}.'
        )
    if data == "sample" and not Path(data).exists():
        return read_sample()
    if data == "digits" and not Path(data).exists():
        return read_digits()
    if isinstance(data, str) and data in PUBLIC_SETS and not Path(data).exists():
        place = checked_folder(data)
        if data == "scene":
            return read_scene(place)
        return replace(read_path(place / PUBLIC_SETS[data].sources[0].file, named), name=data)
    if not str(data) or "\0" in str(data):
        raise InputError(f"{data!r} is not a path.")
    path = Path(os.path.expanduser(data))  # noqa: PTH111 - Path's own raises on a name such as ~$pages.jsonl
    try:
        found = read_path(path, named)
    except MemoryError:
        raise InputError(f"There is not enough memory to read {path}. Use a part of it.") from None
    if isinstance(found, BagSet):
        for name, bag in zip(found.ids, found.bags, strict=True):
            if bag.shape[0] > MAX_INSTANCES:
                raise InputError(f"{path}: bag {name} has more than {MAX_INSTANCES:,} instances, the limit.")
    return found
