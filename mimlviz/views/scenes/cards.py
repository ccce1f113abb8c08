"""The Scenes view's cards: a bag, one instance, who carries each class, two bags, and the worst mistakes."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from mimlviz.bags.instances import bag_of
from mimlviz.bags.patches import FEATURES
from mimlviz.bags.sbn import NEIGHBOURS
from mimlviz.core.arrays import Bag, Floats, dense
from mimlviz.core.kinds import Kind, count
from mimlviz.core.records import Page
from mimlviz.core.settings import Settings
from mimlviz.study.scenes import Blunder, Carriers
from mimlviz.ui.html import button, clip, el, flag, join, signed, title_of
from mimlviz.ui.pictures import (
    LARGE,
    SMALL,
    boxes,
    cells,
    framed,
    is_sbn,
    outline,
    patch_colours,
    placed,
    strip,
    thumb,
    true_tags,
)

MOST_ROWS = 200  # instances drawn
_MOST_VALUES = 500
_MOST_CELLS = 60
_N_BLUNDERS = 24


def _shade(found: Carriers, score: float) -> str:
    """All the tags share one scale."""
    return f"--mv-share:{abs(score) / (np.abs(found.scores).max() or 1):.2f}"


def _paint(places: Floats, found: Carriers, tag: str) -> list[Markup]:
    """The instances that score above 0 are lit, and the others are veiled."""
    return [
        el(
            f"span.mv-paint.{'mv-above' if score > 0 else 'mv-below'}",
            style=f"{placed(box)};{_shade(found, score)}",
        )
        for box, score in zip(places, found.scores[found.tags.index(tag)].tolist(), strict=True)
    ]


def picture_card(page: Page, bag: Bag, kind: Kind, found: Carriers | None, tag: str | None) -> Markup:
    """The picture with a tag painted on. Each instance has a button, and an outline when pointed at."""
    places = cells(bag, kind)
    scores = found.scores[found.tags.index(tag)].tolist() if found and tag else [None] * len(places)
    targets = [
        button(
            f"mv-target{'.mv-above' * (score is not None and score > 0)}",
            "point",
            at,
            el("b", at + 1),
            score is not None and el("span", signed(score)),
            style=placed(box),
            aria_label=f"{kind.section} {at + 1}" + ("" if score is None else f": {signed(score)}"),
        )
        for at, (box, score) in enumerate(zip(places, scores, strict=True))
    ]
    outlines = [
        el("div", outline(around, named=True), data_shows=at, hidden="")
        for at, around in enumerate(boxes(bag, kind))
    ]
    return framed(page, LARGE, found and tag and _paint(places, found, tag), outlines, targets)


def rows_card(page: Page, low: Floats, high: Floats) -> Markup:
    bag = bag_of(page)
    shown = slice(_MOST_VALUES)
    shades = (dense(bag[:MOST_ROWS, shown]) - low[shown]) / np.where(high > low, high - low, 1)[shown]
    rows = [
        button(
            "mv-row", "point", at, el("span.mv-badge", at + 1), strip(row), aria_label=f"instance {at + 1}"
        )
        for at, row in enumerate(shades)
    ]
    more = bag.shape[0] > MOST_ROWS and el("p.mv-hint", f"and {bag.shape[0] - MOST_ROWS:,} more")
    hint = el("p.mv-hint", "A row per instance, a column per feature; stronger is higher")
    return join(hint, el("div.mv-scroll", rows, more))


def _number(value: float, form: str) -> str:
    return format(value + 0.0, form).replace("-", "−")


def values_card(bag: Bag, at: int, kind: Kind) -> Markup:
    values = dense(bag[[at]]).ravel()
    heading = el("h3", el("span.mv-badge", at + 1), f"Its {count(len(values), 'value')}")
    if kind.section != "patch":
        return join(heading, _listed(values, kind))
    if not is_sbn(bag, kind):
        groups = zip(FEATURES, np.split(values, np.cumsum(list(FEATURES.values()))), strict=False)
        pairs = [
            (el("dt", name), el("dd", " ".join(_number(v, ".2f") for v in some))) for name, some in groups
        ]
        return join(heading, el("dl.mv-scroll", pairs, tabindex=0))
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
        return el(
            "div.mv-pixels", [el("span", f"{value:.2f}" if value else "·") for value in values.tolist()]
        )
    numbered = [
        el("span", el("small", at + 1), _number(value, ".4g"))
        for at, value in enumerate(values[:_MOST_VALUES].tolist())
    ]
    more = len(values) > _MOST_VALUES and el("span", "…")
    return el("div.mv-scroll.mv-features", numbered, more, tabindex=0)


def carriers_card(page: Page, bag: Bag, kind: Kind, found: Carriers | None, selected: str) -> Markup:
    """For each tag, a small painted picture or else a cell per instance."""
    if found is None:
        return el("p.mv-hint", kind.say("This method gives no score to a {section}."))

    def row_of(scores: Floats) -> Markup:
        strongest = np.sort(np.argsort(-np.abs(scores), kind="stable")[:_MOST_CELLS]).tolist()
        return el(
            "span.mv-cells",
            [
                el(
                    f"i.{'mv-for' if scores[at] > 0 else 'mv-against'}",
                    el("span", "+" if scores[at] > 0 else "−"),
                    style=_shade(found, scores[at]),
                    title=f"{kind.section} {at + 1}: {signed(scores[at])}",
                )
                for at in strongest
            ],
        )

    classes = [
        button(
            "mv-carrier",
            "tag",
            tag,
            framed(page, 2 * SMALL, _paint(cells(bag, kind), found, tag))
            if kind.pictured
            else row_of(scores),
            el("span.mv-clip", tag),
            aria_pressed=flag(tag == selected),
        )
        for tag, scores in zip(found.tags, found.scores, strict=True)
    ]
    note = el("p.mv-hint", "Lit" if kind.pictured else "A +", kind.say(f" is where {found.meaning}"))
    return join(note, el("div.mv-carried", classes))


def instance_card(page: Page, at: int, settings: Settings) -> Markup:
    """One side of a pair of instances."""
    bag, kind = bag_of(page, settings), settings.kind
    if kind.pictured:
        return framed(page, LARGE // 2, outline(boxes(bag, kind)[at]))
    return _listed(dense(bag[[at]]).ravel(), kind)


def gallery_card(
    found: Sequence[Blunder],
    n_scored: int,
    pages: Sequence[Page],
    kind: Kind,
    row: int | None,
    *,
    large: bool,
) -> Markup:
    """`row` is that of the selected page."""
    none = kind.say("no {tag}")
    tiles = [
        button(
            "mv-blunder",
            "visit",
            [blunder.row, blunder.wrong],
            thumb(page := pages[blunder.row], kind, SMALL * (2 if large else 1))
            or el("b.mv-clip", title_of(page)),
            el("span.mv-clip.mv-against", f"✗ {clip(wrong := blunder.wrong or none, 40)}"),
            el("span.mv-clip", f"● {clip(', '.join(page.tags) or none, 60)}"),
            title=f"{title_of(page)}: {wrong} leads {blunder.missed or none} by {blunder.margin:.2f}",
            aria_pressed=flag(blunder.row == row),
        )
        for blunder in found[:_N_BLUNDERS]
    ]
    note = f"{len(found):,} of {n_scored:,} held out"
    if n_mislabelled := sum(bool(true_tags(pages[blunder.row])) for blunder in found):
        note += f"; {n_mislabelled:,} mislabelled (!)"
    return join(
        el("div.mv-head", el("h2", "Worst mistakes"), el("small", note)),
        el("div.mv-blunders", tiles, data_keeps_scroll=""),
    )
