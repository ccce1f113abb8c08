"""Putting a table's tags into a folder of Markdown: first every change is planned, then each is written."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import tracked
from mimlviz.core.records import Corpus, pages_only
from mimlviz.data import load
from mimlviz.data.files.archives import Archive
from mimlviz.data.files.reading import check_size, decoded
from mimlviz.data.pages.documents import MARKDOWN
from mimlviz.data.pages.fields import plain
from mimlviz.data.pages.folders import source_among
from mimlviz.data.pages.sites import generator_of
from mimlviz.data.tables.tag_tables import TagRow, file_fingerprint
from mimlviz.review.retagging import Site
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
    root = folder.resolve()
    corpus = Corpus([], generator=generator_of(root))
    with suppress(InputError):  # its files may have headers and no text
        corpus = pages_only(load(root))
    by_file: dict[Path, list[tuple[TagRow, Path]]] = defaultdict(list)
    pages, ids, left = {page.id for page in corpus.pages}, _ids_by_ending(corpus, root), []
    for row in rows:
        try:
            named = _file(root, row.id, ids)
            by_file[_file(root, source_among(named.relative_to(root).as_posix(), pages), {})].append(
                (row, named)
            )
        except InputError as error:
            left.append(Skipped(row.id, str(error)))
    if left and not by_file:
        raise InputError(
            f"No id in the table is a Markdown file in {folder}. Ids, such as {left[0].where}, are paths "
            "inside it. If another column has them, choose it as the id: in My pages, or with --id."
        )
    site, changes = Site(corpus, Archive(root).read), []
    for path, own in tracked("Reading the files", list(by_file.items())):
        try:
            name = path.relative_to(root).as_posix()
            changes += _change(site, name, path, own, key or _key(own[0][0], corpus))
        except (InputError, OSError) as error:
            left.append(Skipped(own[0][0].id, getattr(error, "strerror", None) or str(error)))
    return changes, left


def _ids_by_ending(corpus: Corpus, root: Path) -> dict[str, list[str]]:
    """A table that was not made from this folder may give less of a file's path, or the folder's name too."""
    ids = defaultdict(list)
    for page in corpus.pages:
        parts = [root.name, *page.id.split("/")]
        for at in range(len(parts)):
            ids["/".join(parts[at:])].append(page.id)
    return dict(ids)


def _file(root: Path, name: str, ids: Mapping[str, Sequence[str]]) -> Path:
    """A table may come from anyone, so an id never leads out of the folder, even by a link."""
    try:
        alike = () if (root / name).exists() else ids.get(name.replace("\\", "/"), ())
        path = (root / (alike[0] if len(alike) == 1 else name)).resolve()
        is_file = path.is_file()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError("it is not a path that can be read") from error
    if not path.is_relative_to(root):
        raise InputError("it is outside the folder")
    if not is_file:
        raise InputError(f"{len(alike):,} files have that name" if alike else "there is no such file")
    if path.suffix.lower() not in MARKDOWN:
        raise InputError("it is not a Markdown file")
    return path


def _key(row: TagRow, corpus: Corpus) -> str:
    """A row that was not made from Markdown names a column, which the files may not have."""
    keys = ", ".join(corpus.fields.get(part, "") for part in ("tags", "not used")).split(", ")
    is_foreign = row.fingerprint.startswith("text:") and plain(row.key) not in map(plain, keys)
    return "" if is_foreign else row.key


def _change(site: Site, name: str, path: Path, rows: Sequence[tuple[TagRow, Path]], key: str) -> list[Change]:
    """Each row comes with the file that it names, which may be rendered from the one at `path`."""
    check_size(path, path.stat().st_size)
    before = path.read_bytes()
    if (after := site.with_tags(name, before, [tag for row, _ in rows for tag in row.tags], key)) == before:
        return []
    for row, named in rows:
        if row.fingerprint.startswith("file:") and row.fingerprint != file_fingerprint(named.read_bytes()):
            raise InputError(_CHANGED)
    if is_read_only(path):
        raise InputError("it is read-only")
    return [Change(name, path, before, after)]
