"""A curve for each method: Shen et al.'s Figures 2, 3 and 4 or, with one label, the ROC curve."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from sklearn.metrics import roc_curve

from mimlviz.core.arrays import Floats
from mimlviz.evaluation.outcome import Outcome
from mimlviz.study.leaderboard import Entry, Leaderboard
from mimlviz.ui.html import button, el, flag, join
from mimlviz.ui.theme import FAINT, GOOD, INK, Figure, axis, figure, numbers, plain, scatter


@dataclass(frozen=True)
class Curves:
    """Its texts are templates for `Kind.say`."""

    question: str
    source: str
    x_label: str
    y_label: str
    y: str = ""  # a list in `score`'s result
    x: str = ""  # another, or else k

    def points(self, outcome: Outcome) -> tuple[Floats, Floats, list[str]]:
        """With a text for each. A place at which no model could fail is left out."""
        if outcome.one_label:
            false, true, _ = roc_curve(outcome.truth[:, 0], outcome.scores[:, 0])
            return (
                false,
                true,
                [f"finds {t:.0%}, with {f:.0%} false" for f, t in zip(false, true, strict=True)],
            )
        ks = np.array(
            [k for k in range(1, len(outcome.summary[self.y]) + 1) if outcome.can_fail(self.y, k)], int
        )
        x, y = (np.take(outcome.summary[name], ks - 1) if name else ks for name in (self.x, self.y))
        return x, y, [f"k = {k}: {value:.3f}" for k, value in zip(ks, y, strict=True)]


_RANKING = {
    "Precision and recall": Curves(
        "How many to offer?",
        "A point for each number of {tags}, from 1 on the left (Shen et al., Fig. 4)",
        "recall",
        "precision",
        "precision",
        "recall",
    ),
    "Top-k": Curves(
        "Is any of the first k right?", "Shen et al., Fig. 3", "k", "share of {pages}", "top_k_accuracy"
    ),
    "Exact-k": Curves(
        "Is place k right?", "Shen et al., Fig. 2", "k", "share of {pages}", "exact_k_accuracy"
    ),
}
_ROC = Curves(
    "What does finding more cost?",
    "The ROC curve: a point for each threshold. AUC is the area under it.",
    "{pages} without the {tag} that pass",
    "{pages} with it that pass",
)


def curves_of(outcome: Outcome) -> dict[str, Curves]:
    return {"ROC": _ROC} if outcome.one_label else _RANKING


def curves_card(outcome: Outcome, chosen: str) -> Markup:
    offered, say = curves_of(outcome), outcome.settings.kind.say
    buttons = [
        button("mv-button", "curves", name, name, aria_pressed=flag(name == chosen)) for name in offered
    ]
    head = el(
        "div.mv-head",
        el("h2", say(offered[chosen].question)),
        len(buttons) > 1 and el("div.mv-buttons", buttons),
    )
    return join(head, el("p.mv-hint", say(offered[chosen].source)))


def curves_figure(board: Leaderboard, which: Curves, selected: Entry) -> Figure:
    """The selected method and the best of the rest are drawn last, and named. The others are grey."""
    others, say = (
        [entry for entry in board.entries if entry is not selected],
        selected.outcome.settings.kind.say,
    )
    rival = "best" if board.entries[0] is not selected else "next best"
    looks = [
        (plain(selected.name), GOOD, 3.5, 9),
        *[(f"{plain(e.name)} ({rival})", INK, 1.5, 6) for e in others[:1]],
    ]
    looks += [("the others", FAINT, 1, 4)] * len(others[1:])
    data = []
    for at, (entry, (name, shade, width, size)) in enumerate(zip([selected, *others], looks, strict=True)):
        x, y, texts = which.points(entry.outcome)
        trace = scatter(
            numbers(x, 4),
            numbers(y, 4),
            "lines" if entry.outcome.one_label else "lines+markers",
            name=name,
            showlegend=at < 3,
            legendrank=at,
            line={"color": shade, "width": width},
            marker={"size": size, "symbol": "diamond" if at == 1 else "circle"},
            customdata=[entry.name] * len(x),
            hovertext=[f"{plain(entry.name)}<br>{text}" for text in texts],
            hoverinfo="text",
            cliponaxis=False,
        )
        data.append(trace)
    shares = {"tickformat": ".0%", "showgrid": True}
    return figure(
        data[::-1],
        (34, 16, 38, 56),
        xaxis=axis(say(which.x_label), **({"dtick": 1} if which.x_label == "k" else shares)),
        yaxis=axis(say(which.y_label), **shares),
        showlegend=True,
        legend={
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
    )
