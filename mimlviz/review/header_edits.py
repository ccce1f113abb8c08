"""The edits that might add tags to a file's header, each in that header's own style."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

LINE_END = re.compile(r"\r\n?|\n")
# What every YAML reader takes for a string when it stands unquoted.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d_](?:[\w.+/-]|(?<! )#| )*")
_TOML_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|#[^\r\n]*|[\[\]]|[^\s,\[\]#]+""")

_Edit = tuple[int, int, str]  # put this text in place of source[start:stop]


@dataclass(frozen=True)
class Addition:
    """Gives edits that might add the `new` tags to `source`, the least intrusive first. None is checked.

    `key` has a dot if it is inside a table, as Zola's taxonomies.tags is.
    """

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
        table, _, name = self.key.rpartition(".")
        indent, listed = " " * (root.start_mark.column if root else 0), self._list(self.new, "")
        if table and (root := _value_of(root, table)) is None:
            yield end, end, f"{indent}{table}:{self.eol}{indent}  {name}: {listed}{self.eol}"
        elif (node := _value_of(root, name)) is None and table:
            at, inner = root.start_mark.index, " " * root.start_mark.column
            yield at, at, f"{name}: {listed}{self.eol}{inner}"
        elif node is None:
            if dash := re.search(r"(?m)^ *- ", source):
                yield end, end, f"{indent}{self._written(name, '')}:{self.eol}{self._lines(dash[0], '')}"
            yield end, end, f"{indent}{self._written(name, '')}: {listed}{self.eol}"
        elif node.id == "scalar":
            yield from self._in_string(node.start_mark.index, node.end_mark.index, node.style or "", "")
        elif node.id == "sequence" and node.flow_style:
            items = [(item.start_mark.index, item.end_mark.index) for item in node.value]
            yield self._in_list(node.start_mark.index, items, "")
        elif node.id == "sequence":
            last = inmost = node.value[-1]
            while inmost.id != "scalar" and not inmost.flow_style:  # such a node ends at the next key
                inmost = inmost.value[-1] if inmost.id == "sequence" else inmost.value[-1][1]
            if line_end := LINE_END.search(source, inmost.end_mark.index):
                at = last.start_mark.index
                dash = re.match(r"[ \t]*-[ \t]*", source[at - last.start_mark.column :])
                lead = dash[0].rstrip() + " " if dash else " " * node.start_mark.column + "- "
                yield line_end.end(), line_end.end(), self._lines(lead, self._quote_at(at, ""))

    def in_toml(self) -> Iterator[_Edit]:
        source, (table, _, name) = self.source, self.key.rpartition(".")
        for found in re.finditer(
            rf"""(?<![^\r\n.{{,])[ \t]*["']?{re.escape(name)}["']?[ \t]*=[ \t]*""", source
        ):
            tokens = (token for token in _TOML_TOKEN.finditer(source, found.end()) if token[0][0] != "#")
            if (first := next(tokens, None)) and first[0] == "[":
                items = []
                while (token := next(tokens, None)) and token[0] != "]":
                    items.append(token.span())
                yield self._in_list(first.start(), items, '"')
            elif first:
                yield from self._in_string(*first.span(), self._quote_at(first.start(), ""), '"')
        name = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else self._written(name, '"')
        pair = name + " = " + self._list(self.new, '"')
        # A key belongs to the table whose heading is above it, so the end of each is tried.
        ends = [found.start() for found in re.finditer(r"(?<![^\n])\s*(\[|\Z)", source)]
        yield from ((end, end, pair + self.eol) for end in ends)
        if table and not re.search(rf"(?m)^\s*{re.escape(table)}\s*[.=]", source):
            yield ends[-1], ends[-1], f"{self.eol}[{table}]{self.eol}{pair}{self.eol}"
        elif table and (inline := re.search(rf"{re.escape(table)}\s*=\s*\{{", source)):
            yield from ((inline.end(), inline.end(), f" {pair}{comma}") for comma in (",", " "))
        elif table:
            yield ends[0], ends[0], f"{table}.{pair}{self.eol}"

    def in_lines(self, colon: str) -> Iterator[_Edit]:
        """Pelican's `Tags: a, b`, whose list may go on in indented lines, and Logseq's `tags:: a, b`."""
        source, line = self.source, r"[^\r\n]*?(?=[ \t]*(?:[\r\n]|\Z))"
        more = rf"(?:[ \t]*{self.eol}( {{4,}}){line})*"
        own = rf"(?i)(?<![^\r\n])(?:- |\.\. |  )?{re.escape(self.key)}{colon}({line}){more}"
        if found := re.search(own, source):
            if found[2] and colon == ":":
                yield found.end(), found.end(), "".join(self.eol + found[2] + tag for tag in self.new)
            comma = "; " if ";" in found[1] else ", "
            yield found.end(1), found.end(1), (comma if self.old else " ") + comma.join(self.new)
        else:
            name = self.key.capitalize() if source[:1].isupper() else self.key
            lead = self.eol * (source[-1:] not in "\r\n") + "  " * source.startswith("- ")
            yield len(source), len(source), f"{lead}{name}{colon} {', '.join(self.new)}{self.eol}"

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
            end = stop - len(own_quote)
            for separator in (*re.findall(r"[,;|，；、] ?", self.source[start:stop])[:1], " "):
                yield end, end, "".join(separator + tag for tag in self.new)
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


def _value_of(mapping: Any, key: str) -> Any:
    pairs = mapping.value if mapping and mapping.id == "mapping" else []
    return {name.value: node for name, node in pairs if name.id == "scalar"}.get(key)
