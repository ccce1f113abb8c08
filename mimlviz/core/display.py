"""How results show themselves in a notebook: HTML in which users' text stays text, and DataFrames."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib import import_module
from typing import Any

MAX_ROWS = 10
# MathJax would take a user's dollar signs for a formula. Its versions know the class by different names.
_OPENING = '<div class="tex2jax_ignore mathjax_ignore">'


class Html(str):
    """Markup that was built here. Any other value is escaped."""


def html(value: object) -> Html:
    return value if isinstance(value, Html) else Html(escape(str(value)))


def shortened(text: str, most: int = 80) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: 10 * most].split())
    return line if len(line) <= most else line[: most - 3] + "..."


def html_table(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[object]], *, most: int = MAX_ROWS
) -> Html:
    """A caption over the first rows, for `_repr_html_`. Floats get three decimals.

    >>> table = html_table("Scores", ["text", "score"], [("a < b", 1 / 3)])
    >>> ">a &lt; b<" in table and ">0.333<" in table
    True
    """

    def row(name: str, cells: Sequence[object]) -> str:
        shown = (html(f"{cell:.3f}" if isinstance(cell, float) else cell) for cell in cells)
        return (
            "<tr>" + "".join(f'<{name} style="text-align:left">{cell}</{name}>' for cell in shown) + "</tr>"
        )

    listed = list(rows)
    body = "".join(row("td", cells) for cells in listed[:most])
    table = f"<table><thead>{row('th', header)}</thead><tbody>{body}</tbody></table>" if listed else ""
    more = f"<p>and {len(listed) - most:,} more</p>" if len(listed) > most else ""
    return Html(f"{_OPENING}<p>{html(caption)}</p>{table}{more}</div>")


def data_frame(*arguments: Any, **options: Any) -> Any:
    """`pandas.DataFrame(...)`, for a `to_frame`. pandas is optional."""
    try:
        pandas = import_module("pandas")
    except ImportError as error:
        raise ImportError("to_frame() needs pandas. Install it with: pip install pandas") from error
    return pandas.DataFrame(*arguments, **options)
