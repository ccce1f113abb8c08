"""A pandas DataFrame, read through its own methods, so that pandas need not be installed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mimlviz.core.records import Corpus
from mimlviz.data.pages.fields import limited
from mimlviz.data.pages.page_tables import corpus_of_columns
from mimlviz.data.tables.delimited import Column, typed

_NAME = Path("DataFrame")


def is_frame(data: object) -> bool:
    return all(hasattr(data, name) for name in ("columns", "index", "items", "isna"))


def read_frame(frame: Any, named: Mapping[str, Any]) -> Corpus:
    places = limited((f"row {label}" for label in frame.index), _NAME)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        Column(str(name), ["" if gap else _cell(v) for v, gap in zip(series, series.isna(), strict=True)])
        for name, series in frame.items()
    ]
    return corpus_of_columns(_NAME, columns, places, named, "dataframe")


def _cell(value: object) -> str:
    """As a table would print it."""
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple | np.ndarray):
        given = (v for v in value if isinstance(v, str) or typed(v) not in ("", "nan", "<NA>"))
        return repr([v if isinstance(v, dict) else typed(v) for v in given])
    return value.decode(errors="replace") if isinstance(value, bytes) else typed(value)
