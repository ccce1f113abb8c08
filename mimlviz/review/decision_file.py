"""The review file: a user's decisions on disk, found again by the pages that they are about."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from mimlviz.core.classroom import in_class, without_paths
from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus
from mimlviz.data.pages.fields import plain
from mimlviz.data.pages.folders import source_among
from mimlviz.review.entries import Entry, digest_of
from mimlviz.review.locations import check_room, make_review_folder, review_folder
from mimlviz.storage.writing import locked, replacing

FORMAT, VERSION = "mimlviz-review", 1
_OPENING = 80  # characters of a page that stand for it, whatever is added or altered further down
_LEAST_SHARED = 0.25  # of the marks; renaming the corpus alone loses half of them


@dataclass(frozen=True)
class Saved:
    """A review file's content, as docs/reference/review-files.md describes it."""

    name: str = ""
    key: str = ""  # none in the first release's files
    fields: Mapping[str, str] = field(default_factory=dict)
    tag_list: Mapping[str, str] = field(default_factory=dict)
    merges: Mapping[str, str] = field(default_factory=dict)
    pages: tuple[Entry, ...] = ()
    marks: frozenset[str] = frozenset()


def _texts(values: Any) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise TypeError("not a list of strings")
    return tuple(values)


def _mapping(given: Any) -> dict[str, str]:
    return dict(zip(given, _texts(list(given.values())), strict=True))


def _entry(page: Any) -> Entry:
    known = [page["id"], page["title"], page["digest"], page.get("address", ""), page.get("sentences", "")]
    name, title, digest, address, sentences = _texts(known)
    return Entry(name, title, digest, address, sentences, _texts(page["accepted"]), _texts(page["rejected"]))


def read_review(path: Path) -> Saved:
    fault = "is damaged, so its decisions are not used"
    try:
        given = json.loads(path.read_bytes())
        if given["format"] == FORMAT and given["version"] > VERSION:
            fault = "was written by a newer mimlviz. Upgrade to use its decisions"
        if (given["format"], given["version"]) != (FORMAT, VERSION):
            raise ValueError("not a review file")
        name, key = _texts([given.get("name", _stem_of(path)), given.get("key", "")])
        fields, tag_list, merges = (_mapping(given.get(n, {})) for n in ("fields", "tag_list", "merges"))
        pages = tuple(map(_entry, given["pages"]))
        return Saved(name, key, fields, tag_list, merges, pages, frozenset(_texts(given["marks"])))
    except OSError as error:
        fault = f"cannot be read: {error.strerror}"
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise InputError(without_paths(f"{path} {fault}. It is left as it is."))


def _write(path: Path, saved: Saved) -> None:
    content = {"format": FORMAT, "version": VERSION} | asdict(saved) | {"marks": sorted(saved.marks)}
    text = json.dumps(content, indent=1)
    check_room(path, len(text))
    with replacing(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


def _stem_of(path: Path) -> str:
    return path.stem.rpartition("-")[0]


def stored_reviews() -> Iterator[tuple[Path, Saved | InputError]]:
    """The latest first."""
    for path in sorted(review_folder().glob("*.json"), key=lambda path: -path.lstat().st_mtime_ns):
        try:
            yield path, read_review(path)
        except InputError as error:
            yield path, error


def _keys(listed: str) -> set[str]:
    return set(map(plain, listed.split(", ")))


class ReviewFile:
    """The file of one corpus, as read with the user's choices of `fields`. It is made at the first change.

    Each field that tags are read from has a file of its own. `warning` names a file that is left alone.
    `latest` is the last review of these pages, on whatever field.
    """

    def __init__(self, corpus: Corpus, fields: Mapping[str, str] | None = None) -> None:
        self.path: Path | None = None
        self.saved = Saved()
        self.warning: str | None = None
        self.latest: Saved | None = None
        self._corpus, self._fields = corpus, dict(fields or {})
        self._key = corpus.fields.get("tags", "tags")
        name, pages = corpus.name, corpus.pages
        self._marks = {digest_of(page.url or " ".join(page.text.split())[:_OPENING]) for page in pages}
        self._marks |= {digest_of(name, page.id, page.title) for page in pages if page.title}
        # The first release took some headers for text, and the file's name for the title.
        self._sought = self._marks | {digest_of(name, page.id, PurePosixPath(page.id).stem) for page in pages}
        self._stem = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "pages"
        self.reread()

    def reread(self) -> None:
        if os.path.isdir(review_folder()):  # noqa: PTH112 - Path's own raises on a folder that is barred
            with self._locked():  # Windows cannot replace a file that another tab is reading
                self._refresh()

    def change(self, alter: Callable[[Saved], Saved]) -> None:
        """Apply a change to what is on disk now, which another tab may have added to."""
        with self._locked():
            self._refresh()
            if (saved := alter(self.saved)) == Saved() and not self.path:
                return
            marks = saved.marks | self._marks
            saved = replace(saved, name=self._corpus.name, key=self._key, fields=self._fields, marks=marks)
            names = (review_folder() / f"{self._stem}-{number}.json" for number in count(1))
            path = self.path or next(name for name in names if not name.exists())
            _write(path, saved)
            self.path, self.saved = path, saved

    def _refresh(self) -> None:
        if self.path:
            try:
                self.saved = self._migrated(read_review(self.path))
            except InputError as error:  # what is in memory goes to a new file
                self.warning = str(error) if self.path.exists() else None
                self.path = None
            return
        best, self.latest = 0, None
        for path, saved in stored_reviews():
            if isinstance(saved, InputError):
                self.warning = str(saved) if _stem_of(path) == self._stem else self.warning
                continue
            shared = len(saved.marks & self._sought)
            if shared > best and shared >= _LEAST_SHARED * min(len(saved.marks), len(self._marks)):
                self.latest = self.latest or saved
                if self._has_field(saved):
                    best, self.path, self.saved = shared, path, self._migrated(saved)

    def _has_field(self, saved: Saved) -> bool:
        """Whether the tags are read from its field, or that is gone and the user never chose one."""
        present = _keys(", ".join(self._corpus.fields.values()))
        is_gone = "tags" not in {**self._fields, **saved.fields} and not _keys(saved.key) & present
        return not saved.key or is_gone or bool(_keys(saved.key) & _keys(self._key))

    def _migrated(self, saved: Saved) -> Saved:
        """The first release read a rendered file beside its source, and kept no bookmark's address."""
        if saved.key:
            return saved
        pages, ids = self._corpus.pages, {page.id for page in self._corpus.pages}
        # A fetch changes all else about one with no title, but its position holds if the pages are the same.
        urls = {p.id: digest_of(p.url) for p in pages if p.url and p.title in ("", p.url)}
        urls = urls if self._marks <= saved.marks else {}
        entries: dict[object, Entry] = {}
        for at, entry in enumerate(saved.pages):
            name = entry.id if entry.id in ids else source_among(entry.id, ids)
            twin = entries.get(place := name if self._corpus.format == "markdown" else at, Entry("", "", ""))
            rejected = tuple(dict.fromkeys(twin.rejected + entry.rejected))
            accepted = tuple(t for t in dict.fromkeys(twin.accepted + entry.accepted) if t not in rejected)
            entry = replace(entry, id=name, address=urls.get(name, ""))
            entries[place] = replace(entry, accepted=accepted, rejected=rejected)
        return replace(saved, pages=tuple(entries.values()))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with locked(make_review_folder() / "lock", "Waiting for another tab"):
                yield
        except OSError as error:
            where = "on the server" if in_class() else f"in {review_folder()}"
            advice = "" if in_class() else " Set MIMLVIZ_HOME to use another folder."
            raise InputError(f"Cannot keep decisions {where}: {error.strerror}.{advice}") from error
