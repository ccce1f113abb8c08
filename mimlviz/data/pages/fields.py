"""Records into pages, whatever format they were read from: which field is which, and what its value means."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.records import TAG_SEPARATORS, Corpus, Page, encodable
from mimlviz.data.files.reading import name_of
from mimlviz.data.pages.dates import date_in, date_of, is_day_first

T = TypeVar("T")
Named: TypeAlias = Mapping[str, Any]  # the user's choices of text, title, tags and id

MAX_PAGES = 200_000
MAX_CHARACTERS = 1_000_000  # of one page

# For each of a page's parts, the names that its field usually has, the likeliest first.
USUAL_NAMES = {
    "text": ("text", "content", "contents", "body", "full_text", "article", "document", "post_content"),
    "title": ("title", "headline", "heading", "subject", "name", "post_title"),
    "tags": ("tags", "tag", "labels", "label", "keywords", "categories", "category", "topics", "topic"),
    "id": ("id", "_id", "uid", "slug", "file", "filename", "path", "filepath"),
    "url": ("url", "link", "href", "permalink"),
    "section_starts": ("section_starts",),
    "passages": ("passages",),
}
# Taken as the text only when there is nothing fuller.
SUMMARY_NAMES = ("abstract", "description", "summary")
# Of these, each page takes the first that it fills.
DATE_NAMES = (
    *("date", "publishdate", "pubdate", "pubdatetime", "published", "publishedat", "publisheddate"),
    *("datepublished", "publicationdate", "postdate", "created", "createdat", "createddate", "datecreated"),
    *("added", "adddate", "dateadded", "timeadded", "saveddate", "savedat", "time", "timestamp", "datetime"),
)
_TAG_WORD = re.compile(r"(?i:tags?|labels|keywords|categories|topics)(?![a-z])")
_ABOUT_TAGS = re.compile(r"count|^num|^n[_ ]|ids?$|^has|colou?r", re.IGNORECASE)
_NO_NAME = re.compile(r"[-+\d.,%]*|true|false|yes|no|none", re.IGNORECASE)
_MARKED_TAG = rf"#?\[\[[^\[\]]+\]\]|#[^\s#{TAG_SEPARATORS}]++(?:#(?!\S))?"
_PRINTED_ARRAY = re.compile(r"\['[^',]*'(\s+'[^',]*')+\]")


@dataclass(frozen=True)
class Record:
    """What a reader found for one page, and where in the file: in words, and as a line or a number."""

    where: str
    fields: Mapping[str, object]
    place: int = 0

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
    records = [entry for entry in entries if isinstance(entry, Record)]
    layouts = list(dict.fromkeys(tuple(record.fields) for record in records))
    names = _choose_fields(records, layouts, named, path) if layouts else {}
    read = (item for e in entries for item in (_read(e, names) if isinstance(e, Record) else [e]))
    spelling = {plain(name): name for layout in layouts for name in layout}
    used = {part: [spelling.pop(plain(name), name) for name in names.get(part, ())] for part in USUAL_NAMES}
    return assembled(read, path, format, used | {"not used": [name for name in spelling.values() if name]})


def assembled(
    read: Iterable[tuple[Page, Record] | Skipped],
    path: Path,
    format: str,
    fields: Mapping[str, Sequence[str]],
) -> Corpus:
    """Each page comes with the record that it was made from, which may date it."""
    items = list(read)
    skipped = [item for item in items if isinstance(item, Skipped)]
    if len(skipped) == len(items):
        why = f" ({skipped[0].where}: {skipped[0].reason})" if skipped else ""
        raise InputError(f"{path} holds no pages{why}.")
    pages, date_names, faults = _dated([item for item in items if not isinstance(item, Skipped)])
    unused = [name for name in fields.get("not used", ()) if name not in date_names]
    fields = {
        **{k: v for k, v in fields.items() if k != "not used"},
        "date": date_names,
        "not used": unused[:30],
    }
    shown = {part: encodable(", ".join(names)) for part, names in fields.items() if names}
    return Corpus(pages, skipped=[*skipped, *faults], name=name_of(path), format=format, fields=shown)


def _dated(read: Sequence[tuple[Page, Record]]) -> tuple[list[Page], list[str], list[Skipped]]:
    """The pages, dated by a field or else by their id; those fields; and a report for each kind of fault."""
    given = [_date_field(record) for _, record in read]
    day_first = is_day_first(value for _, value in given)
    pages, names, faults = [], {}, defaultdict(list)
    for (page, record), (name, value) in zip(read, given, strict=True):
        date = date_in(page.id)
        try:
            if value:
                date, names[name] = date_of(value, day_first), True
        except InputError as error:
            if date is None and ("date" in plain(name) or "first" in str(error)):  # `time` may be a recipe's
                faults[str(error)].append((record.where, value))
        pages.append(replace(page, date=date) if date else page)
    reports = [
        Skipped(
            f"{where}, date",
            f"{value[:40]!r} {fault}{f', like {len(others):,} more' if others else ''}; "
            "write dates as 2024-12-25; the pages are kept, undated",
        )
        for fault, [(where, value), *others] in faults.items()
    ]
    return pages, list(names), reports


def _date_field(record: Record) -> tuple[str, str]:
    """`published` may be a flag, and a draft's date all zeros."""
    filled = {plain(k): (k, str(v).strip()) for k, v in record.fields.items() if v and plain(k) in DATE_NAMES}
    for name in (name for name in DATE_NAMES if name in filled):
        value = filled[name][1][:30]
        if re.search(r"[1-9]\d|\d[1-9]", value) or ("date" in name and re.search("[a-z]", value)):
            return filled[name]
    return "", ""


def tag_names(values: Mapping[str, Iterable[object]]) -> list[str]:
    """The fields that may hold tags, the likeliest first. Beside names, flags and numbers are no tags."""
    usual = [name for wanted in USUAL_NAMES["tags"] for name in values if plain(name) == wanted]
    spaced = {
        name: re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name[:60]) for name in values if name not in usual
    }
    loose = [
        n for n in spaced if any(map(_TAG_WORD.fullmatch, spaced[n].split())) and not _ABOUT_TAGS.search(n)
    ]
    # `Document tags` says more than `category` does.
    ranked = sorted([*usual, *loose], key=lambda name: "tag" not in plain(name))
    worded = [
        n for n in ranked if plain(n) == "tags" or not all(_NO_NAME.fullmatch(str(v)) for v in values[n])
    ]
    return worded or usual or [name for name in loose if not any(values[name])]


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


def _choose_fields(
    records: Sequence[Record], layouts: Sequence[Sequence[str]], named: Named, path: Path
) -> dict[str, list[str]]:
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
        if part == "tags":
            present = tag_names({n: _values(records, n) for n in spelt if plain(n) in free})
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


def _values(records: Sequence[Record], name: str) -> Iterator[object]:
    return (record.fields.get(name) for record in records)


def _read(record: Record, names: Mapping[str, Sequence[str]]) -> Iterator[tuple[Page, Record] | Skipped]:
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
    parts: dict[str, Any] = {}
    for part, convert in _CONVERTERS.items():
        if names[part] and (value := record.get(names[part])) not in (None, ""):
            try:
                converted: Any = convert(value)
                if part in ("section_starts", "passages"):
                    Page(text, **{part: converted})
                parts[part] = converted
            except InputError as error:
                yield Skipped(f"{record.where}, {part}", f"{str(error).rstrip('.')}; the page is kept")
    yield Page(text, place=record.place, **parts), record


def string(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise InputError("not a string or a number")
    return str(value).strip()


def split_tags(value: object) -> list[str]:
    """The tags in a string, a list or a printed one, without the marks around them.

    >>> split_tags("#garden #C# [[seed starting]]"), split_tags([{"label": "a, b"}, "#c"])
    (['garden', 'C#', 'seed starting'], ['a, b', 'c'])
    """
    if isinstance(value, dict):  # one tag as an object, or several by their names
        value = [value] if isinstance(_tag_name(value), str) else list(value)
    if not isinstance(value, list | tuple):
        value = _listed(string(value))
    names = (string(_tag_name(tag) if isinstance(tag, dict) else tag) for tag in value if tag is not None)
    return [re.sub(r"^#?\[\[(.+)\]\]$|^[#＃](?=[^\W\d]|\d+[^\W\d])", r"\1", name) for name in names]


def _tag_name(tag: Mapping[str, object]) -> object:
    return Record("", tag).get(("name", "label", "title", "tag", "term", "value", "text", "slug"))


def _listed(text: str) -> Sequence[object]:
    if re.fullmatch(rf"(?:(?:{_MARKED_TAG})\s*+)++", text):
        return re.findall(_MARKED_TAG, text)
    if re.fullmatch(r"(<[^<>]+>)+|:([^\s:]+:)+", text):  # as Stack Exchange and Org write them
        return re.split("><" if text[0] == "<" else ":", text[1:-1])
    if re.fullmatch(r"\[(?!\[[^'\"]).{0,10000}\]", text, re.DOTALL):
        if _PRINTED_ARRAY.fullmatch(text):  # NumPy leaves out the commas
            return text.split("'")[1::2]
        # Without quotes, Python would make 3.1 of 3.10.
        if re.search("['\"]", text) and isinstance(printed := _printed(text), list):
            return printed
        text = text[1:-1]
    return re.split(f"[{TAG_SEPARATORS}]", text)


def _printed(value: object) -> object:
    """A list that went through a table's cell, as JSON or as Python prints it. Any other value stays."""
    for parse in (partial(json.loads, parse_float=str), ast.literal_eval) if isinstance(value, str) else ():
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return parse(str(value))
    return value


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
    "passages": _printed,
}
