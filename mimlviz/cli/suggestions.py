"""Suggestions as `suggest` gives them: as lines for a terminal, and as rows of a tag table."""

import shutil
from collections.abc import Iterator, Sequence

from mimlviz.cli.common import progress
from mimlviz.core.kinds import count
from mimlviz.core.progress import part_of
from mimlviz.core.records import Page
from mimlviz.data.tables.tag_tables import TagRow
from mimlviz.tagger import Suggestion, Tagger
from mimlviz.ui.html import clip


def ranked(tagger: Tagger, pages: Sequence[Page], top: int) -> list[tuple[Page, list[Suggestion]]]:
    found = []
    with progress():
        for at, page in enumerate(pages):
            with part_of(f"Tagging {count(len(pages), 'page')}", at, len(pages)):
                found.append((page, tagger.suggest(page, top=top)))
    return found


def _has(page: Page, suggestion: Suggestion) -> bool:
    return suggestion.tag.casefold() in map(str.casefold, page.tags)


def _to_add(page: Page, ranked: Sequence[Suggestion]) -> list[Suggestion]:
    """Only an untagged page is given its best tag however weak that is."""
    return [s for s in ranked if s.chosen and not _has(page, s) and (s.score >= 0 or not page.tags)]


def _strength(suggestion: Suggestion) -> str:
    return f"{suggestion.score:+.2f}" if suggestion.probability is None else f"{suggestion.probability:.0%}"


def _passage(suggestion: Suggestion, most: int) -> str:
    """A passage says more than the tag's own name does, so the name comes last."""
    raising = [piece for piece in suggestion.evidence if piece.share > 0]
    return clip(min(raising, key=lambda piece: piece.kind == "name").text, most) if raising else ""


def table_row(page: Page, ranked: Sequence[Suggestion], key: str) -> TagRow:
    added = _to_add(page, ranked)
    tags, listed = [s.tag for s in added], "; ".join(f"{s.tag} {_strength(s)}" for s in ranked)
    evidence = _passage((added or ranked)[0], 300)
    return TagRow.of(page, tags, key=key, added=", ".join(tags), suggestions=listed, evidence=evidence)


def lines(page: Page, ranked: Sequence[Suggestion]) -> Iterator[str]:
    columns, added = shutil.get_terminal_size((110, 24)).columns, _to_add(page, ranked)
    width = max(len(s.tag) for s in ranked)
    yield f"{page.id}  {clip(page.title, 100)}".rstrip()
    for s in ranked:
        mark = "+" if s in added else "=" if _has(page, s) else " "
        passage = _passage(s, max(columns - width - 15, 20))
        yield f"  {mark} {s.tag:<{width}} {_strength(s):>7}  {passage}".rstrip()
