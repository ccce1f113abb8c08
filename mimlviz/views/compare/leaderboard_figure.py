"""The methods side by side: the table and its verdict."""

from collections.abc import Sequence

from markupsafe import Markup

from mimlviz.evaluation.comparison import difference
from mimlviz.evaluation.outcome import EXPLANATIONS, NO_RESULT
from mimlviz.study.leaderboard import Entry, Leaderboard
from mimlviz.ui.html import button, el, flag, join
from mimlviz.ui.setting_text import describe_settings
from mimlviz.views.tune.cards import in_words, interval_bar

QUESTION = "Which method is best?"


def standings_card(board: Leaderboard, selected: Entry) -> Markup:
    outcome = board.current.outcome
    if not outcome.measures:
        return el("p.mv-nothing", outcome.settings.kind.say(NO_RESULT))
    refused = [
        el("p.mv-hint", el("b", name), f" was left out. {why}") for name, why in board.refusals.items()
    ]
    note = " ".join([f"{board.plan.scored(outcome)}, with 95% intervals.", *board.plan.notes])
    return join(_table(board, selected), verdict_card(board), el("p.mv-hint", note), refused)


def _table(board: Leaderboard, selected: Entry) -> Markup:
    measures, kind = board.current.outcome.with_intervals, board.current.outcome.settings.kind
    leading = next(iter(measures))
    spans = [entry.estimates[leading] for entry in board.entries]
    low, high = min(span.low for span in spans) - 0.02, max(span.high for span in spans) + 0.02
    rows = []
    for entry, span in zip(board.entries, spans, strict=True):
        settings = entry.outcome.settings
        name = [
            entry.name,
            entry.baseline and el("small", " baseline"),
            entry.tuned and el("small", " as tuned"),
        ]
        about = f"{settings.recipe.summary}\n{describe_settings(settings)}"
        cells = [
            el(
                "td",
                f"{v.mean:.3f}",
                el("small", f" ±{(v.high - v.low) / 2:.2f}"),
                title=f"{v.low:.3f} to {v.high:.3f}",
            )
            for v in entry.estimates.values()
        ]
        pick = el("th", button("", "method", entry.name, name, title=about))
        bar = el("td.mv-spare", interval_bar(span, low, high))
        seconds = el("td.mv-spare", entry.seconds is not None and f"{entry.seconds:.2f} s")
        rows.append(el("tr", pick, bar, cells, seconds, aria_selected=flag(entry is selected)))
    headings = [el("th", name, title=kind.say(EXPLANATIONS[measure])) for measure, name in measures.items()]
    timed = f"From {'counted words' if kind.text else 'bags'} to a fitted model"
    head = el("tr", el("th", "method"), el("th.mv-spare"), headings, el("th.mv-spare", "fit", title=timed))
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
    if not gains:
        return join()
    best, gain = next(iter(gains.items()))
    if gain.sign > 0:
        word, reason = f"{best} wins.", f"It leads the best baseline, {baseline.name}, by {in_words(gain)}."
    elif gain.sign < 0:
        word = f"A baseline wins: {baseline.name}."
        reason = f"The best method with bags, {best}, is at {in_words(gain)}."
    else:
        word = "No clear winner." if gain.mean > 0 else f"A baseline is on top: {baseline.name}."
        reason = f"{best} is at {in_words(gain)} from {baseline.name}, which is within noise."
    beaten = _listed([name for name, other in gains.items() if other.sign < 0 and name != best])
    also = bool(beaten) and el("b", f" That baseline beats {beaten}.")
    return el("p.mv-verdict", el("b", word), " ", reason, also, role="status")


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
