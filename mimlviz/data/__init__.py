"""Reading corpora."""

import os
from pathlib import Path

from mimlviz.bagset import BagSet
from mimlviz.data.catalogue import PUBLIC_SETS, checked_folder
from mimlviz.data.digits import read_digits
from mimlviz.data.jsonl import read_jsonl
from mimlviz.data.sample import read_sample
from mimlviz.data.scene import BAGS_FILE, read_scene
from mimlviz.errors import InputError
from mimlviz.records import Corpus


def load(
    data: str | os.PathLike[str],
    *,
    text: str | None = None,
    title: str | None = None,
    tags: str | None = None,
) -> Corpus | BagSet:
    """Read a JSON Lines file, plain or gzip, or the embedded "sample" or "digits".

    An existing path beats those names. "digits" gives a BagSet, and all else a Corpus.
    `text`, `title` and `tags` name the fields to use, where the usual names do not find them.

    >>> load("sample").note
    'model-written and model-labelled'
    """
    if not isinstance(data, str | os.PathLike):
        raise InputError(f'Give the path of a JSON Lines file or "sample", not a {type(data).__name__}.')
    if data == "sample" and not Path(data).exists():
        return read_sample()
    if data == "digits" and not Path(data).exists():
        return read_digits()
    if not str(data) or "\0" in str(data):
        raise InputError(f"{data!r} is not a path.")
    path = Path(os.path.expanduser(data))  # noqa: PTH111 - Path's own raises on a name such as ~$pages.jsonl
    if data in PUBLIC_SETS and not path.exists():
        path = checked_folder(str(data))
    if (path / BAGS_FILE).is_file():
        return read_scene(path)
    return read_jsonl(path, {"text": text, "title": title, "tags": tags})
