"""JSON Lines, plain or gzip: one page an object, one object a line."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path

from mimlviz.data.fields import Record, corpus_of
from mimlviz.data.files import Contents, decode
from mimlviz.errors import InputError, Skipped
from mimlviz.records import Corpus

# Decimal keeps the tag 3.10 apart from 3.1. Python writes a missing value as NaN. People type tabs.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_PADDING = re.compile("[\\s,\ufeff\0\x1a]*")
# Another format is refused after this many lines with no object, not read to its end.
_PATIENCE = 100


def read_jsonl(path: Path, contents: Contents, named: Mapping[str, str | None]) -> Corpus:
    """Read every line that can be read, and report the others."""
    return corpus_of(list(_entries(path, contents)), named, path)


def _entries(path: Path, contents: Contents) -> Iterator[Record | Skipped]:
    n_objects, number, line = 0, 0, b"\n"
    bad: list[Skipped] = []
    for number, line in enumerate(contents.lines(), 1):
        if not (n_objects or bad) and re.match(rb"\s*(\[\s*(\{|$)|\{\s*\n)", line):
            raise _other_format(path, "it is a JSON array, or has objects spread over several lines")
        where = f"line {number}"
        try:
            for fields in _objects(decode(line)):
                n_objects += 1
                yield Record(where, fields)
        except InputError as error:
            bad.append(Skipped(where, str(error)))
            if contents.cut_off and not line.endswith(b"\n"):
                break
            yield bad[-1]
        if not n_objects and len(bad) == _PATIENCE:
            break
    else:
        number += 1
    if bad and not n_objects and not contents.cut_off:
        raise _other_format(path, f"{bad[0].where}: {bad[0].reason}")
    if contents.cut_off:
        yield Skipped(f"line {number}", "the gzip file is cut off here, and the rest is missing")


def _objects(line: str) -> Iterator[dict[str, object]]:
    """The line's objects: more than one where files with no final line break were joined."""
    at = 0
    while (padding := _PADDING.match(line, at)) and padding.end() < len(line):
        try:
            value, at = _DECODER.raw_decode(line, padding.end())
        except json.JSONDecodeError as error:
            if error.pos >= len(line.rstrip()) or error.msg.startswith("Unterminated"):
                raise InputError("the JSON is cut off before its end") from error
            if re.search(r",\s*[]}]$", line[: error.pos + 1]) or "trailing comma" in error.msg:
                raise InputError("JSON allows no comma before a closing bracket") from error
            raise InputError(f"not valid JSON at column {error.pos + 1} ({error.msg})") from error
        except RecursionError as error:
            raise InputError("the JSON is nested too deeply") from error
        except (ValueError, ArithmeticError) as error:
            raise InputError("a number is too large") from error
        if not isinstance(value, dict):
            raise InputError("not a JSON object")
        yield value


def _other_format(path: Path, why: str) -> InputError:
    return InputError(
        f"Cannot read {path} ({why}). For texts, this release reads only JSON Lines, plain or gzip: "
        'one object a line, such as {"title": "Roses", "text": "Prune in March.", "tags": ["garden"]}. '
        "For bags, it reads MATLAB, relational ARFF, CSV, and a folder or zip file of pictures."
    )
