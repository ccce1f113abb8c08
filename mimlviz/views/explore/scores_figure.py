"""A page's tag scores, and why one tag scores as it does."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup
from scipy.special import expit

from mimlviz.methods.base import Evidence
from mimlviz.passages.located import WHAT_MOVED, WHERE
from mimlviz.study.page import Reading
from mimlviz.ui.html import button, clip, el, join, key, percent, signed, title_of
from mimlviz.ui.pictures import instance_label, thumb
from mimlviz.ui.theme import FAINT, INK, SOFT, Figure, axis, bars, colour, figure, plain, scatter, text_width
from mimlviz.views.explore.lit import lit_passage, tag_hues

N_BARS = 10
_N_PIECES = 4
_N_PULLS = 3
_QUOTED = 135  # characters


@dataclass(frozen=True)
class Bar:
    tag: str
    score: float
    chosen: bool
    verdict: str
    hue: int | None
    column: int


def shown_tags(reading: Reading, selected: int | None, most: int = N_BARS) -> list[int]:
    """The true tags, the selected one, and the best of the others up to `most`; best first."""
    also = reading.true | {*reading.ranking[:3], *([] if selected is None else [selected])}
    also |= {*[tag for tag in reading.ranking if tag not in also][: max(most - len(also), 0)]}
    return [tag for tag in reading.ranking if tag in also]


def verdict(reading: Reading, tag: int, judged: bool) -> str:
    chosen = tag in reading.chosen
    if tag in reading.true:
        return "✓ right" if chosen else "missed"
    return "" if not chosen else "✗ wrong" if judged else "chosen"


def bars_figure(
    reading: Reading, selected: int | None, *, most: int = N_BARS, judged: bool | None = None
) -> Figure:
    """`judged` says whether the page's true tags are known, as they are if it has any."""
    hues, judged = tag_hues(reading, selected), bool(reading.page.tags) if judged is None else judged
    shown = [
        Bar(
            reading.model.tags[at],
            float(reading.scores[at]),
            at in reading.chosen,
            verdict(reading, at, judged),
            hues.get(at),
            at,
        )
        for at in shown_tags(reading, selected, most)
    ]
    return tag_bars(shown, reading.model.fitted.probabilistic, selected)


def tag_bars(shown: Sequence[Bar], probabilistic: bool, selected: int | None = None) -> Figure:
    places, scores = list(range(len(shown))), [bar.score for bar in shown]
    reach = max(*map(abs, scores), 1e-6)
    # Each label stands across the zero line from its bar, so both sides need room.
    low = min(min(scores) * 1.04, -0.7 * reach if max(scores) >= 0 else 0)
    high = max(max(scores) * 1.04, 0.7 * reach if min(scores) < 0 else 0)
    values = [plain(percent(expit(score))) if probabilistic else signed(score) for score in scores]
    size = 13 if len(shown) <= 11 else 11
    names = [clip(bar.tag, 32) for bar in shown]
    marker = {
        "color": [FAINT if bar.hue is None else colour(bar.hue) for bar in shown],
        "opacity": [1 if bar.chosen else 0.45 for bar in shown],
    }
    words = {"textfont": {"size": 12, "color": INK}, "cliponaxis": False}
    data = [
        bars(scores, places, name="scores", orientation="h", width=0.62, marker=marker)
        | {"customdata": [bar.column for bar in shown], "hoverinfo": "none"},
        scatter(
            [0] * len(shown),
            places,
            "text",
            name="values",
            text=[f" {value} " for value in values],
            textposition=["middle left" if score >= 0 else "middle right" for score in scores],
            **words | {"textfont": {"size": 12, "color": SOFT}},
        ),
        scatter(
            [high] * len(shown),
            places,
            "text",
            name="verdicts",
            text=[f" {bar.verdict}" for bar in shown],
            textposition="middle right",
            **words,
        ),
    ]
    labels = [
        f"<b>{plain(name)}</b>" if bar.column == selected else plain(name)
        for bar, name in zip(shown, names, strict=True)
    ]
    band = {
        "type": "rect",
        "xref": "paper",
        "x0": -9,
        "x1": 9,
        "layer": "below",
        "line": {"width": 0},
        "opacity": 0.12,
    }
    ticks = {"tickvals": places, "ticktext": labels, "tickfont": {"size": size, "color": INK}}
    return figure(
        data,
        (0, 54, 32, round(14 + max(text_width(name, size) for name in names))),
        xaxis=axis(
            "score, in log-odds" if probabilistic else "score",
            range=[low, high],
            zeroline=True,
            zerolinecolor=INK,
            nticks=5,
            tickangle=0,
        ),
        yaxis=axis(range=[max(len(shown), 3) - 0.5, -0.5], ticklabelstandoff=5, **ticks),
        shapes=[
            band | {"y0": at - 0.5, "y1": at + 0.5, "fillcolor": colour(bar.hue or 0)}
            for at, bar in enumerate(shown)
            if bar.column == selected
        ],
        hovermode="y",
        hoverdistance=-1,
    )


def bars_key(reading: Reading) -> Markup:
    return key(("bar", "solid if chosen"))


def why_card(reading: Reading, tag: int, evidence: Sequence[Evidence]) -> Markup:
    """For a page with no kernel: where the tag is, and what moved its score one click further."""
    shares = el("details", el("summary", "What moved the score?"), shares_card(reading, tag, evidence))
    return join(where_card(reading, tag, tag_hues(reading, tag)[tag], whole=True, explained=True), shares)


def where_card(reading: Reading, tag: int, hue: int, *, whole: bool, explained: bool) -> Markup:
    """The tag's best sentence, with its words lit."""
    name = reading.model.tags[tag]
    if not reading.model.settings.kind.text:
        return el("h3.mv-why", f"Why “{name}”?")
    passage = reading.located.best(name)
    quote = (
        lit_passage(passage, 1500 if whole else _QUOTED)
        if passage
        else el("p.mv-best", "No word on the page speaks for it.")
    )
    return el(
        f"div.mv-where.mv-c{hue}",
        el("h3.mv-why", f"Where is “{name}”?", title=WHERE),
        explained and el("p.mv-hint", WHERE),
        quote,
    )


def shares_card(reading: Reading, tag: int, evidence: Sequence[Evidence], most: int = _N_PIECES) -> Markup:
    """`evidence` lists the sections first, in page order."""
    which = reading.model.settings.kind.text and el("p.mv-hint", WHAT_MOVED)
    return el(
        "div.mv-shares",
        which,
        _pieces(reading, evidence, float(reading.scores[tag]), most),
        _pulls(reading, tag),
    )


def _pieces(reading: Reading, evidence: Sequence[Evidence], score: float, most: int) -> Markup:
    kind, additive = reading.model.settings.kind, reading.model.fitted.additive
    if not evidence:
        return el(
            "p.mv-hint",
            kind.say("This method supplies no working to draw: its score does not split by {section}."),
        )
    order = sorted(range(len(evidence)), key=lambda at: -abs(evidence[at].share))[:most]
    reach = abs(evidence[order[0]].share) or 1
    rows = []
    for at in sorted(order, key=lambda at: -evidence[at].share):
        piece = evidence[at]
        side = "mv-for" if piece.share >= 0 else "mv-against"
        cells = [
            el("span.mv-badge", at + 1 if piece.kind == "section" else piece.kind),
            el(
                "span.mv-clip",
                clip(piece.text, 90)
                if kind.text
                else instance_label(reading.page, at, reading.model.settings),
            ),
            el(f"span.mv-meter.{side}", el("i", style=f"width:{50 * abs(piece.share) / reach:.0f}%")),
            el(f"span.mv-number.{side}", signed(piece.share)),
        ]
        rows.append(
            button("mv-row", "section", at, cells) if piece.kind == "section" else el("div.mv-row", cells)
        )
    if not additive:
        return join(
            el("p.mv-hint", kind.say("What each {section} adds: the score, less the score without it")), rows
        )
    shown, total = sum(evidence[at].share for at in order), sum(piece.share for piece in evidence)
    rest = (
        f", {len(evidence) - len(order)} more {signed(total - shown)}" if len(evidence) > len(order) else ""
    )
    return join(el("p.mv-hint", f"The sum of: baseline {signed(score - total)}{rest}, and these"), rows)


def _pulls(reading: Reading, tag: int) -> Markup | None:
    sides = reading.pulls(tag, _N_PULLS)
    if sides is None:
        return None
    pages, kind = reading.model.fitted.training.pages, reading.model.settings.kind
    first = "Training pages that pull for" if kind.text else kind.say("{Pages} that pull for")
    columns = [
        el(
            "div",
            el("p.mv-hint", label),
            [
                button(
                    "mv-row",
                    "training",
                    at,
                    thumb(pages[at], kind),
                    el("span.mv-clip.mv-link", title_of(pages[at])),
                    el(f"span.mv-number.{side}", signed(pull)),
                    title=title_of(pages[at]),
                )
                for at, pull in pulls
            ],
        )
        for label, side, pulls in zip((first, "and against"), ("mv-for", "mv-against"), sides, strict=True)
    ]
    return el("div.mv-pulls", columns)
