"""The methods side by side: the table, its verdict, and Shen et al.'s Figures 2, 3 and 4."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from mimlviz.evaluation.comparison import difference
from mimlviz.evaluation.outcome import MEASURES
from mimlviz.study.leaderboard import Entry, Leaderboard
from mimlviz.study.study import Study
from mimlviz.ui.html import button, count, el, flag, join
from mimlviz.ui.setting_text import describe_settings
from mimlviz.ui.theme import INK, SOFT, Figure, axis, colour, figure, plain, scatter
from mimlviz.views.tune.cards import EXPLANATIONS, in_words, interval_bar

_SYMBOLS = "circle square diamond triangle-up triangle-down cross x circle-open square-open star"
_GLYPHS = dict(zip(_SYMBOLS.split(), "●■◆▲▼✚✖○□★", strict=True))


@dataclass(frozen=True)
class PaperFigure:
    title: str
    hint: str
    x: str | None  # a list in `score`'s result, or None for k
    y: str
    y_label: str


PAPER_FIGURES = (
    PaperFigure(
        "Exact-k (Shen et al., Fig. 2)",
        "Is the {tag} in place k right?",
        None,
        "exact_k_accuracy",
        "share of {pages}",
    ),
    PaperFigure("Top-k (Fig. 3)", "Is any of the first k right?", None, "top_k_accuracy", "share of {pages}"),
    PaperFigure(
        "Precision and recall (Fig. 4)", "As 1 to 10 {tags} are offered", "recall", "precision", "precision"
    ),
)


def _look(entry: Entry) -> tuple[str, str]:
    """A method keeps its colour and symbol wherever it ranks."""
    names = list(entry.outcome.settings.kind.methods)
    if not isinstance(entry.outcome.settings.method, str):
        return INK, "star"
    at = names.index(entry.name)
    return colour(at) if at < 8 else SOFT, list(_GLYPHS)[at % len(_GLYPHS)]


def leaderboard_card(board: Leaderboard, selected: Entry) -> Markup:
    spans = [entry.estimates["average_precision"] for entry in board.entries]
    low, high = min(span.low for span in spans) - 0.02, max(span.high for span in spans) + 0.02
    rows, say = [], board.settings.kind.say
    for entry, span in zip(board.entries, spans, strict=True):
        shade, symbol = _look(entry)
        settings = entry.outcome.settings
        name = [
            el("span.mv-glyph", _GLYPHS[symbol], style=f"color:{shade}"),
            entry.name,
            entry.baseline and el("small", " baseline"),
            entry is board.entry(None) and el("small", " as tuned"),
        ]
        cells = [
            el(
                "td",
                f"{value.mean:.3f}",
                el("small", f" ±{(value.high - value.low) / 2:.2f}"),
                title=f"{value.low:.3f} to {value.high:.3f}",
            )
            for value in entry.estimates.values()
        ]
        about = f"{settings.recipe.summary}\n{describe_settings(settings)}"
        pick = el("th", button("mv-clip", "method", entry.name, name, title=about))
        bar, seconds = el("td", interval_bar(span, low, high)), el("td", f"{entry.seconds:.2f} s")
        rows.append(el("tr", pick, bar, cells, seconds, aria_selected=flag(entry is selected)))
    average, top = (
        el("th", MEASURES[m], title=say(EXPLANATIONS[m]), colspan=n)
        for m, n in zip(MEASURES, (2, 1), strict=True)
    )
    start = "counted words" if board.settings.kind.text else "bags"
    head = el(
        "tr", el("th", "method"), average, top, el("th", "fit", title=f"From {start} to a fitted model")
    )
    return el("table.mv-table.mv-board", el("thead", head), el("tbody", rows))


def verdict_card(board: Leaderboard) -> Markup:
    if not board.complete:
        return el("p.mv-hint", "More methods are on their way.")
    baseline = next(entry for entry in board.entries if entry.baseline)
    gains = {
        entry.name: difference(entry.outcome, baseline.outcome)
        for entry in board.entries
        if not entry.baseline
    }
    best, gain = next(iter(gains.items()))
    if gain.sign > 0:
        word, reason = f"{best} wins.", f"It leads the best baseline, {baseline.name}, by {in_words(gain)}."
    elif gain.sign < 0:
        word, reason = (
            f"A baseline wins: {baseline.name}.",
            f"The best method with bags, {best}, is at {in_words(gain)}.",
        )
    else:
        word = "No clear winner." if gain.mean > 0 else f"A baseline is on top: {baseline.name}."
        reason = f"{best} is at {in_words(gain)} from {baseline.name}, which is within noise."
    beaten = _listed([name for name, other in gains.items() if other.sign < 0 and name != best])
    return el(
        "p.mv-verdict",
        el("b", word),
        " ",
        reason,
        bool(beaten) and [" ", el("b", f"That baseline beats {beaten}.")],
        role="status",
    )


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def standings_card(study: Study, board: Leaderboard, selected: Entry) -> Markup:
    note = el("p.mv-hint", _protocol_note(study, board))
    return join(
        el("h2", "Which method is best?"), note, leaderboard_card(board, selected), verdict_card(board)
    )


def _protocol_note(study: Study, board: Leaderboard) -> str:
    outcome, least = board.entry(None).outcome, study.scored_tags(board.settings)[1]
    dropped = len(study.tags) - len(outcome.tags)
    kind = outcome.settings.kind
    scored = f"{count(len(outcome.rows), 'validation ' + kind.page)}, {count(len(outcome.tags), kind.tag)}"
    rare = f" ({dropped:,} on fewer than {count(least, kind.page)} dropped)" if least > 1 else ""
    return f"{scored}{rare}; 95% intervals"


def paper_figure(board: Leaderboard, which: PaperFigure, selected: Entry) -> Figure:
    data = []
    for entry in [*(other for other in board.entries if other is not selected), selected]:
        shade, symbol = _look(entry)
        summary = entry.outcome.summary
        ks = list(range(1, len(summary[which.y]) + 1))
        data.append(
            scatter(
                summary[which.x] if which.x else ks,
                summary[which.y],
                "lines+markers",
                name=plain(entry.name),
                line={
                    "color": shade,
                    "width": 3 if entry is selected else 1.2,
                    "dash": "dot" if entry.baseline else "solid",
                },
                marker={"symbol": symbol, "size": 8 if entry is selected else 5},
                customdata=[entry.name] * len(ks),
                hovertext=[
                    f"{plain(entry.name)}<br>k = {k}: {y:.3f}"
                    for k, y in zip(ks, summary[which.y], strict=True)
                ],
                hoverinfo="text",
                cliponaxis=False,
            )
        )
    xaxis = axis("recall", range=[0, 1.02], dtick=0.5) if which.x else axis("k", tickvals=[1, 2, 4, 6, 8, 10])
    return figure(
        data,
        (8, 8, 34, 44),
        xaxis=xaxis,
        yaxis=axis(board.settings.kind.say(which.y_label), range=[0, 1.02], showgrid=True),
    )


def figure_heading(title: str, hint: str) -> Markup:
    return join(el("h3", title), el("p.mv-hint.mv-clip", hint))
