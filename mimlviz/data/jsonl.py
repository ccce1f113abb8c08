"""JSON Lines, plain or gzip: one page an object, one object a line."""

import gzip
import json
from collections.abc import Mapping
from pathlib import Path

from mimlviz.errors import InputError
from mimlviz.records import Corpus, Page, Skipped


def read_jsonl(path: Path, named: Mapping[str, str | None]) -> Corpus:
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    pages, skipped = [], []
    for number, line in enumerate((gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).splitlines(), 1):
        try:
            pages.append(Page(**json.loads(line)))
        except ValueError as error:
            skipped.append(Skipped(f"line {number}", str(error)))
    return Corpus(pages, skipped=skipped, name=path.name.split(".")[0])
