"""The similarity curve over its rows of tags, and the equations at one of its gaps."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from textwrap import wrap
from typing import Any

import numpy as np
from markupsafe import Markup

from mimlviz.bags.tiling import Cut, Gap
from mimlviz.passages.located import Located
from mimlviz.study.page import Cutting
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
    bars,
    colour,
    figure,
    numbers,
    plain,
    scatter,
    text_width,
)
from mimlviz.views.explore.lit import TagRows

_MOST_NUMBERED = 30
_UNDER = 0.07  # the room below the curve for the windows' bars, as a share of its height
_ROW, _DEPTHS = 0.095, 0.2  # of the figure's height


def _top(similarity: Any) -> float:
    return round(max(float(similarity.max(initial=0)), 0.05) * 1.22, 6)


def _bands(name: str, spans: Sequence[range], top: float, **marker: object) -> Trace:
    middles, widths = [(s.start + s.stop) / 2 for s in spans], [len(s) for s in spans]
    return bars(middles, [top] * len(spans), name=name, width=widths, marker=marker)


def _areas(name: str, outlines: Sequence[Sequence[tuple[float, float]]], fill: str, **options: Any) -> Trace:
    """Many polygons as one trace, which draws far sooner than a bar for each."""
    corners = [corner for outline in outlines for corner in (*outline, (None, None))]
    x, y = ([corner[side] for corner in corners] for side in (0, 1))
    return scatter(x, y, "none", name=name, fill="toself", fillcolor=fill, **options)


def curve_figure(cutting: Cutting, rows: TagRows | None = None, *, depths: bool = True) -> Figure:
    return cut_figure(cutting.cut, rows, known=cutting.known or (), depths=depths)


def cut_figure(
    cut: Cut, rows: TagRows | None = None, *, known: Sequence[int] = (), depths: bool = True
) -> Figure:
    """Gap g, after sentence g, is drawn at x = g, so sentence i (from 0) spans i to i + 1.

    With `rows`, a section has the hue of the tag that it earns. With none, each has its own.
    """
    n, top, heights = len(cut.sentences), _top(cut.similarity), numbers(cut.similarity)
    sections = [range(a, b) for a, b in pairwise([0, *cut.boundaries, n])]
    shades = [colour(at) for at in range(len(sections))]
    if rows is not None:
        shades = [FAINT if row is None else colour(rows.hues[row]) for row in rows.earned(sections)]
    valleys = (np.flatnonzero(cut.depth > 0) + 1).tolist()
    cuts = [at for at in valleys if cut.threshold is not None and at in cut.boundaries]

    def hill(section: range) -> list[tuple[float, float]]:
        gaps = range(max(section.start, 1), min(section.stop, n - 1) + 1)
        return [(gaps[0], 0), *((at, heights[at - 1]) for at in gaps), (gaps[-1], 0)] if gaps else []

    def dots(name: str, gaps: list[int], fill: str) -> Trace:
        marker = {"size": 9 if n < 80 else 6, "color": fill, "line": {"color": INK, "width": 1.5}}
        return scatter(
            gaps, [heights[at - 1] for at in gaps], "markers", name=name, marker=marker, showlegend=True
        )

    numbered = {at + 1: s for at, s in enumerate(sections) if len(s) * _MOST_NUMBERED >= n}
    data = [
        _bands("sections", sections, top, color=shades, opacity=0.1),
        *(
            _areas(
                "hills",
                [hill(s) for s, own in zip(sections, shades, strict=True) if own == shade],
                shade,
                opacity=0.38,
            )
            for shade in dict.fromkeys(shades)
        ),
        scatter(
            list(range(1, n)),
            heights,
            "lines" if n > 2 else "markers",
            name="similarity",
            line={"color": INK, "width": 2 if n < 150 else 1},
            customdata=list(range(n - 1)),
            hoverinfo="none",
        ),
        dots("cut", cuts, INK),
        dots("valley left uncut", [at for at in valleys if at not in cuts], PAPER),
        scatter(
            [(s.start + s.stop) / 2 for s in numbered.values()],
            [0.97 * top] * len(numbered),
            "text",
            name="numbers",
            text=list(map(str, numbered)),
            textposition="bottom center",
            textfont={"size": 12, "color": SOFT},
        ),
    ]
    if known and depths:
        wedge = {"symbol": "triangle-down", "size": 11, "color": INK}
        marks = scatter(list(known), [top] * len(known), "markers", name="author's break", marker=wedge)
        data.append(marks | {"cliponaxis": False, "showlegend": True})
    layout, floor, left = {}, 0.0, 50.0
    if rows and rows.tags:
        floor = _ROW * len(rows.tags) * (0.85 if depths or len(rows.tags) > 4 else 1)
        traces, layout["yaxis3"], left = _row_traces(rows, "y3")
        layout["yaxis3"]["domain"] = [0, floor]
        data += traces
    if depths:
        deepest = max(float(cut.depth.max(initial=0)), cut.threshold or 0, 0.02)
        domain = [floor and floor + 0.04, floor + _DEPTHS]
        layout["yaxis2"], floor = (
            axis("depth", range=[0, 1.15 * deepest], domain=domain, nticks=3),
            domain[1] + 0.02,
        )
        data += _depth_traces(cut, valleys, cuts)
    path = "".join(f"M{at},0V1" for at in cut.boundaries)
    lines = {"type": "path", "path": path, "yref": "paper", "layer": "between", "opacity": 0.7}
    ticks = {"tickformat": "d", **({"dtick": 1} if n < 12 else {})}
    return figure(
        data,
        (6, 8, 34, round(left)),
        xaxis=axis("gap after sentence", range=[0, n], anchor="free", position=0, **ticks),
        yaxis=axis("similarity", range=[-_UNDER * top, top], domain=[floor, 1], nticks=5),
        shapes=[lines | {"line": {"color": SOFT, "width": 1 if n < 150 else 0.4}}] if path else [],
        hovermode="x",
        hoverdistance=-1,
        barmode="overlay",
        **layout,
    )


def _depth_traces(cut: Cut, valleys: list[int], cuts: list[int]) -> list[Trace]:
    n, marker = len(cut.sentences), {"color": [INK if at in cuts else FAINT for at in valleys]}
    width = min(max(n / 120, 0.15), 1)
    traces = [
        bars(
            valleys, numbers(cut.depth[cut.depth > 0]), name="depths", yaxis="y2", width=width, marker=marker
        )
    ]
    if cut.threshold is not None:
        level = max(cut.threshold, 0)  # a threshold below 0 passes every valley, as 0 does
        line = scatter(
            [0, n], [level] * 2, "lines", name="threshold", line={"color": INK, "width": 1.5, "dash": "dash"}
        )
        traces.append(line | {"yaxis": "y2", "cliponaxis": False, "showlegend": True})
    return traces


def _row_traces(rows: TagRows, yaxis: str, first: float = 0) -> tuple[list[Trace], dict[str, Any], float]:
    """A row per tag, with a bar as tall as each passage's strength; their axis; its labels' width."""
    n, places = len(rows.strengths[0]), range(len(rows.tags))
    inset = 0.06 if n < 80 else 0

    def box(left: float, right: float, row: int, height: float) -> list[tuple[float, float]]:
        left, right, foot, head = (
            first + left,
            first + right,
            row + 0.42,
            round(row + 0.42 - 0.84 * height, 2),
        )
        return [(left, foot), (left, head), (right, head), (right, foot)]

    traces = [_areas("tracks", [box(0, n, row, 1) for row in places], LINE, yaxis=yaxis, opacity=0.35)]
    for row, tag, hue, strengths in zip(places, rows.tags, rows.hues, rows.strengths, strict=True):
        lit = [
            box(at + inset, at + 1 - inset, row, strength)
            for at, strength in enumerate(strengths)
            if strength
        ]
        if tag == rows.selected:
            traces.append(_areas("selected row", [box(0, n, row, 1)], colour(hue), yaxis=yaxis, opacity=0.12))
        traces.append(_areas(f"row: {plain(tag)}", lit, colour(hue), yaxis=yaxis))
    cells = {"name": "rows", "meta": "rows", "yaxis": yaxis, "hoverinfo": "none"}
    traces.append(scatter([first + at + 0.5 for at in range(n)], [0] * n, "none", **cells))
    names = [clip(tag, 32) for tag in rows.tags]
    labels = [
        f"<b>{plain(name)}</b>" if tag == rows.selected else plain(name)
        for tag, name in zip(rows.tags, names, strict=True)
    ]
    ticks = {"tickvals": list(places), "ticktext": labels, "tickfont": {"size": 12, "color": INK}}
    own = axis(range=[len(names) - 0.5, -0.5], ticklabelstandoff=4, **ticks)
    return traces, own, max(70, 14 + max(map(text_width, names)))


def rows_figure(rows: TagRows, found: Located) -> Figure:
    """The rows alone. Pointing at a passage shows its text and scores."""
    traces, tags, left = _row_traces(rows, "y", first=0.5)
    scores = found.scores[:, [found.tags.index(tag) for tag in rows.tags]]
    hover = [
        "<br>".join(
            map(
                plain,
                [*wrap(clip(found.text[slice(*span)], 240), 60), *map("{:+.2f} {}".format, own, rows.tags)],
            )
        )
        for span, own in zip(found.spans, scores, strict=True)
    ]
    traces[-1] |= {"hovertext": hover, "hoverinfo": "text", "customdata": numbers(scores)}
    ticks = {"tickformat": "d", "dtick": 1 + len(hover) // 20, "tick0": 1}
    xaxis = axis(
        "passage; the taller its bar, the more it is about the tag", range=[0.5, len(hover) + 0.5], **ticks
    )
    yaxis = tags | {"title": axis("tag")["title"], "automargin": True}
    return figure(traces, (0, 8, 34, round(left)), xaxis=xaxis, yaxis=yaxis, hovermode="x")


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
        "currentvalue": {"prefix": "window: ", "font": {"size": 13, "color": INK}},
        "pad": {"t": 30},
        "bgcolor": LINE,
        "bordercolor": FAINT,
        "tickcolor": FAINT,
    }
    layout = figures[active]["layout"]
    return {"data": data, "layout": layout | {"sliders": [slider], "margin": layout["margin"] | {"b": 104}}}


def curve_key(cutting: Cutting, *, depths: bool = True) -> Markup:
    n_valleys, n_cuts = len(cutting.curve.valleys.gaps), len(cutting.boundaries)
    symbols = [("ring", "valley")]
    if cutting.tiled and n_cuts == n_valleys > 1:
        symbols = [("dot", "the threshold cuts every valley")]
    elif cutting.tiled:
        symbols = [
            ("dot", count(n_cuts, "cut")),
            *[("ring", f"{n_valleys - n_cuts} too shallow")] * (n_valleys > n_cuts),
        ]
    if depths:
        symbols += [("dash", "threshold")] * cutting.tiled + [("wedge", "author's break")] * bool(
            cutting.known
        )
    return key(*symbols)


def gap_overlay(cutting: Cutting, gap: Gap | None, section: int | None) -> list[Trace]:
    """Outline the selected section, and bracket the two windows of the gap pointed at."""
    top, traces = _top(cutting.curve.similarity), []
    if section is not None:
        line = {"color": INK, "width": 2}
        traces.append(_bands("selected section", [cutting.sections[section]], top, color=CLEAR, line=line))
    if gap is not None:
        for side, window in (("before", gap.left), ("after", gap.right)):
            line = {"color": f"var(--mv-{side})", "width": 6}
            traces.append(
                scatter([window.start, window.stop], [-_UNDER * top / 2] * 2, "lines", name=side, line=line)
            )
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
    return join(
        el(
            f"p.mv-{side}",
            "".join(cutting.curve.sentences[window.start : window.stop]),
            dir="auto",
            tabindex=0,
        )
        for side, window in (("before", gap.left), ("after", gap.right))
    )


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
        el("div.mv-equation.mv-shared", el("span.mv-label", "shared"), shared),
    )
