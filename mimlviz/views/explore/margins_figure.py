"""One tag's SVM over many pages: those with the tag and those without, along its score."""

from collections.abc import Mapping, Sequence
from math import isnan

import numpy as np
from markupsafe import Markup

from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.records import Page, tag_matrix
from mimlviz.pipeline import Model
from mimlviz.study.corpus_map import Fit
from mimlviz.ui.html import clip, el, join, signed, title_of
from mimlviz.ui.theme import (
    FAINT,
    INK,
    LINE,
    PAPER,
    SOFT,
    Figure,
    axis,
    colour,
    figure,
    numbers,
    plain,
    scatter,
)

_WEBGL_FROM = 1500
_GOLDEN = 0.6180339887  # its multiples spread evenly, and a page keeps its height as the scores move


def has_margin(model: Model) -> bool:
    """Whether the scores are an SVM's own, whose margins lie at ±1."""
    return model.settings.uses("C") and not model.fitted.probabilistic


def _heights(scores: Floats, rows: Ints, span: float) -> Floats:
    """Within a lane, spread the more the more crowded a score is."""
    bins = np.round(12 * (scores - scores.min(initial=0)) / span).astype(int)
    crowd = np.convolve(np.bincount(bins, minlength=3), [1, 2, 1], "same")[bins]
    return np.asarray((rows * _GOLDEN % 1 - 0.5) * (0.35 + 0.45 * crowd / crowd.max(initial=1)))


def margins_figure(
    model: Model,
    tag: str,
    hue: int,
    pages: Sequence[Page],
    parts: Mapping[str, tuple[Ints, Floats]],
    own: float | None = None,
) -> Figure:
    """`parts` names some rows of `pages`, with their scores. `own` is the selected page's."""
    every = np.concatenate([*(scores for _, scores in parts.values()), [-1.2, 1.2, own or 0]])
    low, high, span = float(every.min()), float(every.max()), float(np.ptp(every))
    data, lanes = [], []
    for part, (rows, scores) in parts.items():
        truth = tag_matrix([pages[row] for row in rows], [tag])[:, 0]
        for side, kept in (("with", truth), ("without", ~truth)):
            size = 9 if kept.sum() < 40 else 7 if kept.sum() < 200 else 5
            look = {"color": colour(hue)} if side == "with" else {"color": FAINT, "opacity": 0.75}
            data.append(
                scatter(
                    numbers(scores[kept]),
                    numbers(len(lanes) + _heights(scores[kept], rows[kept], span), 3),
                    "markers",
                    type="scattergl" if len(every) > _WEBGL_FROM else "scatter",
                    name=f"{part} {side}".strip(),
                    marker=look | {"size": size, "line": {"color": PAPER, "width": 0.6}},
                    customdata=rows[kept].tolist(),
                    hovertext=[plain(clip(title_of(pages[row]), 36)) for row in rows[kept]],
                    hovertemplate="%{hovertext}<br>%{x:+.2f}<extra></extra>",
                    hoverinfo="text",
                )
            )
            lanes.append(
                f"{side}<br>{kept.sum():,}" if len(parts) == 1 else f"{part}<br>{side}: {kept.sum():,}"
            )
    upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    above = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False, "borderpad": 0}
    shapes = [
        upright | {"name": "zero", "type": "line", "x0": 0, "x1": 0, "line": {"color": INK, "width": 1.5}}
    ]
    labels = []
    if has_margin(model):
        band = {"type": "rect", "x0": -1, "x1": 1, "fillcolor": LINE, "opacity": 0.45, "line": {"width": 0}}
        edges = {
            "type": "path",
            "path": "M-1,0V1M1,0V1",
            "line": {"color": FAINT, "width": 1, "dash": "dash"},
        }
        shapes = [upright | band | {"name": "margin"}, upright | edges, *shapes]
    if own is not None:
        shapes.append(
            upright
            | {"type": "line", "x0": own, "x1": own, "line": {"color": INK, "width": 1.5, "dash": "dot"}}
        )
        words, font = f"this {model.settings.kind.page} {signed(own)}", {"size": 12, "color": INK}
        leftward = own > (low + high) / 2
        labels = [
            above | {"name": "this page", "x": own, "text": "★", "font": font | {"size": 18}, "yshift": -5},
            above
            | {
                "x": own,
                "text": words,
                "font": font,
                "xanchor": "right" if leftward else "left",
                "xshift": -12 if leftward else 12,
            },
        ]
    scale = "score, in log-odds" if model.fitted.probabilistic else "score"
    ticks = {"tickvals": list(range(len(lanes))), "ticktext": lanes, "tickfont": {"size": 12, "color": SOFT}}
    return figure(
        data,
        (22, 6, 34, 50 if len(parts) == 1 else 84),
        xaxis=axis(
            scale + "; the band is the margin" * has_margin(model),
            range=[low - span / 25, high + span / 25],
            nticks=7,
        ),
        yaxis=axis(range=[len(lanes) - 0.5, -0.5], ticklabelstandoff=3, **ticks),
        shapes=shapes,
        annotations=labels,
    )


def quality_card(fit: Fit) -> Markup | None:
    """The same measure on the training and the validation pages. A wide gap is overfitting."""
    outcome = fit.outcome
    if outcome.main not in outcome.measures or isnan(fit.on_training):
        return None
    values = {"training": fit.on_training, "validation": outcome.mean(outcome.main)}
    return join(
        el(
            "small",
            outcome.measures[outcome.main],
            title="A model that does far better in training is overfitted.",
        ),
        [
            [
                el("span", part),
                el("span.mv-level", el("i", style=f"width:{value:.1%}")),
                el("b.mv-number", f"{value:.2f}"),
            ]
            for part, value in values.items()
        ],
    )
