"""What was decided about one page, and knowing that page again after it was edited, moved or read anew."""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mimlviz.core.records import Page

_SAMPLE = 7  # sentences that stand for a page


def digest_of(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Entry:
    """`address` is a digest, and `sentences` some checksums. The first release's entries have neither."""

    id: str
    title: str
    digest: str
    address: str = ""
    sentences: str = ""
    accepted: tuple[str, ...] = ()
    rejected: tuple[str, ...] = ()

    @classmethod
    def of(cls, page: Page) -> "Entry":
        text = " ".join(page.text.split())
        # The lowest checksums, so that an edited page gives mostly the same ones.
        sums = sorted({zlib.crc32(one.encode()) for one in re.split(r"[.!?] |[。！？]", text + " ")} - {0})
        sentences = " ".join(f"{one:x}" for one in sums[:_SAMPLE] or [0])
        return cls(page.id, page.title, digest_of(text), digest_of(page.url) if page.url else "", sentences)


def _same_address(entry: Entry, page: Entry) -> bool:
    """Two bookmarks may have one title, and no other text."""
    return entry.address == page.address or not (entry.address and page.address)


def _edited(entry: Entry, page: Entry) -> bool:
    old, new = set(entry.sentences.split()), set(page.sentences.split())
    return _same_address(entry, page) and 2 * len(old & new) > min(len(old), len(new))


def _named(entry: Entry, page: Entry) -> bool:
    """An id that is a number may be only a position."""
    return not entry.id.isdigit()


_Check = Callable[[Entry, Entry], bool]
# What an entry and its page share, the surest first, and what must then hold too.
_LIKENESSES: tuple[tuple[Callable[[Entry], object], _Check], ...] = (
    (lambda e: (e.id, e.title, e.digest), lambda e, p: _same_address(e, p) or e.digest != digest_of(e.title)),
    (lambda e: e.address and (e.address, e.id), _same_address),
    (lambda e: (e.address, e.title, e.digest), _same_address),
    (lambda e: e.address, _same_address),
    (lambda e: (e.title, e.digest), _same_address),
    (lambda e: e.title and (e.id, e.title), lambda e, p: _named(e, p) or _edited(e, p) or not e.sentences),
    (lambda e: e.digest != digest_of("") and e.digest, _same_address),
    (lambda e: e.id, _named),
    (lambda e: e.title, _edited),
)


def pair(entries: Sequence[Entry], pages: Sequence[Entry]) -> dict[int, int]:
    """From a page's row to its entry's place. A likeness counts only where it singles out one of each."""
    paired: dict[int, int] = {}
    for rank, (likeness, holds) in enumerate(_LIKENESSES):
        if len(paired) == len(entries):
            break
        taken = set(paired.values())
        groups: defaultdict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for at, entry in enumerate(entries):
            if at not in taken:
                groups[likeness(entry)][1].append(at)
        for row, page in enumerate(pages):
            if row not in paired and (key := likeness(page)) in groups:
                groups[key][0].append(row)
        for key, (rows, places) in groups.items():
            if key and (not rank or len(rows) == len(places) == 1):
                paired |= {r: at for r, at in zip(rows, places, strict=False) if holds(entries[at], pages[r])}
    return paired
