"""The similarity curve, and the equations at one of its gaps."""

from markupsafe import Markup

from mimlviz.bags.tiling import Gap
from mimlviz.study.page import Cutting
from mimlviz.ui.html import clip, el, join, key
from mimlviz.ui.theme import (
    BAD,
    CLEAR,
    FAINT,
    INK,
    PAPER,
    SOFT,
    Figure,
    Trace,
    axis,
    bars,
    colour,
    figure,
    numbers,
    scatter,
)

_MOST_NUMBERED = 45
_UNDER = 0.14  # the room below the curve for the windows' bars, as a share of its height


def _heights(cutting: Cutting) -> tuple[float, float]:
    """The top of the plot and its floor. Depths hang below 0, on the similarity's own scale."""
    valleys = cutting.curve.valleys
    top = max(float(cutting.curve.similarity.max(initial=0)), 0.05) * 1.3
    deepest = max(float(valleys.depths.max(initial=0)), valleys.threshold or 0)
    return top, max(deepest * 1.15, 0.02)


def _bands(name: str, sections: list[range], top: float, **marker: object) -> Trace:
    middles, widths = [(s.start + s.stop) / 2 for s in sections], [len(s) for s in sections]
    return bars(middles, [top] * len(sections), name=name, width=widths, marker=marker)


def curve_figure(cutting: Cutting) -> Figure:
    """Gap g, after sentence g, is drawn at x = g, so sentence i (from 0) spans i to i + 1."""
    curve, valleys, sections = cutting.curve, cutting.curve.valleys, cutting.sections
    n = len(curve.sentences)
    top, floor = _heights(cutting)
    cut = [cutting.tiled and gap + 1 in cutting.boundaries for gap in valleys.gaps.tolist()]
    at = (valleys.gaps + 1).tolist()
    known = list(cutting.known or ())
    roomy = [len(section) * _MOST_NUMBERED >= n for section in sections]
    data: list[Trace] = [
        _bands("sections", sections, top, color=[colour(i) for i in range(len(sections))], opacity=0.2),
        scatter(
            list(range(1, n)),
            numbers(curve.similarity),
            "lines" if n > 2 else "markers",
            name="similarity",
            line={"color": INK, "width": 2 if n < 150 else 1},
            customdata=list(range(n - 1)),
            hoverinfo="none",
        ),
        scatter(
            at,
            numbers(curve.similarity[valleys.gaps]),
            "markers",
            name="valleys",
            marker={
                "size": 8 if n < 150 else 5,
                "color": [INK if c else PAPER for c in cut],
                "line": {"color": INK, "width": 1.5},
            },
            cliponaxis=False,
        ),
        scatter(
            [(s.start + s.stop) / 2 for s, fits in zip(sections, roomy, strict=True) if fits],
            [0.96 * top] * sum(roomy),
            "text",
            name="numbers",
            text=[str(i + 1) for i, fits in enumerate(roomy) if fits],
            textposition="bottom center",
            textfont={"size": 12, "color": SOFT},
        ),
        scatter(
            known,
            [top] * len(known),
            "markers",
            name="known",
            marker={"symbol": "triangle-down", "size": 11, "color": INK},
            cliponaxis=False,
        ),
        bars(
            at,
            numbers(valleys.depths),
            name="depths",
            yaxis="y2",
            width=max(n / 90, 0.2) if n < 90 else 1,
            marker={"color": [INK if c else FAINT for c in cut]},
        ),
    ]
    if valleys.threshold is not None and cutting.tiled:
        line = {"color": BAD, "width": 2, "dash": "dash"}
        level = max(valleys.threshold, 0)  # a threshold below 0 passes every valley, as 0 does
        data.append(
            scatter([0, n], [level] * 2, "lines", name="threshold", yaxis="y2", line=line, cliponaxis=False)
        )
    return figure(
        data,
        (6, 6, 32, 50),
        xaxis=axis(
            "gap after sentence",
            range=[0, n],
            anchor="y2",
            tickformat="d",
            **({"dtick": 1} if n < 12 else {}),
        ),
        yaxis=axis("similarity", range=[-_UNDER * top, top], domain=[0.35, 1], nticks=4),
        yaxis2=axis("depth", range=[0, floor], domain=[0, 0.29], nticks=2),
        hovermode="x",
        hoverdistance=-1,
        barmode="overlay",
    )


def curve_key(cutting: Cutting) -> Markup:
    symbols = (
        [("dot", "cut"), ("ring", "uncut"), ("dash", "threshold")] if cutting.tiled else [("ring", "valley")]
    )
    return key(*symbols, *([("wedge", "author's break")] if cutting.known else []))


def gap_overlay(cutting: Cutting, gap: Gap | None, section: int | None) -> list[Trace]:
    """Outline the selected section, and bracket the two windows of the gap pointed at."""
    top, _ = _heights(cutting)
    traces = []
    if section is not None:
        line = {"color": colour(section), "width": 3}
        traces.append(_bands("selected section", [cutting.sections[section]], top, color=CLEAR, line=line))
    if gap is not None:
        x, y = gap.index + 1, float(cutting.curve.similarity[gap.index])
        under = -_UNDER * top / 2
        for side, window in (("before", gap.left), ("after", gap.right)):
            line = {"color": f"var(--mv-{side})", "width": 7}
            traces.append(scatter([window.start, window.stop], [under] * 2, "lines", name=side, line=line))
        ring = {"symbol": "circle-open", "size": 16, "color": INK}
        traces.append(scatter([x], [y], "markers", name="gap", marker=ring, cliponaxis=False))
    return traces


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
