"""A page's tag scores, and why one tag scores as it does."""

from collections.abc import Sequence

from markupsafe import Markup
from scipy.special import expit

from mimlviz.methods.base import Evidence
from mimlviz.study.page import Reading
from mimlviz.ui.html import badge, button, clip, el, join, key, percent, signed, title_of
from mimlviz.ui.pictures import instance_label, thumb
from mimlviz.ui.theme import BAD, CLEAR, FAINT, GOOD, INK, Figure, Trace, axis, figure, plain, scatter

N_BARS = 10
_N_PIECES = 4
_N_PULLS = 3


def shown_tags(reading: Reading, selected: int | None) -> list[int]:
    """The top ten, the true tags and the selected one, best first."""
    also = reading.true | {selected}
    return [tag for place, tag in enumerate(reading.ranking) if place < N_BARS or tag in also]


def _status(reading: Reading, tag: int) -> tuple[str, str]:
    """A bar's word and colour."""
    chosen, true = tag in reading.chosen, tag in reading.true
    if not reading.page.tags:
        return ("chosen", GOOD) if chosen else ("", FAINT)
    if true:
        return ("✓ right", GOOD) if chosen else ("missed", GOOD)
    return ("✗ wrong", BAD) if chosen else ("", FAINT)


def bars_figure(reading: Reading, selected: int | None) -> Figure:
    tags = shown_tags(reading, selected)
    places = list(range(len(tags)))
    scores = [float(reading.scores[tag]) for tag in tags]
    words, colours = zip(*(_status(reading, tag) for tag in tags), strict=True)
    probabilistic = reading.model.fitted.probabilistic
    reach = max(*map(abs, scores), 1e-6)
    # Each label stands across the zero line from its bar, so both sides need room.
    low = min(min(scores) * 1.04, -0.55 * reach if max(scores) >= 0 else 0)
    high = max(max(scores) * 1.04, 0.55 * reach if min(scores) < 0 else 0)
    values = [plain(percent(expit(score))) if probabilistic else signed(score) for score in scores]
    names = [plain(clip(reading.model.tags[tag], 21)) for tag in tags]
    size = 13 if len(tags) <= 13 else 11
    data: list[Trace] = [
        {
            "type": "bar",
            "name": "rows",
            "orientation": "h",
            "y": places,
            "x": [high - low] * len(tags),
            "base": low,
            "width": 1,
            "marker": {"color": ["var(--mv-selected)" if tag == selected else CLEAR for tag in tags]},
            "customdata": tags,
            "hovertext": [plain(clip(reading.model.tags[tag], 60)) for tag in tags],
            "hoverinfo": "text",
        },
        {
            "type": "bar",
            "name": "scores",
            "orientation": "h",
            "y": places,
            "x": scores,
            "width": 0.62,
            "marker": {
                "color": [
                    c if tag in reading.chosen else CLEAR for tag, c in zip(tags, colours, strict=True)
                ],
                "line": {"color": list(colours), "width": 1.5},
            },
            "customdata": tags,
            "hoverinfo": "skip",
        },
        scatter(
            [0] * len(tags),
            places,
            "text",
            name="values",
            text=[f" {value} " for value in values],
            textposition=["middle left" if score >= 0 else "middle right" for score in scores],
            textfont={"size": size - 1, "color": INK},
            cliponaxis=False,
        ),
        scatter(
            [high] * len(tags),
            places,
            "text",
            name="verdicts",
            text=[f" {word}" for word in words],
            textposition="middle right",
            textfont={"size": size - 1, "color": list(colours)},
            cliponaxis=False,
        ),
    ]
    labels = [
        f"<b>● {name}</b>" if tag in reading.true else name for tag, name in zip(tags, names, strict=True)
    ]
    return figure(
        data,
        (0, 50, 34, 8),
        xaxis=axis(
            "score, in log-odds" if probabilistic else "score",
            range=[low, high],
            zeroline=True,
            zerolinecolor=INK,
            zerolinewidth=1.5,
            nticks=6,
        ),
        yaxis=axis(
            range=[max(len(tags), 6) - 0.5, -0.5],
            tickvals=places,
            ticktext=labels,
            tickfont={"size": size, "color": INK},
            ticklabelstandoff=5,
            automargin=True,
        ),
        barmode="overlay",
        hovermode="closest",
    )


def bars_key(reading: Reading) -> Markup:
    true = reading.model.settings.kind.say("true {tag}")
    return key(("bar", "chosen"), *([("dot", true)] if reading.page.tags else []))


def why_card(reading: Reading, tag: int, evidence: Sequence[Evidence]) -> Markup:
    """`evidence` lists the sections first, in page order."""
    fitted, score = reading.model.fitted, float(reading.scores[tag])
    chance = f", or {percent(expit(score))}" if fitted.probabilistic else ""
    heading = el(
        "h3.mv-why",
        el("span", f"Why “{clip(reading.model.tags[tag], 40)}”?"),
        el("small", f"score {signed(score)}{chance}"),
    )
    return join(heading, _pieces(reading, evidence, score), _pulls(reading, tag))


def _pieces(reading: Reading, evidence: Sequence[Evidence], score: float) -> Markup:
    kind, additive = reading.model.settings.kind, reading.model.fitted.additive
    if not evidence:
        return el(
            "p.mv-hint",
            kind.say("This method supplies no working to draw: its score does not split by {section}."),
        )
    order = sorted(range(len(evidence)), key=lambda at: -abs(evidence[at].share))[:_N_PIECES]
    reach = abs(evidence[order[0]].share) or 1
    rows = []
    for at in sorted(order, key=lambda at: -evidence[at].share):
        piece = evidence[at]
        side = "mv-for" if piece.share >= 0 else "mv-against"
        cells = [
            badge(at) if piece.kind == "section" else el("span.mv-badge", piece.kind),
            el("span.mv-clip", clip(piece.text, 90) if kind.text else instance_label(reading.page, at, kind)),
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
