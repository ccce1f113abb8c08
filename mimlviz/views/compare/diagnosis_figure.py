"""One method tag by tag: the table, a tag's mistakes, and the reliability plot."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest

from markupsafe import Markup

from mimlviz.core.records import Page
from mimlviz.evaluation.diagnosis import Mistakes, TagRecord, reliability
from mimlviz.evaluation.outcome import Outcome
from mimlviz.study.leaderboard import Entry
from mimlviz.ui.html import button, count, el, flag, join, signed, title_of
from mimlviz.ui.pictures import thumb
from mimlviz.ui.theme import FAINT, GOOD, Figure, axis, figure, numbers, scatter

_N_MISTAKES = 15  # of each kind
_N_CONFUSED = 3
_COLUMNS = {
    "{tag}": "",
    "{pages}": "Held-out {pages} that have the {tag}",
    "precision": "Of the {pages} it was chosen for, the share that have it",
    "recall": "Of the {pages} that have it, the share it was chosen for",
}


def most_mistaken(records: Sequence[TagRecord]) -> str:
    return max(records, key=lambda record: record.n_mistakes).tag


def tags_card(entry: Entry, records: Sequence[TagRecord], selected: str) -> Markup:
    """The browser sorts the table by a column's `data-key`."""
    say = entry.outcome.settings.kind.say

    def share(value: float | None) -> Markup:
        return el("td", "–") if value is None else el("td", f"{value:.2f}", data_key=round(value, 4))

    head = [
        el(
            "th",
            el("button", say(name), type="button", data_sort=""),
            title=say(why) or None,
            aria_sort="descending" if name == "{pages}" else None,
        )
        for name, why in _COLUMNS.items()
    ]
    rows = [
        el(
            "tr",
            el("th", button("", "tag", record.tag, record.tag)),
            el("td", record.n_pages, data_key=record.n_pages),
            share(record.precision),
            share(record.recall),
            aria_selected=flag(record.tag == selected),
        )
        for record in sorted(records, key=lambda record: -record.n_pages)
    ]
    table = el("table.mv-table.mv-tags", el("thead", el("tr", head)), el("tbody", rows))
    return join(el("h2", entry.name + say(", {tag} by {tag}")), el("div.mv-scroll", table))


def mistakes_card(found: Mistakes, pages: Sequence[Page], outcome: Outcome, *, linked: bool = True) -> Markup:
    """The two kinds take turns, worst first. With no links there are no pictures, which may not be ours."""
    kind, rows = outcome.settings.kind, []
    worst = (
        [(what, *one) for one in some] for what, some in (("missed", found.missed), ("wrong", found.wrong))
    )
    for what, row, score in filter(None, chain(*islice(zip_longest(*worst), _N_MISTAKES))):
        page = pages[row]
        cells = [
            el("span.mv-title-cell", title_of(page)),
            el("small", what),
            el("span.mv-number", signed(score)),
        ]
        link = button(
            "mv-row", "visit", row, linked and thumb(page, kind), cells, title=f"Open in {kind.view}"
        )
        rows.append(link if linked else el("div.mv-row", cells))
    confused = [
        button("mv-role", "tag", tag, tag, el("b", f" ×{n}")) if linked else el("span.mv-role", f"{tag} ×{n}")
        for tag, n in found.confused[:_N_CONFUSED]
    ]
    counts = f"Missed on {count(len(found.missed), kind.page)}, wrongly chosen on {len(found.wrong):,}."
    swapped = el("span.mv-hint", "Confused with", title="One was missed where the other was wrongly chosen")
    return join(
        el("h2", f"Worst mistakes on “{found.tag}”"),
        el("p.mv-confused", el("span.mv-hint", counts), bool(confused) and [swapped, confused]),
        el("div.mv-scroll", rows or el("p.mv-nothing", "None.")),
    )


def reliability_card(outcome: Outcome) -> Markup:
    if outcome.probabilistic:
        return join(el("h2", "Does 70% mean 70%?"), el("p.mv-hint", "On the dashed line, it does."))
    chosen = outcome.settings.kind.say("A {tag} is chosen from the dashed line on.")
    return join(el("h2", "What does a score mean?"), el("p.mv-hint", chosen))


def reliability_figure(outcome: Outcome) -> Figure:
    bins, odds = reliability(outcome), outcome.probabilistic
    expected = bins.stated if odds else (bins.observed * bins.counts + 2) / (bins.counts + 4)
    spread = 1.96 * (expected * (1 - expected) / bins.counts) ** 0.5
    data = [
        scatter(
            [0, int(odds)], [0, 1], "lines", name="ideal", line={"color": FAINT, "width": 1.5, "dash": "dash"}
        ),
        scatter(
            numbers(bins.stated),
            numbers(bins.observed),
            "lines+markers",
            name="reliability",
            line={"color": GOOD, "width": 2},
            marker={"size": 8},
            error_y={"array": numbers(spread), "color": FAINT, "thickness": 1, "width": 0},
            hovertext=[
                f"said {f'{p:.0%}' if odds else signed(p)}, true {q:.0%}<br>of {n:,} suggestions"
                for p, q, n in zip(bins.stated, bins.observed, bins.counts, strict=True)
            ],
            hoverinfo="text",
        ),
    ]
    percent = {"range": [-0.05, 1.05], "tickformat": ".0%", "dtick": 0.5, "showgrid": True}
    xaxis = axis("probability given", **percent) if odds else axis("score")
    return figure(data, (6, 14, 34, 56), xaxis=xaxis, yaxis=axis("share that are true", **percent))
