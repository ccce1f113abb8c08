"""The arrows between two bags, and how each Hausdorff distance sums them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from mimlviz.core.arrays import Floats
from mimlviz.learn.distances import hausdorff_witness
from mimlviz.lessons.drawing import segment, shape, svg, text
from mimlviz.ui.html import button, el, flag, join

_MEANINGS = {"max": "the longest arrow", "average": "the mean arrow", "min": "the shortest arrow"}
_LONGEST_SHOWN = 8  # the axis grows only beyond this, so that bars can be compared while a point moves


@dataclass(frozen=True)
class Arrow:
    """From a point of one bag to the nearest point of the other."""

    bag: int
    start: int
    end: int
    length: float
    counts: bool  # towards the chosen distance

    @property
    def name(self) -> str:
        return f"{'ab'[self.bag]}{self.start + 1} → {'ba'[self.bag]}{self.end + 1}"


def arrows_between(first: Floats, second: Floats, kind: str) -> list[Arrow]:
    witness = hausdorff_witness(first, second, kind)
    lengths = [witness.grid[pair] for pair in witness.pairs]
    return [
        Arrow(bag, start, int(row.argmin()), float(row.min()), bool(np.isclose(row.min(), lengths).any()))
        for bag, grid in enumerate((witness.grid, witness.grid.T))
        for start, row in enumerate(grid)
    ]


def distances_card(distances: Mapping[str, float], kind: str) -> Markup:
    return join(
        button(
            f"mv-kind.mv-kind-{name}",
            "pick",
            name,
            el("span", name),
            el("b", f"{value:.2f}"),
            aria_pressed=flag(name == kind),
            title=_MEANINGS[name],
        )
        for name, value in distances.items()
    )


def working_card(arrows: Sequence[Arrow], kind: str, distance: float) -> Markup:
    """The chosen distance's formula, with today's numbers."""
    if kind == "average":
        parts = [sum(arrow.length for arrow in arrows if arrow.bag == bag) for bag in (0, 1)]
        about, formula = "total / count", "({:.2f} + {:.2f}) / " + str(len(arrows))
    else:
        pick = max if kind == "max" else min
        parts = [pick(arrow.length for arrow in arrows if arrow.bag == bag) for bag in (0, 1)]
        about, formula = "A's or B's", kind + "({:.2f}, {:.2f})"
    return join(
        el("p", el("b", _MEANINGS[kind].capitalize()), el("span.mv-fine", f": {about}")),
        el("p", formula.format(*parts), " = ", el("b", f"{distance:.2f}")),
    )


def lengths_figure(arrows: Sequence[Arrow], kind: str, distance: float) -> Markup:
    """A bar for each arrow, the longest first, crossed by the chosen distance."""
    left, right, top, bottom = 80, 232, 24, 376
    ordered = sorted(arrows, key=lambda arrow: -arrow.length)
    limit = max(_LONGEST_SHOWN, ordered[0].length)
    scale, pitch = (right - left) / limit, min((bottom - top) / len(arrows), 36)
    rows = []
    for at, arrow in enumerate(ordered):
        y = top + (at + 0.5) * pitch
        rows.append(
            el(
                f"g.mv-length.mv-bag{arrow.bag}.{'mv-counts' if arrow.counts else ''}",
                text("mv-end", (left - 6, y), arrow.name),
                shape("rect", x=left, y=y - 0.3 * pitch, width=arrow.length * scale, height=0.6 * pitch),
                text("mv-end", (278, y), f"{arrow.length:.2f}"),
            )
        )
    level, floor = left + distance * scale, top + len(arrows) * pitch
    ticks = [(left + value * scale, value) for value in range(0, int(limit) + 1, 2)]
    return svg(
        280,
        floor + 38,
        [segment("mv-ruling", (x, top), (x, floor)) for x, _ in ticks],
        [text("mv-quiet.mv-middle", (x, floor + 11), value) for x, value in ticks],
        text("mv-quiet.mv-middle", ((left + right) / 2, floor + 27), "length of the arrow"),
        segment("mv-summed", (level, top - 5), (level, floor)),
        text("mv-middle.mv-strong", (level, top - 15), kind),
        rows,
    )
