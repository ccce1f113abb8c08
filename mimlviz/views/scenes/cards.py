"""The Scenes view's cards: a bag, one instance, who carries each class, two bags, and the worst mistakes."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from mimlviz.bags.instances import bag_of
from mimlviz.bags.sbn import NEIGHBOURS
from mimlviz.core.arrays import Floats, dense
from mimlviz.core.kinds import Kind
from mimlviz.core.records import Page
from mimlviz.study.page import Reading
from mimlviz.study.scenes import Blunder
from mimlviz.ui.html import badge, button, clip, count, el, flag, join, key, signed, title_of
from mimlviz.ui.pictures import (
    LARGE,
    boxes,
    framed,
    instance_values,
    outline,
    patch_colours,
    placed,
    strip,
    thumb,
)

MOST_ROWS = 200  # instances drawn
_MOST_VALUES = 500
_MOST_CELLS = 60
_N_BLUNDERS = 24


def picture_card(page: Page, kind: Kind) -> Markup:
    """Each instance has a button, and an outline that shows while it is pointed at."""
    places = boxes(page, kind)
    own = places[:, 0]
    # Blobs overlap by half, so only the middle of each is its own to point at.
    targets = (3 * own + np.roll(own, 2, axis=1)) / 4 if kind.section == "patch" else own
    return framed(
        page,
        LARGE,
        [el("span.mv-cell", style=placed(box)) for box in own],
        [
            el("div", outline(around, named=True), data_shows=at, hidden="")
            for at, around in enumerate(places)
        ],
        [
            button(
                "mv-target",
                "point",
                at,
                el("b", at + 1),
                style=placed(box),
                aria_label=f"{kind.section} {at + 1}",
            )
            for at, box in enumerate(targets)
        ],
    )


def rows_card(page: Page, low: Floats, high: Floats) -> Markup:
    bag = bag_of(page)
    shown = slice(_MOST_VALUES)
    shades = (dense(bag[:MOST_ROWS, shown]) - low[shown]) / np.where(high > low, high - low, 1)[shown]
    rows = [
        button("mv-row", "point", at, badge(at), strip(row), aria_label=f"instance {at + 1}")
        for at, row in enumerate(shades)
    ]
    more = bag.shape[0] > MOST_ROWS and el("p.mv-hint", f"and {bag.shape[0] - MOST_ROWS:,} more")
    hint = el("p.mv-hint", "A row per instance, a column per feature; stronger is higher")
    return join(hint, el("div.mv-scroll", rows, more))


def _number(value: float, form: str) -> str:
    return format(value + 0.0, form).replace("-", "−")


def values_card(page: Page, at: int, kind: Kind) -> Markup:
    values = instance_values(page, at)
    heading = el("h3", badge(at), f"Its {count(len(values), 'value')}")
    if kind.section != "patch":
        return join(heading, _listed(values, kind))
    names = ["the blob", *(f"{name} − blob" for name in NEIGHBOURS)]
    rows = [
        el(
            "tr",
            el("th", el("i.mv-swatch", style=f"background:{shade}"), name),
            [el("td", signed(value, 1) if place else f"{value:.1f}") for value in row.tolist()],
        )
        for place, (name, shade, row) in enumerate(
            zip(names, patch_colours(values), values.reshape(-1, 3), strict=True)
        )
    ]
    head = el("tr", el("th", heading), [el("th", channel) for channel in ("red", "green", "blue")])
    return el("table.mv-table", el("thead", head), el("tbody", rows))


def _listed(values: Floats, kind: Kind) -> Markup:
    if kind.section == "digit":
        cells = [el("span", f"{value:.2f}" if value else "·") for value in values.tolist()]
        return el("div.mv-pixels", cells)
    cells = [
        el("span", el("small", at + 1), _number(value, ".4g"))
        for at, value in enumerate(values[:_MOST_VALUES].tolist())
    ]
    more = len(values) > _MOST_VALUES and el("span", "…")
    return el("div.mv-scroll.mv-features", cells, more, tabindex=0)


def carriers_card(reading: Reading, tags: Sequence[int], shares: Floats, selected: str | None) -> Markup:
    """A cell per instance for each tag, all on one scale. The one that adds most is ringed."""
    kind = reading.model.settings.kind
    heading = el("h3", kind.say("Which {sections} carry each {tag}?"))
    if not shares.size:
        return join(heading, el("p.mv-hint", kind.say("This score does not split by {section}.")))
    reach = np.abs(shares).max() or 1
    faint = 0.1 * reach

    def cells(row: Floats) -> list[Markup]:
        strongest = np.sort(np.argsort(-np.abs(row), kind="stable")[:_MOST_CELLS])
        most = int(row.argmax()) if row.max() >= faint else None
        return [
            el(
                f"i.{'mv-for' if row[at] >= 0 else 'mv-against'}{'.mv-most' * (at == most)}",
                el("span", "" if abs(row[at]) < faint else "+" if row[at] > 0 else "−"),
                style=f"--mv-share:{60 * abs(row[at]) / reach:.0f}%",
                title=f"{kind.section} {at + 1}: {signed(row[at])}",
            )
            for at in strongest.tolist()
        ]

    classes = [
        button(
            "mv-carrier",
            "tag",
            name := reading.model.tags[tag],
            el("span.mv-clip", name),
            el("span.mv-cells", cells(row)),
            aria_pressed=flag(name == selected),
        )
        for tag, row in zip(tags, shares, strict=True)
    ]
    return join(
        el("div.mv-head", heading, key(("good", "for"), ("bad", "against"))),
        el(f"div.mv-carried.mv-by-{kind.section}", classes),
    )


def instance_card(page: Page, at: int, kind: Kind) -> Markup:
    """One side of a pair of instances."""
    if kind.pictured:
        return framed(page, LARGE // 2, outline(boxes(page, kind)[at]))
    return _listed(instance_values(page, at), kind)


def gallery_card(
    found: Sequence[Blunder], n_scored: int, pages: Sequence[Page], kind: Kind, row: int | None
) -> Markup:
    """`row` is that of the selected page."""
    tiles = [
        button(
            "mv-blunder",
            "visit",
            [blunder.row, blunder.wrong],
            thumb(page := pages[blunder.row], kind) or el("b.mv-clip", title_of(page)),
            el("span.mv-clip.mv-against", f"✗ {clip(blunder.wrong, 40)}"),
            el("span.mv-clip", f"● {clip(', '.join(page.tags), 60)}"),
            title=f"{title_of(page)}: {blunder.wrong} leads {blunder.missed} by {blunder.margin:.2f}",
            aria_pressed=flag(blunder.row == row),
        )
        for blunder in found[:_N_BLUNDERS]
    ]
    note = f"top {kind.tag} ✗ on {len(found):,} of " + count(n_scored, f"validation {kind.page}")
    return join(
        el("div.mv-head", el("h2", "Worst mistakes"), el("small.mv-clip", note)),
        el("div.mv-blunders", tiles, data_keeps_scroll=""),
    )
