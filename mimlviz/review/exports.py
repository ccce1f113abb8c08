"""The reviewed tags as files. Each holds every tag that a page came with, and then those it gained."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from html import escape
from pathlib import Path

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import tracked
from mimlviz.core.records import Corpus
from mimlviz.data.files.reading import check_size, name_of
from mimlviz.data.pages.documents import MARKDOWN
from mimlviz.data.tables.tag_tables import TagRow, as_csv, as_jsonl, key_of
from mimlviz.review.retagging import with_tags
from mimlviz.review.source import Source

_UTF8_NAME = 0x800  # a zip member's flag
_BOOKMARKS_HEAD = """<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"""


@dataclass(frozen=True)
class Export:
    """`left` names the pages that could not be given their new tags, or have no place in this format."""

    name: str
    content: bytes
    left: Sequence[Skipped] = ()


def formats(source: Source) -> list[str]:
    """The endings of the files that these pages can be exported as."""
    corpus = source.data
    if not isinstance(corpus, Corpus):
        return []
    zipped = corpus.format == "markdown" and source.is_zip
    return ["zip"] * zipped + ["csv", "jsonl"] + ["html"] * any(page.url for page in corpus.pages)


def export(source: Source, added: Sequence[Sequence[str]], ending: str) -> Export:
    """`source` has the pages as they were read, with no fetched text, and `added` their new tags."""
    corpus = source.data
    if not isinstance(corpus, Corpus) or ending not in formats(source):
        raise InputError(f"These pages cannot be exported as {ending}.")
    name = f"{name_of(Path(source.name))}-tagged.{ending}"
    if ending == "zip":
        gains = {page.id: tags for page, tags in zip(corpus.pages, added, strict=True) if tags}
        return Export(name, *_retagged_zip(source, gains, key_of(corpus)))
    if ending == "html":
        return Export(name, *_bookmarks(corpus, added))
    rows = [
        TagRow.of(page, tags, key=key_of(corpus), added=", ".join(tags))
        for page, tags in zip(corpus.pages, added, strict=True)
    ]
    return Export(name, as_csv(rows) if ending == "csv" else as_jsonl(rows))


def _bookmarks(corpus: Corpus, added: Sequence[Sequence[str]]) -> tuple[bytes, list[Skipped]]:
    lines, left = [], []
    for page, gained in zip(corpus.pages, added, strict=True):
        if not page.url:
            left.append(Skipped(page.id, "it has no address"))
            continue
        tags = escape(",".join([*page.tags, *gained]))
        lines.append(f'<DT><A HREF="{escape(page.url)}" TAGS="{tags}">{escape(page.title or page.url)}</A>\n')
        if corpus.format == "bookmarks" and (note := page.text.removeprefix(page.title or page.url).strip()):
            lines.append(f"<DD>{escape(note)}\n")
    return "".join([_BOOKMARKS_HEAD, *lines, "</DL><p>\n"]).encode(), left


class _LocallyNamed(zipfile.ZipInfo):
    """Windows and macOS do not say how a name is encoded. zipfile guesses, and would write its guess back."""

    __slots__ = ()

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        return self.filename.encode("cp437"), self.flag_bits & ~_UTF8_NAME


def _twin(member: zipfile.ZipInfo) -> zipfile.ZipInfo:
    twin = copy(member)
    if not member.flag_bits & _UTF8_NAME and member.filename == member.orig_filename:
        twin.__class__ = _LocallyNamed
    return twin


def _retagged_zip(
    source: Source, gains: Mapping[str, Sequence[str]], key: str
) -> tuple[bytes, list[Skipped]]:
    """Every member keeps its place, name, date and mode, and its bytes unless it gains a tag."""
    out, waiting, left = io.BytesIO(), dict(gains), []
    try:
        with source.open() as file, zipfile.ZipFile(file) as old, zipfile.ZipFile(out, "w") as new:
            check_size(Path(source.name), sum(member.file_size for member in old.infolist()))
            new.comment = old.comment
            for member in tracked("Writing the zip", old.infolist()):
                raw = old.read(member)
                try:
                    if tags := waiting.pop(member.filename, None):
                        if not member.filename.lower().endswith(MARKDOWN):
                            raise InputError("it is not a Markdown file")
                        raw = with_tags(raw, tags, key=key)
                except InputError as error:
                    left.append(Skipped(member.filename, str(error)))
                new.writestr(_twin(member), raw)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot copy {source.name}: {error}. Export as CSV for mimlviz apply.") from error
    return out.getvalue(), left + [Skipped(name, "it is not in the zip") for name in waiting]
