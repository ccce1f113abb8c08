"""The similarity curve over its rows of tags, and the equations at one of its gaps."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from textwrap import wrap
from typing import Any

import numpy as np
from markupsafe import Markup

from mimlviz.bags.tiling import Cut, Gap
from mimlviz.core.arrays import Floats
from mimlviz.passages.located import Located
from mimlviz.study.page import Cutting
from mimlviz.ui import theme
from mimlviz.ui.html import clip, count, el, join, key
from mimlviz.ui.theme import (
    CLEAR,
    FAINT,
    INK,
    LINE,
    PAPER,
    SOFT,
    Figure,
    Trace,
    axis,
    colour,
    scatter,
    stroke,
)
from mimlviz.views.explore.lit import TagRows

_MOST_NUMBERED = 30
_UNDER = 0.07  # the room below the curve for the windows' bars, as a share of its height
_ROW, _ROWS, _DEPTHS = 0.095, 0.5, 0.2  # of the figure's height


def _top(similarity: Floats) -> float:
    return round(max(float(similarity.max(initial=0)), 0.05) * 1.22, 6)


def _bands(name: str, spans: Sequence[range], top: float, **marker: object) -> Trace:
    middles, widths = [(s.start + s.stop) / 2 for s in spans], [len(s) for s in spans]
    return theme.bars(middles, [top] * len(spans), name=name, width=widths, marker=marker)


def _areas(name: str, outlines: Iterable[Iterable[Sequence[float]]], fill: str, **options: Any) -> Trace:
    return theme.paths(outlines, "none", name=name, fill="toself", fillcolor=fill, **options)


def curve_figure(
    cutting: Cutting, rows: TagRows | None = None, *, depths: bool = True, narrow: bool = False
) -> Figure:
    return cut_figure(cutting.cut, rows, cutting.known or (), depths=depths, narrow=narrow)


def cut_figure(
    cut: Cut, rows: TagRows | None, known: Sequence[int] = (), *, depths: bool = True, narrow: bool = False
) -> Figure:
    """Gap g, after sentence g, is drawn at x = g, so sentence i (from 0) spans i to i + 1."""
    n, top = len(cut.sentences), _top(cut.similarity)
    valleys = {at + 1: False for at in np.flatnonzero(cut.depth > 0).tolist()}  # and whether each is cut
    valleys |= {at: True for at in cut.boundaries if at in valleys and cut.threshold is not None}
    data, axes, floor, left = _curve_traces(cut, rows, valleys), {}, 0.0, 0
    if rows and rows.tags:
        floor = min(_ROW * len(rows.tags), _ROWS - depths * _DEPTHS / 2)
        tags, left = theme.named_rows(rows.tags, rows.selected, 60 if narrow else theme.NAME_WIDTH)
        data, axes["yaxis3"] = data + _row_traces(rows, "y3"), tags | {"domain": [0, floor]}
    if depths:
        deepest = 1.15 * max(float(cut.depth.max(initial=0)), cut.threshold or 0, 0.02)
        axes["yaxis2"] = axis("depth", range=[0, deepest], domain=[floor + 0.04, floor + _DEPTHS], nticks=3)
        data, floor = data + _depth_traces(cut, valleys), floor + _DEPTHS + 0.02
    if depths and known:
        wedge = {"marker": {"symbol": "triangle-down", "size": 11, "color": INK}, "showlegend": True}
        data += [
            scatter([*known], [top] * len(known), "markers", name="author's break", cliponaxis=False) | wedge
        ]
    ticks = {"tickformat": "d", **({"dtick": 1} if n < 12 else {})}
    return theme.figure(
        data,
        (6, 8, 34, max(left, 50 if rows is None else 70)),
        xaxis=axis("gap after sentence", range=[0, n], anchor="free", position=0, **ticks),
        yaxis=axis("similarity", range=[-_UNDER * top, top], domain=[floor, 1], nticks=5),
        shapes=[theme.uprights(cut.boundaries, stroke(SOFT, 0.7 if n < 150 else 0.3))] * bool(cut.boundaries),
        hovermode="x",
        hoverdistance=-1,
        barmode="overlay",
        **axes,
    )


def _curve_traces(cut: Cut, rows: TagRows | None, valleys: Mapping[int, bool]) -> list[Trace]:
    """With `rows`, a section has the hue of the tag that it earns. With none, each has its own."""
    n, top, heights = len(cut.sentences), _top(cut.similarity), theme.numbers(cut.similarity)
    sections = [range(a, b) for a, b in pairwise([0, *cut.boundaries, n])]
    shades = [colour(at) for at in range(len(sections))]
    if rows is not None:
        shades = [FAINT if row is None else colour(rows.hues[row]) for row in rows.earned(sections)]
    hills: dict[str, list[Any]] = {}
    for section, shade in zip(sections, shades, strict=True):
        if gaps := range(max(section.start, 1), min(section.stop, n - 1) + 1):
            outline = [(gaps[0], 0), *((at, heights[at - 1]) for at in gaps), (gaps[-1], 0)]
            hills.setdefault(shade, []).append(outline)
    line = {"name": "similarity", "line": stroke(INK, 2 if n < 150 else 1), "hoverinfo": "none"}
    traces = [
        _bands("sections", sections, top, color=shades, opacity=0.1),
        *(_areas("hills", outlines, shade, opacity=0.38) for shade, outlines in hills.items()),
        scatter([*range(1, n)], heights, "lines" if n > 2 else "markers", customdata=[*range(n - 1)], **line),
    ]
    for name, fill, is_cut in (("cut", INK, True), ("valley left uncut", PAPER, False)):
        x = [at for at in valleys if valleys[at] == is_cut]
        dot = {"marker": {"size": 9 if n < 80 else 6, "color": fill, "line": stroke(INK, 1.5)}}
        traces.append(scatter(x, [heights[at - 1] for at in x], "markers", name=name, showlegend=True, **dot))
    roomy = {
        (s.start + s.stop) / 2: str(at) for at, s in enumerate(sections, 1) if len(s) * _MOST_NUMBERED >= n
    }
    words = {"text": [*roomy.values()], "textposition": "bottom center", "textfont": theme.font(SOFT)}
    return [*traces, scatter([*roomy], [0.97 * top] * len(roomy), "text", name="numbers", **words)]


def _depth_traces(cut: Cut, valleys: Mapping[int, bool]) -> list[Trace]:
    n, depths = len(cut.sentences), theme.numbers(cut.depth[cut.depth > 0])
    look = {
        "width": min(max(n / 120, 0.15), 1),
        "marker": {"color": [(FAINT, INK)[c] for c in valleys.values()]},
    }
    traces = [theme.bars([*valleys], depths, name="depths", yaxis="y2", **look)]
    if cut.threshold is not None:
        level = max(cut.threshold, 0)  # a threshold below 0 passes every valley, as 0 does
        look = {"line": stroke(INK, 1.5, dash="dash"), "cliponaxis": False, "showlegend": True}
        traces.append(scatter([0, n], [level] * 2, "lines", name="threshold", yaxis="y2", **look))
    return traces


def _row_traces(rows: TagRows, yaxis: str, first: float = 0) -> list[Trace]:
    """A row per tag, with a bar as tall as each passage's strength. The last trace is for the pointer."""
    n = len(rows.strengths[0])
    inset = 0.06 if n < 80 else 0

    def box(left: float, right: float, row: int, height: float = 1) -> list[tuple[float, float]]:
        foot, head = row + 0.42, round(row + 0.42 - 0.84 * height, 2)
        return [(first + x, y) for x, y in ((left, foot), (left, head), (right, head), (right, foot))]

    traces = [_areas("tracks", [box(0, n, row) for row in range(len(rows.tags))], LINE, opacity=0.35)]
    for row, (tag, hue, strengths) in enumerate(zip(rows.tags, rows.hues, rows.strengths, strict=True)):
        if tag == rows.selected:
            traces.append(_areas("selected row", [box(0, n, row)], colour(hue), opacity=0.12))
        lit = [box(at + inset, at + 1 - inset, row, height) for at, height in enumerate(strengths) if height]
        traces.append(_areas(f"row: {theme.plain(tag)}", lit, colour(hue)))
    cells = scatter([first + at + 0.5 for at in range(n)], [0] * n, "none", name="rows", hoverinfo="none")
    return [trace | {"yaxis": yaxis} for trace in (*traces, cells | {"meta": "rows"})]


def rows_figure(rows: TagRows, found: Located) -> Figure:
    """The rows alone. Pointing at a passage shows its text and scores."""
    traces, (tags, left) = _row_traces(rows, "y", first=0.5), theme.named_rows(rows.tags)
    hover, scores = [], found.scores[:, [found.tags.index(tag) for tag in rows.tags]]
    for (start, end), own in zip(found.spans, scores, strict=True):
        lines = [*wrap(clip(found.text[start:end], 240), 60), *map("{:+.2f} {}".format, own, rows.tags)]
        hover.append("<br>".join(map(theme.plain, lines)))
    traces[-1] |= {"hovertext": hover, "hoverinfo": "text", "customdata": theme.numbers(scores)}
    ticks = {"dtick": 1 + len(hover) // 20, "tick0": 1, "range": [0.5, len(hover) + 0.5]}
    xaxis = axis("passage; the taller its bar, the more it is about the tag", **ticks)
    yaxis = tags | {"title": axis("tag")["title"]}
    return theme.figure(traces, (0, 8, 34, left + 16), xaxis=xaxis, yaxis=yaxis, hovermode="x")


def window_figure(figures: Mapping[int, Figure], active: int) -> Figure:
    """One page's figures for several windows, under plotly's own slider, which needs no Python."""
    owners = [window for window, one in figures.items() for _ in one["data"]]
    data = [trace | {"visible": window == active} for window, one in figures.items() for trace in one["data"]]

    def step(window: int, layout: dict[str, Any]) -> dict[str, Any]:
        ranges = {f"{name}.range": layout[name]["range"] for name in ("yaxis", "yaxis2") if name in layout}
        changes = [{"visible": [own == window for own in owners]}, ranges | {"shapes": layout["shapes"]}]
        return {"label": str(window), "method": "update", "args": changes}

    slider = {
        "active": list(figures).index(active),
        "steps": [step(window, one["layout"]) for window, one in figures.items()],
        "currentvalue": {"prefix": "window: ", "font": theme.font()},
        "pad": {"t": 30},
        "bgcolor": LINE,
        "bordercolor": FAINT,
        "tickcolor": FAINT,
    }
    layout = figures[active]["layout"]
    return {"data": data, "layout": layout | {"sliders": [slider], "margin": layout["margin"] | {"b": 104}}}


def curve_key(cutting: Cutting, *, depths: bool = True) -> Markup:
    n_valleys, n_cuts = len(cutting.curve.valleys.gaps), len(cutting.boundaries)
    symbols = [("dot", count(n_cuts, "cut")), ("ring", f"{n_valleys - n_cuts} too shallow")]
    if n_cuts == n_valleys:
        symbols = [("dot", "the threshold cuts every valley") if n_cuts else ("ring", "no valley, so no cut")]
    symbols = symbols + [("dash", "threshold")] * depths if cutting.tiled else [("ring", "valley")]
    return key(*symbols, *[("wedge", "author's break")] * bool(depths and cutting.known))


def gap_overlay(cutting: Cutting, gap: Gap | None, section: int | None) -> list[Trace]:
    """Outline the selected section, and bracket the two windows of the gap pointed at."""
    top, traces = _top(cutting.curve.similarity), []
    if section is not None:
        span = cutting.sections[section]
        traces.append(_bands("selected section", [span], top, color=CLEAR, line=stroke(INK, 2)))
    if gap is not None:
        for side, window in (("before", gap.left), ("after", gap.right)):
            line, under = stroke(f"var(--mv-{side})", 6), [-_UNDER * top / 2] * 2
            traces.append(scatter([window.start, window.stop], under, "lines", name=side, line=line))
        x, y = gap.index + 1, float(cutting.curve.similarity[gap.index])
        ring = {"symbol": "circle-open", "size": 18, "color": INK}
        traces.append(scatter([x], [y], "markers", name="gap", marker=ring, cliponaxis=False))
    return traces


def threshold_line(cutting: Cutting) -> Markup:
    """Equation 3 with this page's numbers."""
    valleys, cutoff = cutting.curve.valleys, cutting.curve.settings.cutoff
    working: list[object] = ["There is no valley, so there is no threshold."]
    if valleys.threshold is not None:
        times, depths = f"{'−' if cutoff < 0 else '+'} {abs(cutoff):g} ×", valleys.depths
        working = [
            f"threshold = mean {times} σ = {depths.mean():.3f} {times} {depths.std():.3f} = ",
            el("b", f"{valleys.threshold:.3f}".replace("-", "−")),
            len(valleys.boundaries) == len(depths) and ", which cuts every valley",
        ]
    return el("div.mv-equation", el("span.mv-label", "eq. 3"), working)


def windows_card(cutting: Cutting, gap: Gap) -> Markup:
    """The two passages that equation 1 compares, whole."""
    texts = ["".join(cutting.curve.sentences[side.start : side.stop]) for side in (gap.left, gap.right)]
    return join(map(partial(el, dir="auto", tabindex=0), ("p.mv-before", "p.mv-after"), texts))


def gap_card(cutting: Cutting, gap: Gap) -> Markup:
    """Equations 1 and 2 with this gap's numbers, and the terms that its windows share."""
    curve, valleys = cutting.curve, cutting.curve.valleys
    similarity = curve.similarity[gap.index]
    before, after = (
        el("span.mv-before", f"{gap.left_length:.1f}"),
        el("span.mv-after", f"{gap.right_length:.1f}"),
    )
    first = [
        f"sim({gap.index + 1}) = ",
        el("span.mv-formula", "a·b / (|a| |b|) = "),
        f"{gap.product:.1f} / (",
        before,
        " × ",
        after,
        ") = ",
    ]
    if not gap.left_length * gap.right_length:
        first = ["A window has no terms, so ", f"sim({gap.index + 1}) = "]
    second: list[object] = ["depth = ", el("b", "0"), ": not a valley, so no cut"]
    for at in (valleys.gaps == gap.index).nonzero()[0]:
        left, right = curve.similarity[[valleys.left[at], valleys.right[at]]]
        cut = gap.index + 1 in valleys.boundaries
        second = [
            f"depth = ({left:.3f} − {similarity:.3f}) + ({right:.3f} − {similarity:.3f}) = ",
            el("b", f"{valleys.depths[at]:.3f}"),
            cutting.tiled and f" {'≥' if cut else '<'} {valleys.threshold:.3f}: ".replace("-", "−"),
            cutting.tiled and el("b", "cut" if cut else "no cut"),
        ]
    shared = [el("mark", clip(word, 24)) for word in gap.shared[:12]] or "no term"
    return join(
        el("div.mv-equation", el("span.mv-label", "eq. 1"), first, el("b", f"{similarity:.3f}")),
        el("div.mv-equation", el("span.mv-label", "eq. 2"), second),
        el("div.mv-equation", el("span.mv-label", "shared"), shared),
    )
