"""The segmenters side by side: their cuts of one page, and what each does to quality."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from mimlviz.core.plugins import part_name
from mimlviz.study.page import Cutting
from mimlviz.study.segmenter_trials import SegmenterTrial
from mimlviz.ui.html import count, el, join
from mimlviz.ui.theme import BAD, FAINT, GOOD, INK, PAPER, Figure, Trace, axis, colour, figure, plain, scatter
from mimlviz.views.tune.cards import in_words

_LEFT = 84


def _rows(names: Sequence[str]) -> dict[str, Any]:
    ticks: dict[str, Any] = {"tickvals": list(range(len(names))), "ticktext": [plain(name) for name in names]}
    return axis(
        range=[len(names) - 0.5, -0.8],
        tickfont={"size": 13, "color": INK},
        ticklabelstandoff=6,
        automargin=True,
        **ticks,
    )


def cuts_figure(names: Sequence[str], cuttings: Sequence[Cutting]) -> Figure:
    pieces = [
        (row, at, span) for row, cutting in enumerate(cuttings) for at, span in enumerate(cutting.sections)
    ]
    known, n = list(cuttings[0].known or ()), len(cuttings[0].curve.sentences)
    data: list[Trace] = [
        {
            "type": "bar",
            "name": "sections",
            "orientation": "h",
            "y": [row for row, _, _ in pieces],
            "base": [span.start for _, _, span in pieces],
            "x": [len(span) for _, _, span in pieces],
            "width": 0.74,
            "marker": {
                "color": [colour(at) for _, at, _ in pieces],
                "opacity": 0.6,
                "line": {"color": PAPER, "width": 2 if n < 200 else 0},
            },
            "customdata": [row for row, _, _ in pieces],
            "hoverinfo": "none",
        },
        scatter(
            known,
            [-0.6] * len(known),
            "markers",
            name="known",
            marker={"symbol": "triangle-down", "size": 10, "color": INK},
            cliponaxis=False,
        ),
    ]
    title = "this page's sentences" + (" (▼ the author's breaks)" if known else "")
    return figure(
        data, (4, 8, 34, _LEFT), xaxis=axis(title, range=[0, n]), yaxis=_rows(names), barmode="overlay"
    )


def trials_figure(names: Sequence[str], trials: Sequence[SegmenterTrial]) -> Figure:
    rows, gains = list(range(len(trials))), [trial.gain for trial in trials]
    known = bool(trials) and trials[0].n_known > 0
    reach = 1.15 * max([0.01, *(max(-gain.low, gain.high) for gain in gains)])
    spread = {
        "array": [g.high - g.mean for g in gains],
        "arrayminus": [g.mean - g.low for g in gains],
        "color": FAINT,
        "width": 3,
    }
    data = [
        scatter(
            [gain.mean for gain in gains],
            rows,
            "markers",
            name="gains",
            marker={"size": 10, "color": GOOD},
            error_x=spread,
            customdata=rows,
            hovertext=[f"{t.outcome.mean(t.outcome.main):.3f}: {in_words(t.gain)}" for t in trials],
            hoverinfo="text",
        )
    ]
    measures = [("Pk", "pk", "diamond", INK), ("WindowDiff", "window_diff", "square-open", BAD)]
    for label, name, symbol, shade in measures if known else ():
        values = [getattr(trial, name) for trial in trials]
        marker = {"symbol": symbol, "size": 9, "color": shade, "line": {"width": 1.5, "color": shade}}
        hover = {
            "customdata": rows,
            "hovertext": [f"{label} {value:.3f}" for value in values],
            "hoverinfo": "text",
        }
        data.append(
            scatter(values, rows, "markers", name=label, xaxis="x2", marker=marker, cliponaxis=False, **hover)
        )
    return figure(
        data,
        (4, 8, 34, _LEFT),
        xaxis=axis(
            "gain on the whole page",
            domain=[0, 0.53 if known else 1],
            range=[-reach, reach],
            zeroline=True,
            zerolinecolor=INK,
            nticks=4,
        ),
        xaxis2=axis("◆ Pk  □ WindowDiff", domain=[0.58, 0.98], rangemode="tozero", anchor="y", visible=known),
        yaxis=_rows(names) | {"showgrid": True},
    )


def trials_verdict(trials: Sequence[SegmenterTrial]) -> Markup:
    whole = trials[0]
    helps, hurts = (
        [part_name(t.outcome.settings.segmenter) for t in trials if t.gain.sign == sign] for sign in (1, -1)
    )
    findings = [
        f"{', '.join(names)}: {word} than the whole page."
        for names, word in ((helps, "better"), (hurts, "worse"))
        if names
    ]
    method = part_name(whole.outcome.settings.method)
    known = f"Pk, at best 0, compares cuts with the authors' breaks on {count(whole.n_known, 'page')}."
    return join(
        el(
            "p",
            el(
                "b",
                f"For {method}, "
                + ("the cutting matters. " if findings else "the cutting makes no clear difference. "),
            ),
            " ".join(findings) or "Every gain is within noise.",
        ),
        el(
            "p.mv-hint",
            known if whole.n_known else "No validation page has known boundaries, so there is no Pk.",
        ),
    )
