"""Where review files go: in the user's folder, or in a class in a small one for each viewer."""

import time
from contextlib import suppress
from pathlib import Path
from shutil import rmtree

from mimlviz.core.classroom import in_class, viewer
from mimlviz.core.errors import InputError
from mimlviz.storage.folders import data_home

MAX_VIEWERS = 200  # who have decisions on disk
MAX_BYTES = 5 * 2**20  # for each of them
KEPT_DAYS = 30


def _viewers() -> Path:
    return data_home() / "class"


def review_folder() -> Path:
    return _viewers() / (viewer() or "nobody") if in_class() else data_home() / "reviews"


def make_review_folder() -> Path:
    folder = review_folder()
    if in_class() and not folder.is_dir():
        if not viewer():
            raise InputError("The server does not know whose decisions these are. Reload the page.")
        if len(list(_viewers().glob("*"))) >= MAX_VIEWERS:
            raise InputError("The server has no room for another viewer's decisions. Tell whoever runs it.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def check_room(path: Path, size: int) -> None:
    """Refuse to let `path` grow to a size that takes a viewer past their share of the disk."""
    if not in_class():
        return
    sizes = {file: file.stat().st_size for file in path.parent.glob("*.json")}
    # A small file takes a whole block.
    if size > sizes.pop(path, 0) and size + sum(max(one, 4096) for one in sizes.values()) > MAX_BYTES:
        raise InputError(
            f"That was not kept, as a viewer's decisions may take {MAX_BYTES // 2**20} MB here. "
            "Export what you have, and go on with mimlviz on your own machine."
        )


def forget_old_viewers() -> None:
    for folder in _viewers().glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEPT_DAYS * 24 * 3600:
                rmtree(folder)
