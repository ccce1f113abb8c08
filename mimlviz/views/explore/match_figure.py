"""Two pages, section by section: the grid of distances and the passages behind one cell."""

from collections.abc import Sequence
from math import isnan

from markupsafe import Markup

from mimlviz.core.kinds import Kind
from mimlviz.core.records import Page
from mimlviz.study.page import Match
from mimlviz.ui.html import badge, button, clip, el, join, title_of
from mimlviz.ui.theme import BAD, INK, PAPER, RAMP, Figure, axis, figure, numbers, scatter
from mimlviz.views.scenes.cards import instance_card

_RULES = {
    "max": "the farthest that any {section} lies from its nearest on the other {page} (dot).",
    "average": "the mean distance from each {section} to its nearest on the other {page} (dots).",
    "min": "that of the closest pair of {sections} (dot).",
    None: "this method's own, which supplies no pairs to draw. The dot is the closest pair.",
}


def grid_figure(match: Match, pair: tuple[int, int], letter: str, kind: Kind) -> Figure:
    grid = match.witness.grid
    n_rows, n_columns = grid.shape
    size = max(min(110 / n_rows, 220 / n_columns, 18), 5)
    rows, columns = ([at + 1 for at in side] for side in zip(*match.witness.pairs, strict=True))
    left, top = pair[1] + 0.5, pair[0] + 0.5
    data = [
        {
            "type": "heatmap",
            "name": "grid",
            "z": [[None if isnan(cell) else cell for cell in row] for row in numbers(grid, 4)],
            "x0": 1,
            "y0": 1,
            "colorscale": RAMP,
            "reversescale": True,
            "xgap": int(n_columns < 40),
            "ygap": int(n_rows < 30),
            "colorbar": {
                "thickness": 8,
                "outlinewidth": 0,
                "xpad": 4,
                "ypad": 2,
                "nticks": 4,
                "tickfont": {"size": 11},
            },
            "hovertemplate": f"{kind.section} %{{y}} to {letter}'s %{{x}}: %{{z:.3f}}<extra></extra>",
        },
        scatter(
            columns,
            rows,
            "markers",
            name="pairs",
            marker={"size": max(size * 0.6, 6), "color": BAD, "line": {"color": PAPER, "width": 1}},
        ),
        scatter(
            [left, left + 1, left + 1, left, left],
            [top, top, top + 1, top + 1, top],
            "lines",
            name="shown",
            line={"color": INK, "width": 2},
        ),
    ]
    return figure(
        data,
        (2, 40, 34, 38),
        xaxis=axis(
            kind.say("{letter}'s {sections}", letter=letter),
            range=[0.5, n_columns + 0.5],
            dtick=1 + n_columns // 12,
            tick0=1,
            tickangle=0,
        ),
        yaxis=axis(
            kind.say("this page's sections" if kind.text else "own {sections}"),
            range=[n_rows + 0.5, 0.5],
            dtick=1 + n_rows // 9,
            tick0=1,
        ),
    )


def passages_card(match: Match, pair: tuple[int, int], letter: str, page: Page, kind: Kind) -> Markup:
    (own, other), apart = pair, match.witness.grid[pair]
    title = title_of(match.neighbour)

    def passage(of: Page, at: int, texts: Sequence[str]) -> Markup:
        return el("p", clip(texts[at], 3000), tabindex=0) if kind.text else instance_card(of, at, kind)

    return join(
        el(
            "div.mv-rule",
            el("span", el("b", f"Distance {match.distance:.3f}"), ": ", kind.say(_RULES[match.kind])),
            button("mv-button", "close", None, "Back to map"),
        ),
        el(
            f"div.mv-passage.mv-c{own % 8}",
            el(
                "h3",
                badge(own),
                f" This {kind.page}",
                el("small", "no terms, so not compared" if isnan(apart) else f"{apart:.3f} apart ↔"),
            ),
            passage(page, own, match.own_texts),
        ),
        el(
            "div.mv-passage",
            el(
                "h3",
                el("span.mv-badge", f"{letter}{other + 1}"),
                button("mv-link", "open", None, title, title=f"Open “{title}”"),
            ),
            passage(match.neighbour, other, match.other_texts),
        ),
    )
