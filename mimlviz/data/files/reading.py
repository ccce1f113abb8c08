"""A file's lines, however it was packed and encoded."""

import codecs
import gzip
import io
import logging
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mimlviz.core.errors import InputError
from mimlviz.core.records import encodable

MAX_BYTES = 256 * 2**20
_START = 2**17
_GZIP = b"\x1f\x8b"
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # it warns of an empty file
# By byte order mark or, without one, by the zero bytes of an ASCII first character. The longest come first.
_WIDE = {
    b"\xff\xfe\0\0|[^\0]\0\0\0": "utf-32-le",
    b"\0\0\xfe\xff|\0\0\0[^\0]": "utf-32-be",
    b"\xff\xfe|[^\0]\0": "utf-16-le",
    b"\xfe\xff|\0[^\0]": "utf-16-be",
}
_STRAY = re.compile("[\udc80-\udcff]")
# Western text has an accent here and there; Cyrillic, Greek and East Asian encodings give long runs.
NOT_WESTERN = re.compile(rb"[\x80-\x9f\xa1-\xff]{6}|[\xc0-\xff]{4}")


@dataclass(frozen=True)
class Contents:
    """A file's unpacked bytes. `cut_off` says that the packing ended early, so more was meant to follow."""

    data: bytes
    cut_off: bool = False

    def lines(self) -> Iterator[bytes]:
        """Lines for `decode`. Unlike str.splitlines, this leaves U+2028 and its kin inside them."""
        data = self.data
        if wide := wide_encoding(data):
            data = data.decode(wide, "replace").encode()
        # Latin-1 maps bytes to characters one to one, so this only finds the line ends: LF, CR or CRLF.
        for line in io.TextIOWrapper(io.BytesIO(data), "latin-1"):
            yield line.encode("latin-1").removeprefix(codecs.BOM_UTF8)  # joined files have one each

    def start(self) -> bytes:
        """The first lines, from the first that is not blank: enough to tell the format by."""
        return b"".join(Contents(self.data[:_START]).lines()).lstrip(b" \t\n,\0")

    def text_lines(self) -> Iterator[str]:
        """Every line decoded, for formats in which no line can be spared."""
        if self.cut_off:
            raise InputError("The gzip file is cut off. Copy or pack it again.")
        for number, line in enumerate(self.lines(), 1):
            try:
                yield decode(line)
            except InputError as error:
                raise InputError(f"Line {number}: {error}.") from error


def decoded(raw: bytes, *, markup: bool = False, declared: str | None = None) -> tuple[str, str]:
    """The text, without a byte order mark, and its encoding. `declared` is what a server said of it.

    Bytes that are good UTF-8 are hardly ever anything else. Failing that, HTML and XML (`markup`) are in the
    encoding that they declare, and plain text is in Windows-1252.

    >>> decoded(b"cr\\xe8me")
    ('crème', 'cp1252')
    """
    from bs4 import UnicodeDammit

    found = UnicodeDammit(
        raw,
        user_encodings=list(filter(None, ["utf-8", declared, None if markup else "cp1252"])),
        is_html=markup,
        smart_quotes_to="xml" if markup else None,  # pages that declare Latin-1 mean Windows-1252
    )
    return found.unicode_markup or "", found.original_encoding or "utf-8"


def wide_encoding(data: bytes) -> str | None:
    """The kind of UTF-16 or UTF-32 that the data is in, if any."""
    return next((name for start, name in _WIDE.items() if re.match(start, data)), None)


def name_of(path: Path) -> str:
    """What the data in a file is called."""
    return encodable(Path((path.name or path.resolve().name).removesuffix(".gz")).stem)


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Put the file's name before any error in this block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_contents(path: Path) -> Contents:
    """Read a file, unpacking it if it is gzip, whatever its name."""
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder, where a file is expected.")
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            packed = file.peek(2).startswith(_GZIP)
            return _read_all(path, gzip.GzipFile(fileobj=file) if packed else file)
    except FileNotFoundError as error:
        raise InputError(f'There is no file {path}. Check the path, or try "sample".') from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}). Copy or pack it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _read_all(path: Path, stream: io.BufferedIOBase) -> Contents:
    data = io.BytesIO()
    try:
        while chunk := stream.read1(2**20):
            data.write(chunk)
            check_size(path, data.tell())
    except EOFError:
        return Contents(data.getvalue(), cut_off=True)
    return Contents(data.getvalue())


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{path} holds more than {MAX_BYTES // 2**20} MiB, the limit, packed or unpacked. "
            "Use a part of it."
        )


def decode(line: bytes) -> str:
    """UTF-8, or else Windows-1252. Each line is judged alone, since files get appended to by other tools."""
    try:
        return line.decode()
    except UnicodeDecodeError:
        text = line.decode(errors="surrogateescape")
    strays = _STRAY.findall(text)
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    try:
        if 2 * len(strays) < non_ascii and len(strays) < 4:  # UTF-8 with a byte or two pasted in
            return _STRAY.sub(lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode("cp1252"), text)
        if not NOT_WESTERN.search(line):
            return line.decode("cp1252")
    except UnicodeDecodeError:
        pass
    raise InputError("its encoding is not UTF-8, UTF-16 or Windows-1252; save the file as UTF-8")
