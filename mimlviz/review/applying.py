"""Putting a table's tags into a folder of Markdown: first every change is planned, then each is written."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import tracked
from mimlviz.core.records import pages_only
from mimlviz.data import load
from mimlviz.data.files.reading import check_size, decoded
from mimlviz.data.pages.documents import MARKDOWN
from mimlviz.data.tables.tag_tables import TagRow, file_fingerprint, key_of
from mimlviz.review.retagging import with_tags
from mimlviz.storage.folders import cache_folder
from mimlviz.storage.writing import is_read_only, locked, remove_drafts, replacing

_CHANGED = "it has changed since it was read"


@dataclass(frozen=True)
class Change:
    id: str
    path: Path
    before: bytes
    after: bytes

    def diff(self) -> Iterator[str]:
        old, new = (re.split(r"\r\n?|\n", decoded(raw)[0]) for raw in (self.before, self.after))
        return difflib.unified_diff(old, new, f"a/{self.id}", f"b/{self.id}", n=1, lineterm="")

    def write(self) -> None:
        with replacing(self.path) as draft:
            draft.write_bytes(self.after)
            if self.path.read_bytes() != self.before:
                raise ChangedSince(_CHANGED)


class ChangedSince(InputError):
    """Someone else has written to the file, so it is left alone."""


def apply_rows(
    rows: Sequence[TagRow], folder: Path, key: str | None, *, write: bool
) -> tuple[list[Change], list[Skipped], list[str]]:
    """The changes that are made, or would be; the files left alone on purpose; and why any write failed."""
    if not write:
        return *plan(rows, folder, key), []
    done, failures = [], []
    with ExitStack() as held:
        with suppress(OSError):  # with no cache folder, each write still checks that its file is as it was
            held.enter_context(locked(cache_folder("apply.lock"), "Waiting for another apply to finish"))
        changes, left = plan(rows, folder, key)
        for parent in {change.path.parent for change in changes}:
            remove_drafts(parent)
        for change in tracked("Writing the files", changes):
            try:
                change.write()
                done.append(change)
            except ChangedSince:
                left.append(Skipped(change.id, _CHANGED))
            except InputError as error:
                failures.append(str(error))
    return done, left, failures


def plan(rows: Sequence[TagRow], folder: Path, key: str | None) -> tuple[list[Change], list[Skipped]]:
    """The files that would gain a tag, and those that must be left alone. Nothing is written."""
    if not os.path.isdir(folder):  # noqa: PTH112 - Path's own raises on a folder that is barred
        raise InputError(f"{folder} is not a folder. Give the folder of Markdown files; unpack a zip first.")
    root, left = folder.resolve(), []
    by_file: dict[Path, list[TagRow]] = defaultdict(list)
    for row in rows:
        try:
            by_file[_file(root, row.id)].append(row)
        except InputError as error:
            left.append(Skipped(row.id, str(error)))
    if left and not by_file:
        raise InputError(
            f"No id in the table is a Markdown file in {folder}. Ids, such as {left[0].where}, "
            "are paths inside the folder that the pages were read from."
        )
    usual = ""
    if not key and not all(row.key for row in rows):  # a table made by hand
        with suppress(InputError):
            usual = key_of(pages_only(load(root)))
    changes = []
    for path, own in tracked("Reading the files", list(by_file.items())):
        try:
            changes += _change(path, own, key or own[0].key or usual)
        except (InputError, OSError) as error:
            left.append(Skipped(own[0].id, getattr(error, "strerror", None) or str(error)))
    return changes, left


def _file(root: Path, name: str) -> Path:
    """A table may come from anyone, so an id never leads out of the folder, even by a link."""
    try:
        path = (root / name).resolve()
        is_file = path.is_file()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError("it is not a path that can be read") from error
    if not path.is_relative_to(root):
        raise InputError("it is outside the folder")
    if not is_file:
        raise InputError("there is no such file")
    if path.suffix.lower() not in MARKDOWN:
        raise InputError("it is not a Markdown file")
    return path


def _change(path: Path, rows: Sequence[TagRow], key: str) -> list[Change]:
    check_size(path, path.stat().st_size)
    before = path.read_bytes()
    after = with_tags(before, [tag for row in rows for tag in row.tags], key=key)
    if after == before:
        return []
    if any(row.fingerprint.startswith("text:") for row in rows):
        raise InputError("its row was not made from Markdown; empty its fingerprint to apply it anyway")
    if any(row.fingerprint not in ("", file_fingerprint(before)) for row in rows):
        raise InputError(_CHANGED)
    if is_read_only(path):
        raise InputError("it is read-only")
    return [Change(rows[0].id, path, before, after)]
