"""The one way to write a file, whole or not at all, and the one way to lock one."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mimlviz.core.errors import InputError
from mimlviz.core.progress import report


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft beside the file that `path` leads to, which takes its place and mode if all goes well."""
    with _draft(path) as (target, draft):
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # or a power cut might leave the new name on an empty file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def check_writable(path: Path) -> None:
    """Refuse a bad path before any long work."""
    with _draft(path) as (target, _):
        remove_drafts(target.parent)


@contextmanager
def _draft(path: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{target.name[:60]}.{os.getpid()}.part"
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'not a file'}.")
        # A private file's draft is never open to others.
        draft.touch(target.stat().st_mode | 0o600 if target.exists() else 0o666)
        yield target, draft
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(folder: Path) -> None:
    """Those that killed processes have left."""
    from psutil import pid_exists

    for draft in folder.glob(".*.part"):
        if (named := re.fullmatch(r"\..+\.([0-9]{1,9})\.part", draft.name)) and not pid_exists(int(named[1])):
            with suppress(OSError):
                draft.unlink()


def is_read_only(path: Path) -> bool:
    """Also for root, whom the system lets write anything."""
    return not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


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
