"""The one look of every plot. Colours are CSS variables, which the browser fills in for light or dark."""

from typing import Any

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, SOFT, FAINT, LINE = "var(--mv-ink)", "var(--mv-soft)", "var(--mv-faint)", "var(--mv-line)"
PAPER, GOOD, BAD, HALO = "var(--mv-paper)", "var(--mv-good)", "var(--mv-bad)", "var(--mv-halo)"
CLEAR = "rgba(0,0,0,0)"
N_COLOURS = 8
FONT = '"Segoe UI", -apple-system, Roboto, "Helvetica Neue", Arial, sans-serif'
RAMP = [[0, "var(--mv-ramp-low)"], [1, "var(--mv-ramp-high)"]]


def colour(index: int) -> str:
    return f"var(--mv-c{index % N_COLOURS})"


def plain(text: str) -> str:
    """Users' text for a plot, where plotly would otherwise read tags and entities in it."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def axis(title: str | None = None, **options: Any) -> dict[str, Any]:
    return {
        "title": {"text": title or "", "standoff": 4, "font": {"size": 12}},
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
        "gridcolor": LINE,
        "showline": False,
        "ticks": "",
        "tickfont": {"size": 12},
    } | options


def figure(data: list[Trace], margin: tuple[int, int, int, int], **layout: Any) -> Figure:
    """A figure in the theme. The margins run top, right, bottom, left."""
    themed = {
        "margin": dict(zip("trbl", margin, strict=True)),
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"family": FONT, "size": 13, "color": SOFT},
        "hoverlabel": {
            "bgcolor": PAPER,
            "bordercolor": FAINT,
            "font": {"family": FONT, "size": 13, "color": INK},
            "align": "left",
        },
        "showlegend": False,
        "hovermode": "closest",
        "dragmode": False,
    }
    return {"data": data, "layout": themed | layout}


def scatter(x: Any, y: Any, mode: str, **options: Any) -> Trace:
    return {"type": "scatter", "mode": mode, "x": x, "y": y, "hoverinfo": "skip"} | options


def bars(x: Any, y: Any, **options: Any) -> Trace:
    return {"type": "bar", "x": x, "y": y, "hoverinfo": "skip"} | options


def numbers(values: Any, digits: int = 6) -> Any:
    """An array as lists, short enough to send on every move of a slider."""
    return values.round(digits).tolist()
