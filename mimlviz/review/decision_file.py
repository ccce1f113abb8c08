"""The review file: a user's decisions on disk, found again by the pages that they are about."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from mimlviz.core.classroom import in_class, without_paths
from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus, Page
from mimlviz.review.locations import check_room, make_review_folder, review_folder
from mimlviz.storage.writing import locked, replacing

FORMAT, VERSION = "mimlviz-review", 1
_OPENING = 80  # characters of a page that stand for it, whatever is added or altered further down
_LEAST_SHARED = 0.25  # of the marks; renaming the corpus alone loses half of them


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Entry:
    """What was decided about one page, and enough to know that page again."""

    id: str
    title: str
    digest: str
    accepted: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()

    @classmethod
    def of(cls, page: Page) -> "Entry":
        return cls(page.id, page.title, _digest(" ".join(page.text.split())))


@dataclass(frozen=True)
class Saved:
    """A review file's content. `merges` leads from a tag to the one that it is counted as."""

    marks: frozenset[str] = frozenset()
    entries: tuple[Entry, ...] = ()
    merges: Mapping[str, str] = field(default_factory=dict)


def marks_of(corpus: Corpus) -> frozenset[str]:
    openings = {_digest(page.url or " ".join(page.text.split())[:_OPENING]) for page in corpus.pages}
    return frozenset(openings | {_digest(corpus.name, p.id, p.title) for p in corpus.pages if p.title})


# The surest first. An id that is a number may be only a position, so it never suffices alone.
_LIKENESSES: tuple[Callable[[Entry], object], ...] = (
    lambda entry: (entry.id, entry.title, entry.digest),
    lambda entry: (entry.title, entry.digest),
    lambda entry: entry.title and (entry.id, entry.title),
    lambda entry: entry.digest != _digest("") and entry.digest,
    lambda entry: not entry.id.isdigit() and entry.id,
    lambda entry: entry.title,
)


def pair(entries: Sequence[Entry], pages: Sequence[Entry]) -> dict[int, int]:
    """From a page's row to its entry's place. A likeness counts only where it singles out one of each."""
    paired: dict[int, int] = {}
    for likeness in _LIKENESSES:
        if len(paired) == len(entries):
            break
        taken = set(paired.values())
        groups: defaultdict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for row, page in enumerate(pages):
            if row not in paired:
                groups[likeness(page)][0].append(row)
        for at, entry in enumerate(entries):
            if at not in taken:
                groups[likeness(entry)][1].append(at)
        for key, (rows, places) in groups.items():
            exact = likeness is _LIKENESSES[0]
            if key and (exact or len(rows) == len(places) == 1):
                paired.update(zip(rows, places, strict=False))
    return paired


def _texts(values: Any) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise TypeError("not a list of strings")
    return tuple(values)


def read_review(path: Path) -> Saved:
    fault = "is damaged, so its decisions are not used"
    try:
        given = json.loads(path.read_bytes())
        if given["format"] == FORMAT and given["version"] > VERSION:
            fault = "was written by a newer mimlviz. Upgrade to use its decisions"
        if (given["format"], given["version"]) != (FORMAT, VERSION):
            raise ValueError("not a review file")
        entries = tuple(
            Entry(name, title, digest, _texts(page["accepted"]), _texts(page["rejected"]))
            for page in given["pages"]
            for name, title, digest in [_texts([page["id"], page["title"], page["digest"]])]
        )
        merges = dict(zip(given["merges"], _texts(list(given["merges"].values())), strict=True))
        return Saved(frozenset(_texts(given["marks"])), entries, merges)
    except OSError as error:
        fault = f"cannot be read: {error.strerror}"
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise InputError(without_paths(f"{path} {fault}. It is left as it is."))


def _write(path: Path, saved: Saved) -> None:
    pages = [asdict(entry) for entry in saved.entries]
    content = {"format": FORMAT, "version": VERSION, "merges": dict(saved.merges), "pages": pages}
    text = json.dumps(content | {"marks": sorted(saved.marks)}, indent=1)
    check_room(path, len(text))
    with replacing(path) as draft:
        draft.write_text(text + "\n", encoding="utf-8")


class ReviewFile:
    """One corpus's file. Nothing is written before the first decision. `warning` names a file left alone."""

    def __init__(self, corpus: Corpus) -> None:
        self.path: Path | None = None
        self.saved = Saved()
        self.warning: str | None = None
        self._marks = marks_of(corpus)
        self._stem = re.sub(r"[^a-z0-9]+", "-", corpus.name.lower())[:40].strip("-") or "pages"
        self.reread()

    def reread(self) -> None:
        if os.path.isdir(review_folder()):  # noqa: PTH112 - Path's own raises on a folder that is barred
            with self._locked():  # Windows cannot replace a file that another tab is reading
                self._refresh()

    def change(self, alter: Callable[[Saved], Saved]) -> None:
        """Apply a change to what is on disk now, which another tab may have added to."""
        with self._locked():
            self._refresh()
            saved = alter(self.saved)
            saved = replace(saved, marks=saved.marks | self._marks)
            names = (review_folder() / f"{self._stem}-{number}.json" for number in count(1))
            path = self.path or next(name for name in names if not name.exists())
            _write(path, saved)
            self.path, self.saved = path, saved

    def _refresh(self) -> None:
        if self.path:
            try:
                self.saved = read_review(self.path)
            except InputError as error:  # what is in memory goes to a new file
                self.warning = str(error) if self.path.exists() else None
                self.path = None
            return
        best, faults = 0, {}
        for path in sorted(review_folder().glob("*.json")):
            try:
                saved = read_review(path)
            except InputError as error:
                faults[path.stem.rpartition("-")[0]] = str(error)
                continue
            shared = len(saved.marks & self._marks)
            if shared > best and shared >= _LEAST_SHARED * min(len(saved.marks), len(self._marks)):
                best, self.path, self.saved = shared, path, saved
        self.warning = faults.get(self._stem)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with locked(make_review_folder() / "lock", "Waiting for another tab"):
                yield
        except OSError as error:
            where = "on the server" if in_class() else f"in {review_folder()}"
            advice = "" if in_class() else " Set MIMLVIZ_HOME to use another folder."
            raise InputError(f"Cannot keep decisions {where}: {error.strerror}.{advice}") from error
