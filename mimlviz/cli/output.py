"""What -o may write over."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from mimlviz.core.errors import InputError

Force = Annotated[
    bool, typer.Option("--force", help="Let -o replace a read-only file, or one of another kind.")
]


def check_output(
    output: Path, kind: str, is_kind: Callable[[Path], bool], force: bool, *inputs: str | Path | None
) -> None:
    """Call this before the work, and `replacing` after it. `kind` is worded as in "a mimlviz model"."""
    from mimlviz.storage.writing import check_writable, is_read_only

    check_writable(output)
    if not output.exists():
        return
    for path in filter(None, inputs):
        if os.path.exists(path) and output.samefile(path):  # noqa: PTH110 - Path's own may raise
            raise InputError(f"That would overwrite its own data, {path}. Name another file.")
    if force:
        return
    advice = "Name another file, or add --force to replace it."
    if is_read_only(output):
        raise InputError(f"{output} is read-only. {advice}")
    if output.stat().st_size and not (os.access(output, os.R_OK) and is_kind(output)):
        raise InputError(f"{output} exists, and is not {kind}. {advice}")
