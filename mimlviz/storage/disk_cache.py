"""Costly stages in the user's cache folder, shared by every process. Any of its files is safe to delete."""

import hashlib
import mmap
import os
from collections.abc import Callable, Hashable, Sequence
from contextlib import ExitStack, suppress
from functools import cache, cached_property
from importlib.metadata import version
from numbers import Number
from pathlib import Path
from typing import Any

from mimlviz.core.cache import Key
from mimlviz.core.examples import BagPage
from mimlviz.core.records import Page
from mimlviz.storage.folders import cache_folder
from mimlviz.storage.packing import pack, unpack
from mimlviz.storage.writing import locked, replacing

MAX_BYTES = 2 * 2**30
_MAPPED_FROM = 4 * 2**20  # bytes; each mapping keeps a file open, so small files are read instead
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "sentencex", "pystemmer", "stop-words")


@cache
def _code_version() -> bytes:
    digest = hashlib.sha256(repr([version(name) for name in _LIBRARIES]).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


class DiskCache:
    """Stages of one list of pages. Where the folder cannot be written, they are just computed."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._pages = pages
        _code_version()  # now, while the files are still those that were imported

    def get(self, key: Key, compute: Callable[[], Any]) -> Any:
        """Processes that want one result wait for the first of them."""
        if not _is_plain(key):  # a user's own part may be anything tomorrow
            return compute()
        name = hashlib.sha256(_code_version() + self._content + repr(key).encode()).hexdigest()
        path = cache_folder("stages") / name
        with suppress(OSError, ValueError):
            return _read(path)
        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):  # without a lock, work is merely done twice
                held.enter_context(locked(path.with_suffix(".lock"), "Waiting for another viewer's fit"))
            with suppress(OSError, ValueError):
                return _read(path)
            value = compute()
            with suppress(OSError, ValueError):
                with replacing(path) as draft, draft.open("wb") as file:
                    file.writelines(pack(value))
                _prune(path.parent)
                return _read(path)  # the copy that other processes will share
            return value

    @cached_property
    def _content(self) -> bytes:
        digest = hashlib.sha256()
        for page in self._pages:
            digest.update(repr((len(page.text), page.title, page.tags, page.section_starts)).encode())
            for block in pack(page.bag) if isinstance(page, BagPage) else [page.text.encode()]:
                digest.update(block)
        return digest.digest()


def _is_plain(key: Hashable) -> bool:
    return (
        all(map(_is_plain, key)) if isinstance(key, tuple) else isinstance(key, str | bytes | Number | None)
    )


def _read(path: Path) -> Any:
    with path.open("rb") as file:
        large = path.stat().st_size >= _MAPPED_FROM
        value = unpack(
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) if large else bytearray(file.read())
        )
    with suppress(OSError):
        os.utime(path)  # marks it as used
    return value


def _prune(folder: Path) -> None:
    """Drop the least recently used files beyond the bound, and with them what killed processes left."""
    files = []
    for path in folder.iterdir():
        with suppress(OSError):
            files.append((path.stat(), path))
    total = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES:
            with suppress(OSError):  # Windows keeps a file that is in use
                path.unlink()
