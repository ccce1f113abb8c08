"""Adding tags to a Markdown file's front matter, in its own style, with every other byte left as it is."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mimlviz.core.errors import InputError
from mimlviz.core.records import Page
from mimlviz.data.files.reading import decoded
from mimlviz.data.pages.fields import plain
from mimlviz.data.pages.front_matter import FrontMatter, find_front_matter, tags_key, tags_under

_LINE_END = re.compile(r"\r\n?|\n")
# What every YAML reader takes for a string when it stands unquoted.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d_](?:[\w.+/-]|(?<! )#| )*")
_TOML_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|#[^\r\n]*|[\[\]]|[^\s,\[\]#]+""")

_Edit = tuple[int, int, str]  # put this text in place of source[start:stop]


def with_tags(raw: bytes, tags: Iterable[str], *, key: str | None = None) -> bytes:
    """The file with those of `tags` that it lacks, under `key` or else wherever it keeps its tags.

    `key` may list several, as `Corpus.fields` does; the first serves a file that has none of them.
    Each way of writing them is read back, and used only if nothing else has changed. If none is, an
    InputError gives the reason alone.

    >>> with_tags(b"---\\ntags: [garden]  # mine\\n---\\nSow.", ["Garden", "2020"])
    b'---\\ntags: [garden, "2020"]  # mine\\n---\\nSow.'
    """
    wanted = Page("", tags=list(tags)).tags
    if not wanted:
        return raw
    text, encoding = decoded(raw)
    if "\0" in text or not raw.endswith(body := text.encode(encoding, "replace")):
        raise InputError("its encoding is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    eol = found[0] if (found := _LINE_END.search(text)) else "\n"
    text, matter = _with_front_matter(text, eol)
    fields = matter.fields()
    key = _own_key(fields, key.split(", ")) if key else tags_key(fields) or "tags"
    old = tags_under(fields, key)
    if not (new := Page("", tags=[*old, *wanted]).tags[len(old) :]):
        return raw
    addition = _Addition(matter.source, key, old, new, eol, encoding)
    for start, stop, added in addition.in_yaml() if matter.style == "yaml" else addition.in_toml():
        changed = text[: matter.start + start] + added + text[matter.start + stop :]
        with suppress(InputError, UnicodeError):
            after = again.fields() if (again := find_front_matter(changed)) else {}
            if tags_under(after, key) == (*old, *new) and after | {key: 0} == fields | {key: 0}:
                return raw.removesuffix(body) + changed.encode(encoding)  # after any byte order mark
    raise InputError(f"its {key} are written in a way that cannot be added to safely")


def _own_key(fields: Mapping[str, object], keys: Sequence[str]) -> str:
    """The key that the reader takes, as the file spells it."""
    own = [key for key in fields if plain(key) in map(plain, keys)]
    return min(own, key=lambda key: not fields[key], default=keys[0])


def _with_front_matter(text: str, eol: str) -> tuple[str, FrontMatter]:
    if matter := find_front_matter(text):
        return text, matter
    if re.match(r"""\s*(?:(?:---|\+\+\+)\s+["']?[\w-]+["']?\s*[:=]|\{\s*")""", text):
        raise InputError("its front matter is not closed, or is JSON")
    return _with_front_matter(f"---{eol}---{eol}{text}", eol)


@dataclass(frozen=True)
class _Addition:
    """The edits that might add the `new` tags to front matter, the least intrusive first."""

    source: str
    key: str
    old: Sequence[str]
    new: Sequence[str]
    eol: str
    encoding: str

    def in_yaml(self) -> Iterator[_Edit]:
        import yaml

        source, end = self.source, len(self.source)
        try:
            root: Any = yaml.compose(source.replace("\t", " "), yaml.BaseLoader)
        except yaml.YAMLError:
            return
        value = {name.value: node for name, node in root.value if name.id == "scalar"} if root else {}
        if (node := value.get(self.key)) is None:
            name = " " * (root.start_mark.column if root else 0) + self._written(self.key, "")
            if dash := re.search(r"(?m)^ *- ", source):
                yield end, end, f"{name}:{self.eol}{self._lines(dash[0], '')}"
            yield end, end, f"{name}: {self._list(self.new, '')}{self.eol}"
            return
        start, stop = node.start_mark.index, node.end_mark.index
        if node.id == "scalar":
            yield from self._in_string(start, stop, node.style or "", "")
        elif node.id == "sequence":
            items = [(item.start_mark.index, item.end_mark.index) for item in node.value]
            if node.flow_style:
                yield self._in_list(start, items, "")
            elif line_end := _LINE_END.search(source, items[-1][1]):
                last = items[-1][0]
                dash = re.match(r"[ \t]*-[ \t]*", source[last - node.value[-1].start_mark.column :])
                lead = dash[0].rstrip() + " " if dash else " " * node.start_mark.column + "- "
                yield line_end.end(), line_end.end(), self._lines(lead, self._quote_at(last, ""))

    def in_toml(self) -> Iterator[_Edit]:
        source, name = self.source, re.escape(self.key)
        for found in re.finditer(rf"""(?<![^\r\n])[ \t]*["']?{name}["']?[ \t]*=[ \t]*""", source):
            tokens = (token for token in _TOML_TOKEN.finditer(source, found.end()) if token[0][0] != "#")
            if (first := next(tokens, None)) and first[0] == "[":
                items = []
                while (token := next(tokens, None)) and token[0] != "]":
                    items.append(token.span())
                yield self._in_list(first.start(), items, '"')
            elif first:
                yield from self._in_string(*first.span(), self._quote_at(first.start(), ""), '"')
        name = self.key if re.fullmatch(r"[A-Za-z0-9_-]+", self.key) else self._written(self.key, '"')
        line = name + " = " + self._list(self.new, '"') + self.eol
        # A key after a table's heading would belong to that table.
        for table in re.finditer(r"(?<![^\n])\s*\[|\Z", source):
            yield table.start(), table.start(), line

    def _in_list(self, start: int, items: Sequence[tuple[int, int]], quote: str) -> _Edit:
        if not items:
            return start + 1, start + 1, self._list(self.new, quote)[1:-1]
        last, stop = items[-1]
        before = self.source[items[-2][1] if len(items) > 1 else start + 1 : last]
        own_line = re.search(r"(?:\r\n?|\n)[ \t]*\Z", before)
        comma = "," + (own_line[0] if own_line else "" if before == "," else " ")
        return stop, stop, "".join(comma + self._written(t, self._quote_at(last, quote)) for t in self.new)

    def _in_string(self, start: int, stop: int, own_quote: str, quote: str) -> Iterator[_Edit]:
        """Several tags in one string get more of the same. Failing that, the value becomes a list."""
        if own_quote in ("|", ">"):
            stop = start + len(self.source[start:stop].rstrip())
        elif len(self.old) > 1:
            separator = re.search(r"[,;|] ?", self.source[start:stop])
            end = stop - len(own_quote)
            yield end, end, "".join((separator[0] if separator else " ") + tag for tag in self.new)
        listed = self._list([*self.old, *self.new], self._quote_at(start, quote))
        yield start, stop, " " * (start == stop) + listed

    def _quote_at(self, at: int, otherwise: str) -> str:
        return self.source[at] if self.source.startswith(("'", '"'), at) else otherwise

    def _list(self, tags: Sequence[str], quote: str) -> str:
        return "[" + ", ".join(self._written(tag, quote) for tag in tags) + "]"

    def _lines(self, lead: str, quote: str) -> str:
        return "".join(lead + self._written(tag, quote) + self.eol for tag in self.new)

    def _written(self, tag: str, quote: str) -> str:
        """With the quotes asked for if they will do, or else in double ones, which both languages share."""

        def as_it_is(text: str) -> bool:
            return text.isprintable() and text.encode(self.encoding, "ignore").decode(self.encoding) == text

        if as_it_is(tag) and (_PLAIN.fullmatch(tag) if not quote else quote == "'" and "'" not in tag):
            return quote + tag + quote
        escaped = ("\\" + c if c in '"\\' else c if as_it_is(c) else f"\\U{ord(c):08x}" for c in tag)
        return '"' + "".join(escaped) + '"'
