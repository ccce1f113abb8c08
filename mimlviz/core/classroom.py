"""What a kernel knows of class mode, in which its user is a guest on the machine."""

import os
import re
import sys
import tempfile
from pathlib import Path

import platformdirs

from mimlviz.core.errors import InputError

# A kernel starts before its viewer comes, so this names a file, in which the server then says who it is.
SEAT_VARIABLE = "MIMLVIZ_SEAT"


def in_class() -> bool:
    return SEAT_VARIABLE in os.environ


def viewer() -> str | None:
    """A name for the browser that this kernel serves, fit for a folder; None while the kernel waits."""
    try:
        return Path(os.environ[SEAT_VARIABLE]).read_text(encoding="utf-8") or None
    except (KeyError, OSError):
        return None


def refuse_in_class(doing: str) -> None:
    if in_class():
        raise InputError(f"A class's server does not {doing}. Run mimlviz on your own machine for that.")


def without_paths(message: str) -> str:
    """In a class, the message with each of the server's paths cut down to its last part."""
    if not in_class():
        return message
    given = [
        os.path.expanduser(os.environ.get("MIMLVIZ_HOME", "")),  # noqa: PTH111 - never raises
        os.path.dirname(os.environ.get("MIMLVIZ_DATA", "")),  # noqa: PTH120 - empty for a set's name
        platformdirs.user_data_dir(),
        platformdirs.user_cache_dir(),
        tempfile.gettempdir(),
        os.path.expanduser("~"),  # noqa: PTH111
        sys.prefix,
        str(Path(__file__).parents[1]),
    ]
    folders = {form for name in given if name for form in (Path(name).absolute(), Path(name).resolve())}
    roots = sorted((str(folder) for folder in folders if folder.name), key=len, reverse=True)
    path = rf"(?<![\w/.])(?:{'|'.join(map(re.escape, roots))})(?:((?:[\\/][\w.-]+)*[\\/])|\b)"
    return re.sub(path, lambda found: "" if found[1] else "the server's folder", message)
