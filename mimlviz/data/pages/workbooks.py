"""An Excel workbook with a sheet of pages."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import report
from mimlviz.core.records import Corpus
from mimlviz.data.files.archives import Archive
from mimlviz.data.files.reading import MAX_BYTES, Contents, check_size, naming, read_contents
from mimlviz.data.pages.fields import MAX_PAGES, Named
from mimlviz.data.pages.page_tables import HEAD, holds_pages, key_names, read_table
from mimlviz.data.tables.delimited import MAX_CELLS, Row, header_at, row_of, typed

MAX_ROWS = 2**20  # as in Excel


def read_workbook(path: Path, contents: Contents, named: Named) -> Corpus:
    """The first sheet with a header that names a text, or else the first with prose. Others are reported."""
    import openpyxl

    archive = Archive(path.absolute())
    check_size(path, archive.size(contents.members or ()))
    for name in contents.members or ():
        if name.endswith(".xml"):
            _check_part(path, archive, name)
    data = io.BytesIO(read_contents(path).data)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            sheets = openpyxl.load_workbook(data, read_only=True, data_only=True).worksheets
            with naming(path):
                heads = {sheet: head for sheet in sheets if (head := list(islice(_rows(sheet), HEAD)))}
                fitting = [sheet for sheet, head in heads.items() if holds_pages(head, named)]
            if not fitting:
                raise InputError(
                    f"{path} is a workbook that holds no pages. Name the column of text with --text NAME; "
                    "or, for bags, save its table as CSV."
                )
            chosen = max(fitting, key=lambda sheet: _is_named(heads[sheet], named))
            corpus = read_table(path, _rows(chosen), named, "xlsx")
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do
        raise InputError(f"{path} is a damaged workbook, or declares XML entities. Save it again.") from error
    reason = f"only the sheet {chosen.title!r} is read"
    others = [Skipped(f"sheet {sheet.title!r}", reason) for sheet in heads if sheet is not chosen]
    return replace(corpus, skipped=[*corpus.skipped, *others])


def _is_named(rows: list[Row], named: Named) -> bool:
    return any(map(key_names(named), rows[header_at(rows, key_names(named))].cells))


def _check_part(path: Path, archive: Archive, name: str) -> None:
    """Counted in the part's bytes, far sooner than it could be parsed."""
    with naming(f"{path}, {name}"):
        part = archive.read(name, MAX_BYTES)
    if part.count(b"</row>") > MAX_PAGES:
        raise InputError(f"{path} has a sheet of more than {MAX_PAGES:,} rows, the limit. Use a part of it.")
    if part.count(b"<") - part.count(b"</") > MAX_CELLS:
        raise InputError(
            f"{path} holds more than {MAX_CELLS:,} elements, the limit for a workbook. Save its table as CSV."
        )


def _rows(sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs declare them wrongly
    n_cells = 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if (n_cells := n_cells + len(values)) > MAX_CELLS or line > MAX_ROWS:
            raise InputError(f"It holds more than {MAX_CELLS:,} cells or {MAX_ROWS:,} rows, the limit.")
        if line % 1000 == 1:
            report("Reading the table")
        if row := row_of(line, [unescape(typed(value)).replace("\r\n", "\n") for value in values]):
            yield row
