"""The files of a folder or a zip file, read one at a time and never unpacked to disk."""

import io
import lzma
import os
import threading
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, overload

from PIL.Image import Image

from mimlviz.bags.sbn import open_picture
from mimlviz.errors import InputError

MAX_FILES = 100_000
MAX_FILE_BYTES = 64 * 2**20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, NotImplementedError)
_zip_lock = threading.Lock()


@dataclass(frozen=True)
class Album:
    """A folder or a zip file. Its files are named by their paths inside it, with forward slashes."""

    path: Path

    def names(self) -> list[str]:
        """Its files, but for hidden ones and those that macOS adds to a zip file."""
        names: list[str] = []
        try:
            for name in self._walk() if self.path.is_dir() else _zip(self.path).namelist():
                if len(names) == MAX_FILES:
                    raise InputError(f"{self.path} holds more than {MAX_FILES:,} files, the limit.")
                if not name.endswith("/") and not any(map(_is_hidden, name.split("/"))):
                    names.append(name)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror or error}.") from error
        except _DAMAGE as error:
            raise InputError(f"{self.path} is a damaged zip file. Copy or pack it again.") from error
        return sorted(set(names))

    def _walk(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self.path):
            folders[:] = [name for name in folders if not _is_hidden(name)]
            paths = (Path(parent, name) for name in files)
            yield from (path.relative_to(self.path).as_posix() for path in paths if path.is_file())

    def read(self, name: str) -> bytes:
        """A file's bytes. An error gives the reason alone, for the caller to put beside the name."""
        try:
            if self.path.is_dir():
                with (self.path / name).open("rb") as file:
                    data = file.read(MAX_FILE_BYTES + 1)
            else:
                with _zip_lock, _zip(self.path).open(name) as member:
                    data = member.read(MAX_FILE_BYTES + 1)
        except (KeyError, FileNotFoundError) as error:
            raise InputError("there is no such file") from error
        except OSError as error:
            raise InputError(f"it cannot be read ({error.strerror or error})") from error
        except _DAMAGE as error:
            raise InputError(f"it cannot be unpacked ({error})") from error
        except RuntimeError as error:
            raise InputError("it is locked with a password") from error
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"it holds more than {MAX_FILE_BYTES // 2**20} MiB, the limit")
        return data


@dataclass(frozen=True)
class Pictures(Sequence[Image]):
    """Some of an album's pictures, each read when it is asked for."""

    album: Album
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, at: int) -> Image: ...
    @overload
    def __getitem__(self, at: slice) -> "Pictures": ...
    def __getitem__(self, at: int | slice) -> "Image | Pictures":
        if isinstance(at, slice):
            return Pictures(self.album, self.names[at])
        try:
            return open_picture(self.album.read(self.names[at]))
        except InputError as error:
            raise InputError(f"Cannot show {self.names[at]} of {self.album.path}: {error}") from error

    def __repr__(self) -> str:
        return f"<{len(self):,} pictures in {self.album.path}>"


def _is_hidden(part: str) -> bool:
    return (part.startswith(".") and part not in (".", "..")) or part == "__MACOSX"


def _zip(path: Path) -> zipfile.ZipFile:
    status = path.stat()
    return _indexed(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4)
def _indexed(path: Path, size: int, changed: int) -> zipfile.ZipFile:
    """Reading a zip file's index takes longer than reading a picture, so it is kept till the file changes."""
    return zipfile.ZipFile(_Reopening(path, size))


class _Reopening(io.RawIOBase):
    """A file that is open only during a read, since Windows cannot move or replace an open one."""

    def __init__(self, path: Path, size: int) -> None:
        self._path, self._size, self._at = path, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def read(self, size: int = -1, /) -> Any:
        with self._path.open("rb") as file:
            file.seek(self._at)
            data = file.read(min(size, self._size))
        self._at += len(data)
        return data
