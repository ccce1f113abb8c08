"""Reading pages and bags."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mimlviz.bagset import BagSet
from mimlviz.data.catalogue import PUBLIC_SETS, checked_folder
from mimlviz.data.digits import read_digits
from mimlviz.data.formats import read_path
from mimlviz.data.sample import read_sample
from mimlviz.data.scene import read_scene
from mimlviz.errors import InputError
from mimlviz.records import Corpus


def load(
    data: str | os.PathLike[str],
    *,
    text: str | None = None,
    title: str | None = None,
    tags: str | Sequence[str] | None = None,
) -> Corpus | BagSet:
    """Read a file or a folder, the embedded "sample" or "digits", or a set that `mimlviz fetch` has got.

    JSON Lines and "sample" give a Corpus. All else gives a BagSet: a MATLAB file, relational ARFF, a CSV of
    one instance a row, or a folder or zip file of pictures with a label table. The format is told from the
    content. An existing path beats a name, and nothing is ever downloaded.

    `text`, `title` and `tags` name the fields to use, where the usual names do not find them. For bags,
    `tags` names the label columns, as a list or with commas between them.

    >>> load("sample").note
    'model-written and model-labelled'
    """
    if not isinstance(data, str | os.PathLike):
        raise InputError(f'Give the path of a file or a folder, or "sample", not a {type(data).__name__}.')
    if data == "sample" and not Path(data).exists():
        return read_sample()
    if data == "digits" and not Path(data).exists():
        return read_digits()
    named = {"text": text, "title": title, "tags": tags}
    if isinstance(data, str) and data in PUBLIC_SETS and not Path(data).exists():
        place = checked_folder(data)
        if data == "scene":
            return read_scene(place)
        return replace(read_path(place / PUBLIC_SETS[data].sources[0].file, named), name=data)
    if not str(data) or "\0" in str(data):
        raise InputError(f"{data!r} is not a path.")
    path = Path(os.path.expanduser(data))  # noqa: PTH111 - Path's own raises on a name such as ~$pages.jsonl
    return read_path(path, named)
