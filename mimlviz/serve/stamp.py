"""Telling whether the files that a waiting kernel has read are still the same."""

import os
from collections.abc import Hashable, Iterator
from contextlib import suppress
from pathlib import Path

from mimlviz.data.sets.catalogue import PUBLIC_SETS, folder, is_fetched
from mimlviz.review.locations import review_folder


def stamp(notebook: Path, data: str | None) -> Hashable:
    """It changes with the notebook, the served data, the saved reviews and the list of fetched sets."""
    files = [notebook, *review_folder().glob("*.json")]
    if data in PUBLIC_SETS:
        files += _under(folder(data))
    elif data and (path := Path(data)).is_absolute():
        files += [path, *_under(path)]
        if path.is_dir() or path.suffix.lower() == ".zip":  # pictures may have their labels beside them
            files += path.parent.glob("*.[cCtT][sS][vV]")
        elif path.suffix.lower() == ".arff":
            files += path.parent.glob("*.xml")
    return hash(frozenset(map(_state, files))), tuple(map(is_fetched, PUBLIC_SETS))


def _under(top: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names)


def _state(path: Path) -> Hashable:
    with suppress(OSError):
        status = path.stat()
        return path, status.st_size, status.st_mtime_ns
    return path
