"""A Markdown file's YAML or TOML front matter, with every value as it was typed."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from mimlviz.core.errors import InputError
from mimlviz.core.records import Page
from mimlviz.data.files.reading import Contents
from mimlviz.data.pages.fields import split_tags

TAG_KEYS = ("tags", "topics", "categories", "keywords", "tag", "category")
MAX_CHARACTERS = 100_000
MAX_DEPTH = 50
_OPENING = re.compile(r"\ufeff?\s*(---|\+\+\+)[ \t]*(?:\r\n?|\n)")
_CLOSING = {
    fence: re.compile(rf"(?<=[\r\n])(?:{closing})[ \t]*(?:\r\n?|\n|\Z)")
    for fence, closing in (("---", r"---+|\.\.\."), ("+++", r"\+\+\+"))
}
_KEY = re.compile(r"""^["']?(\w[\w -]{0,99})["']?[ \t]{0,99}[:=]""", re.MULTILINE)
_DEEP_KEY = re.compile(rf"^(?:[^.=\n]*+\.){{{MAX_DEPTH}}}[^=\]\n]*+[=\]]", re.MULTILINE)
_TOO_DEEP = f"its front matter is nested more than {MAX_DEPTH} deep, the limit"


@dataclass(frozen=True)
class FrontMatter:
    """`source` is `text[start:end]`, the whole lines between the fences. The body is `text[body:]`."""

    style: Literal["yaml", "toml"]
    source: str
    start: int
    end: int
    body: int

    def fields(self) -> dict[str, object]:
        """The keys and their values, or an InputError that gives the reason alone.

        >>> find_front_matter("---\\ntags: [2020, no, 3.10]\\n---\\nText.").fields()
        {'tags': ['2020', 'no', '3.10']}
        """
        return self._parse(self._tidied())

    def salvaged(self) -> dict[str, object]:
        """What can be read key by key, where `fields` fails."""
        source = self._tidied() if len(self.source) <= MAX_CHARACTERS else ""
        keys = list(_KEY.finditer(source))[:200]
        found: dict[str, object] = {}
        for key, stop in zip(keys, [*(key.start() for key in keys[1:]), len(source)], strict=False):
            if key[1].strip().casefold() == "title":  # the usual fault is a colon in an unquoted title
                found[key[1].strip()] = source[key.end() : stop].strip()
            with suppress(InputError):
                found |= self._parse(source[key.start() : stop])
        return found

    def _tidied(self) -> str:
        """YAML forbids the tabs that editors leave, and that site generators accept."""
        if len(self.source) > MAX_CHARACTERS:
            raise InputError(f"its front matter holds more than {MAX_CHARACTERS:,} characters, the limit")
        return re.sub("\r\n?", "\n", self.source).replace("\t", "  ")

    def _parse(self, source: str) -> dict[str, object]:
        return _yaml(source) if self.style == "yaml" else _toml(source)


def find_front_matter(text: str) -> FrontMatter | None:
    """The front matter, if the text starts with some. Offsets count a byte order mark and any CR."""
    if not (opening := _OPENING.match(text)):
        return None
    if not (closing := _CLOSING[opening[1]].search(text, opening.end())):
        return None
    source = text[opening.end() : closing.start()]
    lines = [line.strip() for line in source[:MAX_CHARACTERS].splitlines()]
    if not any(map(_KEY.match, lines)) and any(line and not line.startswith("#") for line in lines):
        return None  # prose between two rules
    style: Literal["yaml", "toml"] = "yaml" if opening[1] == "---" else "toml"
    return FrontMatter(style, source, opening.end(), closing.start(), closing.end())


def has_front_matter(contents: Contents, _: object = None) -> bool:
    return find_front_matter(contents.start()) is not None


def tags_key(fields: Mapping[str, object]) -> str | None:
    """The key that holds the tags, as the file spells it."""
    return next((key for usual in TAG_KEYS for key in fields if key.casefold() == usual), None)


def tags_under(fields: Mapping[str, object], key: str | None) -> tuple[str, ...]:
    """A key's tags. One string is split at commas or, in a Jekyll post, which has a `layout`, at spaces."""
    if key is None or (value := fields.get(key)) is None:
        return ()
    if "layout" in fields and isinstance(value, str) and not re.search("[,;|]", value):
        value = value.split()
    return tuple(Page("", tags=split_tags(value)).tags)


def _toml(source: str) -> dict[str, object]:
    if _DEEP_KEY.search(source):  # tomllib takes memory by the square of its length
        raise InputError(_TOO_DEEP)
    try:
        return tomllib.loads(source, parse_float=str)
    except RecursionError as error:
        raise InputError(_TOO_DEEP) from error
    except ValueError as error:
        raise InputError(f"its front matter is not valid TOML ({error})") from error


def _yaml(source: str) -> dict[str, object]:
    """Built from the parser's events, so that no type is guessed, no code is run and no alias is copied."""
    import yaml

    events: Iterator[Any] = yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    anchors: dict[str | None, object] = {}

    def value_of(event: Any, depth: int) -> object:
        value: object
        if depth > MAX_DEPTH:
            raise InputError(_TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor)
        if isinstance(event, yaml.ScalarEvent):
            is_null = depth == 1 and not event.style and event.value in ("", "~", "null")
            value = None if is_null else event.value
        else:
            value = items = []
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                items.append(value_of(inner, depth + 1))
            if isinstance(event, yaml.MappingStartEvent):
                value = {k: v for k, v in zip(items[::2], items[1::2], strict=True) if isinstance(k, str)}
        anchors[event.anchor] = value
        return value

    try:
        roots = [value_of(event, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 2}" if mark else ""
        raise InputError(f"its front matter is not valid YAML{where}") from error
    if roots and not isinstance(roots[0], dict):
        raise InputError("its front matter is not a list of keys and values")
    return roots[0] if roots and isinstance(roots[0], dict) else {}
