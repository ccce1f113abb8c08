"""The one way to write a file, whole or not at all, and the one way to lock one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mimlviz.core.errors import InputError
from mimlviz.core.progress import report


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place if the block ends well.

    The draft is made first, so that a bad path is refused before any long work.
    """
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.touch()
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut might leave the new name on an empty file
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def locked(path: Path, waiting: str) -> Iterator[None]:
    """Wait for other processes and threads, reporting `waiting`. The system frees a dead process's lock."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2, poll_interval=0.01)
        except Timeout:
            report(waiting)
    try:
        yield
    finally:
        lock.release()
