"""Records into pages, whatever format they were read from: which field is which, and what its value means."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.records import Corpus, Page, encodable
from mimlviz.data.files.reading import name_of

T = TypeVar("T")
Named: TypeAlias = Mapping[str, Any]  # the user's choices of text, title and tags

MAX_PAGES = 200_000
MAX_CHARACTERS = 1_000_000  # of one page

# For each of a page's parts, the names that its field usually has, the likeliest first.
USUAL_NAMES = {
    "text": ("text", "content", "contents", "body", "full_text", "article", "document", "post_content"),
    "title": ("title", "headline", "heading", "subject", "name", "post_title"),
    "tags": ("tags", "tag", "labels", "label", "keywords", "categories", "category", "topics", "topic"),
    "id": ("id", "_id", "uid", "slug"),
    "url": ("url", "link", "href", "permalink"),
    "section_starts": ("section_starts",),
}
# Taken as the text only when there is nothing fuller.
SUMMARY_NAMES = ("abstract", "description", "summary")
_PRINTED_ARRAY = re.compile(r"\['[^',]*'(\s+'[^',]*')+\]")


@dataclass(frozen=True)
class Record:
    """What a reader found for one page, and where in the file."""

    where: str
    fields: Mapping[str, object]

    def get(self, names: Sequence[str]) -> object:
        """The value of the first of these fields that is there, in this spelling or else in any."""
        for name in names:
            if name in self.fields:
                return self.fields[name]
        wanted = {plain(name) for name in names}
        return next((value for name, value in self.fields.items() if plain(name) in wanted), None)


def limited(entries: Iterable[T], source: Path | str) -> list[T]:
    """All of them, or a refusal as soon as there are too many."""
    kept = list(islice(entries, MAX_PAGES + 1))
    if len(kept) > MAX_PAGES:
        raise InputError(
            f"{source} holds more than {MAX_PAGES:,} pages or rows, the limit. Use a part of it."
        )
    return kept


def check_length(text: str) -> str:
    """Why a text is too long, or nothing."""
    too_long = f"its text has more than {MAX_CHARACTERS:,} characters, the limit for a page"
    return too_long if len(text) > MAX_CHARACTERS else ""


def corpus_of(entries: Sequence[Record | Skipped], named: Named, path: Path, format: str) -> Corpus:
    """Make a page of each record that has text."""
    layouts = list(dict.fromkeys(tuple(entry.fields) for entry in entries if isinstance(entry, Record)))
    names = _choose_fields(layouts, named, path) if layouts else {}
    read = (item for e in entries for item in (_read(e, names) if isinstance(e, Record) else [e]))
    spelling = {plain(name): name for layout in layouts for name in layout}
    used = {part: [spelling.pop(plain(name), name) for name in names.get(part, ())] for part in USUAL_NAMES}
    used["not used"] = [name for name in spelling.values() if name][:30]
    return assembled(read, path, format, {part: ", ".join(found) for part, found in used.items() if found})


def assembled(read: Iterable[Page | Skipped], path: Path, format: str, fields: Mapping[str, str]) -> Corpus:
    items = list(read)
    pages = [item for item in items if isinstance(item, Page)]
    skipped = [item for item in items if isinstance(item, Skipped)]
    if not pages:
        why = f" ({skipped[0].where}: {skipped[0].reason})" if skipped else ""
        raise InputError(f"{path} holds no pages{why}.")
    fields = {part: encodable(name) for part, name in fields.items()}
    return Corpus(pages, skipped=skipped, name=name_of(path), format=format, fields=fields)


def is_text_name(name: str, named: Named) -> bool:
    chosen = named.get("text")
    return plain(name) == plain(chosen) if isinstance(chosen, str) else plain(name) in _TEXT_NAMES


def is_bag_name(name: str) -> bool:
    return bool(re.fullmatch("bags?(id|name|no|nr|number|index)?", plain(name)))


class UnclearFields(InputError):
    """A choice among `names` would mend it. `problem` is the message without the advice on how to choose."""

    problem: str = ""
    names: Sequence[str] = ()


def unclear(path: Path, problem: str, part: str, names: Sequence[str]) -> InputError:
    listed = ", ".join(repr(name[:60]) for name in names[:30]) + (", ..." if len(names) > 30 else "")
    error = UnclearFields(
        f"{path} {problem}. Its fields are: {listed or 'none'}. "
        f'Choose one with --{part} NAME, or {part}="NAME" in Python.'
    )
    error.problem, error.names = f"{path} {problem}.", names
    return error


def plain(name: str) -> str:
    return "".join(name[:500].casefold().split()).replace("-", "").replace("_", "")


_TEXT_NAMES = {plain(name) for name in (*USUAL_NAMES["text"], *SUMMARY_NAMES)}


def _choose_fields(layouts: Sequence[Sequence[str]], named: Named, path: Path) -> dict[str, list[str]]:
    spelt = list(dict.fromkeys(name for layout in layouts for name in layout))
    shapes = [{plain(name) for name in layout} for layout in layouts]

    def refuse(problem: str, part: str) -> InputError:
        return unclear(path, problem, part, spelt)

    chosen = {part: [name] for part, name in named.items() if name is not None}
    for part, [name] in chosen.items():
        if not isinstance(name, str) or not any(plain(name) in shape for shape in shapes):
            raise refuse(f"has no field {name!r}", part)
    free = set().union(*shapes) - {plain(name) for [name] in chosen.values()}
    for part in USUAL_NAMES.keys() - chosen.keys():
        present = [name for name in USUAL_NAMES[part] if plain(name) in free]
        if part == "text":
            present = present or [name for name in SUMMARY_NAMES if name in free]
        # Joined files may each have their own name for a part. Names that share a record are rivals.
        kept = chosen[part] = []
        for name in present:
            if not any(plain(name) in shape and shape & set(map(plain, kept)) for shape in shapes):
                kept.append(name)
        if part == "text" and not kept:
            raise refuse("has no field that is plainly the text", part)
        if part == "text" and kept != present and "text" not in kept:
            raise refuse(f"has several fields that could be the text: {' and '.join(present)}", part)
    return chosen


def _read(record: Record, names: Mapping[str, Sequence[str]]) -> Iterator[Page | Skipped]:
    """The record's page. A faulty part other than the text is reported, and does not cost the page."""
    text = record.get(names["text"])
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n\n".join(text)
    if not isinstance(text, str) or not text.strip():
        fault = "is missing or empty" if isinstance(text, str | None) else "is not a string"
        yield Skipped(record.where, f"the text ({names['text'][0]!r}) {fault}")
        return
    if fault := check_length(text):
        yield Skipped(record.where, fault)
        return
    page = Page(text)
    for part, convert in _CONVERTERS.items():
        if (value := record.get(names[part])) not in (None, ""):
            try:
                page = replace(page, **{part: convert(value)})  # type: ignore[arg-type]
            except InputError as error:
                yield Skipped(f"{record.where}, {part}", f"{str(error).rstrip('.')}; the page is kept")
    yield page


def string(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise InputError("not a string or a number")
    return str(value).strip()


def split_tags(value: object) -> str | list[str]:
    if isinstance(value, str) and re.fullmatch(r"\s*\[.{0,10000}\]\s*", value, re.DOTALL):
        if _PRINTED_ARRAY.fullmatch(value):  # NumPy leaves out the commas
            return value.split("'")[1::2]
        if not re.search("['\"]", value):  # as Python, 3.10 would become 3.1
            return value.strip()[1:-1]
        try:  # a list that went through a spreadsheet or pandas
            value = ast.literal_eval(value.strip())
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            value = str(value).strip()[1:-1]
    if not isinstance(value, list | tuple):
        return string(value)
    return [string(tag.get("name") if isinstance(tag, dict) else tag) for tag in value if tag is not None]


def _offsets(value: object) -> list[int | None]:
    """Tables print a list, and turn 753 into 753.0. Page checks the rest."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        value = value[1:-1].replace(",", " ").replace("'", "").split()
    if not isinstance(value, list | tuple):
        raise InputError("not a list of offsets into the text")
    return [
        int(whole[1]) if (whole := re.fullmatch(r"(\d{1,12})(\.0+)?", string(at))) else None for at in value
    ]


_CONVERTERS = {
    "id": string,
    "title": string,
    "url": string,
    "tags": split_tags,
    "section_starts": _offsets,
}
