"""One method tag by tag: the table, a tag's mistakes, and the reliability plot."""

from collections.abc import Sequence

from markupsafe import Markup

from mimlviz.core.kinds import TEXT, Kind
from mimlviz.core.records import Page
from mimlviz.evaluation.diagnosis import Mistakes, Reliability, TagRecord
from mimlviz.ui.html import button, clip, count, el, flag, join, signed, title_of
from mimlviz.ui.pictures import thumb
from mimlviz.ui.theme import FAINT, GOOD, Figure, axis, figure, numbers, scatter

RELIABILITY = ("Can its probabilities be trusted?", "On the dashed line, 70% means right 70% of the time")
_N_MISTAKES = 30
_N_CONFUSED = 6


def by_size(records: Sequence[TagRecord]) -> list[TagRecord]:
    return sorted(records, key=lambda record: -record.n_pages)


def tags_card(method: str, records: Sequence[TagRecord], selected: str, kind: Kind) -> Markup:
    """The browser sorts it by a column's `data-key`."""

    def share(value: float | None) -> Markup:
        return el("td", "–") if value is None else el("td", f"{value:.2f}", data_key=value)

    columns = {
        "{tag}": "",
        "{pages}": "Validation {pages} that have the {tag}",
        "precision": "Of the {pages} it was chosen for, the share that have it",
        "recall": "Of the {pages} that have it, the share it was chosen for",
    }
    head = [
        el(
            "th",
            el("button", kind.say(name), type="button", data_sort=""),
            title=kind.say(why) or None,
            aria_sort="descending" if name == "{pages}" else None,
        )
        for name, why in columns.items()
    ]
    rows = [
        el(
            "tr",
            el("th", button("mv-clip", "tag", record.tag, record.tag)),
            el("td", record.n_pages, data_key=record.n_pages),
            share(record.precision),
            share(record.recall),
            aria_selected=flag(record.tag == selected),
        )
        for record in by_size(records)
    ]
    table = el("table.mv-table.mv-tags", el("thead", el("tr", head)), el("tbody", rows))
    return join(el("h2", method + kind.say(", {tag} by {tag}")), el("div.mv-scroll", table))


def mistakes_card(
    found: Mistakes, pages: Sequence[Page], *, linked: bool = True, kind: Kind = TEXT
) -> Markup:
    def column(what: str, listed: Sequence[tuple[int, float]]) -> Markup:
        rows = []
        for row, score in listed[:_N_MISTAKES]:
            title = title_of(pages[row])
            cells = [el("span.mv-clip.mv-link", title), el("span.mv-number", signed(score))]
            about = f"{title}: open in {kind.view}"
            link = button("mv-row", "visit", row, linked and thumb(pages[row], kind), cells, title=about)
            rows.append(link if linked else el("div.mv-row", cells, title=title))
        return el(
            "div.mv-list",
            el("h3", f"{what} {count(len(listed), kind.page)}", bool(rows) and el("small", "score")),
            el("div.mv-scroll", rows),
        )

    confused = [
        button("mv-role", "tag", tag, clip(tag, 30), el("b", f" ×{n}"))
        for tag, n in found.confused[:_N_CONFUSED]
    ]
    return join(
        el("h2.mv-clip", f"Worst mistakes on “{found.tag}”"),
        el("div.mv-lists", column("Missed on", found.missed), column("Wrong on", found.wrong)),
        el(
            "p.mv-confused",
            el("span.mv-hint", "Confused with", title="One was missed where the other was wrongly chosen"),
            confused or f"no {kind.tag}",
        ),
    )


def reliability_figure(bins: Reliability) -> Figure:
    spread = 1.96 * (bins.stated * (1 - bins.stated) / bins.counts) ** 0.5
    data = [
        scatter([0, 1], [0, 1], "lines", name="ideal", line={"color": FAINT, "width": 1.5, "dash": "dash"}),
        scatter(
            numbers(bins.stated),
            numbers(bins.observed),
            "lines+markers",
            name="reliability",
            line={"color": GOOD, "width": 2},
            marker={"size": 8},
            error_y={"array": numbers(spread), "color": FAINT, "thickness": 1, "width": 2},
            hovertext=[
                f"said {p:.0%}, right {q:.0%}<br>of {n:,} suggestions"
                for p, q, n in zip(bins.stated, bins.observed, bins.counts, strict=True)
            ],
            hoverinfo="text",
        ),
    ]
    percent = {"range": [-0.03, 1.03], "tickformat": ".0%", "dtick": 0.25, "showgrid": True}
    return figure(
        data,
        (6, 14, 34, 56),
        xaxis=axis("probability given", **percent),
        yaxis=axis("share right", **percent),
    )
