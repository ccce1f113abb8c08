"""A table, JSON or bookmark file handed back as it was, but for the values of its tags."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from mimlviz.core.errors import InputError, Skipped
from mimlviz.data.files.reading import decoded
from mimlviz.data.formats import format_of
from mimlviz.data.pages.fields import plain
from mimlviz.data.tables.tag_tables import key_of
from mimlviz.review.record_edits import link_slots, object_slots, row_slots
from mimlviz.review.source import DOCUMENTS, Source

Added = Sequence[Sequence[str]]  # for each page

_NAMES = {"bookmarks": "Bookmarks", "XML": "XML", "table": "CSV", "JSON": "JSON"}  # from the table of formats
_SLOTS = {"Bookmarks": link_slots, "XML": link_slots, "CSV": row_slots}


@lru_cache(maxsize=1)
def own_format(source: Source) -> str | None:
    """The format of the user's file, if tags can be added to it."""
    corpus = source.corpus
    if corpus.format in (*DOCUMENTS, "wordpress") or ", " in key_of(corpus) or source.contents is None:
        return None
    return (
        "JSON Lines"
        if corpus.format == "jsonl"
        else _NAMES.get(format_of(source.contents, source.named).name)
    )


class TaggedCopy:
    def __init__(self, source: Source) -> None:
        assert source.contents is not None
        self._source, self._raw, self._format = source, source.contents.data, own_format(source) or ""
        self._name, self._key = source.contents.name.removesuffix(".gz"), plain(key_of(source.corpus))
        self._text, self._encoding = decoded(
            self._raw, markup=_SLOTS.get(self._format, object_slots) is link_slots
        )
        self._fault = InputError(
            f"Tags cannot be added to {source.name} as it is written. Export a tag table."
        )
        try:
            self.slots = list(_SLOTS.get(self._format, object_slots)(self._text, source.corpus, self._key))
        except (InputError, IndexError, TypeError) as error:
            raise self._fault from error

    def with_tags(self, added: Added) -> tuple[bytes, list[Skipped]]:
        """It is read back, and a page that then lacks its tags is left as it was."""
        pages, content = self._source.corpus.pages, self._written(added)
        if wrong := self._misread(content, added):
            rest = [() if row in wrong else tags for row, tags in enumerate(added)]
            if self._misread(content := self._written(rest), rest):
                raise self._fault
        return content, [
            Skipped(pages[row].title or pages[row].id, "this file cannot hold such a tag")
            for row in sorted(wrong)
            if added[row]
        ]

    def _written(self, added: Added) -> bytes:
        slots, key = self.slots, self._key
        if is_new_column := self._format == "CSV" and "tags" not in self._source.corpus.fields:
            added = [*added, [key]]  # the header's
        usual = next(
            (value for slot in slots if (value := slot.fields.get(key))), [] if "JSON" in self._format else ""
        )
        separator = self._separator()
        edits = [
            slot.put(_extended(slot.fields.get(key) or "", tags, usual, separator))
            for slot, tags in zip(slots, added, strict=False)
            if tags or is_new_column
        ]
        parts, at = list[str](), 0
        for start, stop, new in sorted(edits):
            parts += self._text[at:start], new
            at = stop
        text = "".join(parts) + self._text[at:]
        mark = (
            self._raw[: len(self._raw) - len(body)]
            if self._raw.endswith(body := self._text.encode(self._encoding, "replace"))
            else b""
        )
        return mark + text.encode(self._encoding, "xmlcharrefreplace")

    def _separator(self) -> str:
        """What mostly stands between a page's first two tags, or else what the format's makers put there."""
        found: Counter[str] = Counter()
        for page, slot in zip(self._source.corpus.pages, self.slots, strict=False):
            if len(page.tags) > 1 and isinstance(value := slot.fields.get(self._key), str):
                first, second = map(re.escape, page.tags[:2])
                found.update(re.findall(rf"(?i){first}([^\w'\"]{{1,3}}?){second}", value)[:1])
        names = self.slots[0].fields
        usual = (
            ","
            if self._format == "Bookmarks"
            else " "
            if "extended" in names or self._format == "XML"
            else "|"
            if "timeadded" in names
            else ", "
        )
        return max(found, key=found.__getitem__, default=usual)

    def _misread(self, content: bytes, added: Added) -> set[int]:
        old, source = self._source.corpus.pages, Source(self._name, content, self._source.named)
        with suppress(InputError):
            if len(new := source.read().corpus.pages) == len(old):
                return {
                    row
                    for row, (a, b, tags) in enumerate(zip(old, new, added, strict=True))
                    if a.text != b.text
                    or {*map(str.casefold, (*a.tags, *tags))} != {*map(str.casefold, b.tags)}
                }
        raise self._fault


def _extended(value: Any, tags: Sequence[str], usual: Any, separator: str) -> Any:
    """A record's tags with more, in its own form or, if it has none, in the file's usual one."""
    form = value or usual
    if isinstance(form, list):
        return [*value, *({"name": tag} if form and isinstance(form[0], dict) else tag for tag in tags)]
    if isinstance(form, dict):  # by their names, as Pocket's JSON has them
        return {**(value or {}), **{tag: {"tag": tag} for tag in tags}}
    if tags and re.match(r"""\[\s*['"\]]""", str(form)):  # a printed list
        items = [json.dumps(tag, ensure_ascii=False) if '"' in form + usual else repr(tag) for tag in tags]
        return "[" + ", ".join(filter(None, [value.strip()[1:-1].strip(), *items])) + "]"
    return separator.join(filter(None, [str(value), *tags]))
