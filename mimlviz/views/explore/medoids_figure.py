"""The map of bags, a page's distance to each medoid, and the list of its nearest."""

from collections.abc import Sequence
from math import cos, pi, sin
from textwrap import wrap
from typing import Any

import numpy as np
from markupsafe import Markup

from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.records import tag_matrix
from mimlviz.study.corpus_map import CorpusMap, medoid_names
from mimlviz.study.page import Reading
from mimlviz.ui.html import button, clip, count, el, flag, join, signed, title_of
from mimlviz.ui.pictures import thumb, thumbnail
from mimlviz.ui.theme import (
    FAINT,
    HALO,
    INK,
    PAPER,
    SLIDE,
    SLIDE_SCALE,
    SOFT,
    Figure,
    Trace,
    axis,
    colour,
    figure,
    numbers,
    plain,
    scatter,
    text_width,
)

Box = Sequence[float]  # left, right, bottom, top
WHOLE_MAP: Box = (-0.05, 1.05, -0.06, 1.06)
LETTERS = "ABCDE"

_WEBGL_FROM = 1500
_TITLED_FROM = 480  # pixels across, from which the nearest medoids have their titles on the map
_THUMBNAIL = 38  # pixels along the longer side
_PER_NAME, _PER_THUMBNAIL = 13_000, 4500  # square pixels of the map
_SPEAKS = 0.1  # of the strongest cluster's pull


def _points(corpus_map: CorpusMap, name: str, rows: Ints, size: float, **marker: object) -> Trace:
    n = len(corpus_map.pages)
    x, y = numbers(corpus_map.points[rows].T, 4)
    marker |= {"size": size * (1 if n < 300 else 0.75 if n < 1000 else 0.6)}
    kind = "scattergl" if n >= _WEBGL_FROM else "scatter"
    return scatter(x, y, "markers", type=kind, name=name, marker=marker)


def _spokes(corpus_map: CorpusMap, name: str, pairs: Floats, **line: object) -> Trace:
    """A line between each pair of points."""
    x, y = (
        [value for ends in side for value in (*ends, None)] for side in numbers(pairs.transpose(2, 0, 1), 4)
    )
    return _points(corpus_map, name, corpus_map.training[:0], 0) | {
        "mode": "lines",
        "x": x,
        "y": y,
        "line": line,
    }


def map_figure(corpus_map: CorpusMap) -> Figure:
    """All that stays the same from page to page: every page and medoid, in grey."""
    kind, medoids = corpus_map.model.settings.kind, corpus_map.medoid_rows
    hover = [plain(clip(title_of(page), 60)) for page in corpus_map.pages]
    for row, name in zip(medoids, corpus_map.names, strict=True):
        members = count(int((corpus_map.clusters == row).sum()), kind.page)
        hover[row] = f"<b>{hover[row]}</b><br>medoid of {members}{name and ': '}{plain(clip(name, 40))}"

    def layer(name: str, rows: Ints, size: float, **marker: object) -> Trace:
        about = {"customdata": rows.tolist(), "hovertext": [hover[row] for row in rows], "hoverinfo": "text"}
        return _points(corpus_map, name, rows, size, **marker) | about

    data = [
        layer("bags", np.arange(len(hover)), 6, color=FAINT, opacity=0.4),
        layer("medoids", medoids, 8, symbol="diamond", color=PAPER, line={"color": FAINT, "width": 1.2}),
    ]
    data[1]["showlegend"] = bool(len(medoids))
    return figure(data, (0, 0, 0, 0), dragmode="pan")


def map_overlay(
    corpus_map: CorpusMap, tag: str | None, hue: int, here: Floats | None, near: Ints
) -> list[Trace]:
    """The pages with the tag in its hue, and the page joined to its `near` rows and their members."""
    tagged = np.flatnonzero(tag_matrix(corpus_map.pages, [tag] if tag else []).any(axis=1))
    named = {"name": plain(tag or ""), "showlegend": bool(tag)}
    shade, points = colour(hue), corpus_map.points
    members = np.flatnonzero(np.isin(corpus_map.clusters, near))
    paths = np.array([[here, point] for point in points[near]]).reshape(-1, 2, 2)
    symbol = "diamond" if len(corpus_map.medoid_rows) else "circle"
    return [
        _spokes(corpus_map, "distances", paths, color=SOFT, width=1, dash="dot"),
        _points(corpus_map, "", tagged, 8, color=shade, line={"color": PAPER, "width": 0.5}) | named,
        _points(corpus_map, "their members", members, 8, symbol="circle-open", color=INK, line={"width": 1.2})
        | {"showlegend": bool(len(members))},
        _points(corpus_map, "nearest", near, 0) | {"marker": {"symbol": symbol, "size": 11, "color": INK}},
    ]


def cluster_overlay(corpus_map: CorpusMap, medoid: int) -> list[Trace]:
    """Light the cluster of the medoid in this row."""
    members = np.flatnonzero(corpus_map.clusters == medoid)
    ties = corpus_map.points[np.column_stack([members, corpus_map.clusters[members]])]
    return [
        _spokes(corpus_map, "lit ties", ties, color=INK, width=1),
        _points(corpus_map, "lit cluster", members, 12, symbol="circle-open", color=INK, line={"width": 1.5}),
    ]


class _Places:
    """Hands out boxes on the map that cover no other, measured in pixels."""

    def __init__(self, view: Box, size: Sequence[float]) -> None:
        self.corner, self.size = np.array(view[::2]), np.array(size)
        self.scale = self.size / (np.array(view[1::2]) - self.corner)
        self.taken = np.empty((0, 4))

    def keep(self, point: Floats, *extent: float) -> None:
        self.taken = np.vstack([self.taken, [*((point - self.corner) * self.scale), *extent]])

    def take(
        self, point: Floats, extent: tuple[float, float], reaches: Sequence[float]
    ) -> list[float] | None:
        """The middle of a free box, as near the point as these distances allow. 0 is on the point itself."""
        spot, half = (point - self.corner) * self.scale, np.array(extent) / 2
        ways = [
            np.array([sin(turn * pi / 6), cos(turn * pi / 6)])
            for turn in (0, 6, 3, 9, 1, 11, 5, 7, 2, 10, 4, 8)
        ]
        middles = np.array([spot + way * (half + reach) * bool(reach) for reach in reaches for way in ways])
        apart = np.abs(middles[:, None] - self.taken[:, :2]) >= half + self.taken[:, 2:] / 2 + 2
        free = apart.any(axis=2).all(axis=1) & (np.abs(middles - self.size / 2) <= self.size / 2 - half).all(
            axis=1
        )
        if not free.any() or (spot < 0).any() or (spot > self.size).any():
            return None
        self.keep(middle := middles[free.argmax()] / self.scale + self.corner, *extent)
        return list(numbers(middle, 4))


def map_view(
    corpus_map: CorpusMap, view: Box, size: Sequence[float], here: Floats | None, near: Ints
) -> dict[str, Any]:
    """The layout for one part of a map of `size` pixels: the page's star, and as many labels as fit."""
    places, points, pages = _Places(view, size), corpus_map.points, corpus_map.pages
    labels: list[dict[str, Any]] = []
    for point in [*points[near], *([] if here is None else [here])]:
        places.keep(point, *[22 if point is here else 10] * 2)
    for letter, row in zip(LETTERS, near, strict=False):
        title = size[0] >= _TITLED_FROM and not corpus_map.model.settings.kind.pictured
        lines = wrap(f"{letter}  {clip(title_of(pages[row]), 64)}", 34) if title else [letter]
        extent = max(map(text_width, lines)) + 12, 16.0 * len(lines) + 4 + 4 * title
        if middle := places.take(points[row], extent, (9, 18, 32, 50, 75, 110)):
            x, y = numbers(points[row], 4)
            arrow = {
                "x": x,
                "y": y,
                "ax": middle[0],
                "ay": middle[1],
                "axref": "x",
                "ayref": "y",
                "arrowhead": 0,
            }
            text = f"<b>{letter}</b>" + "<br>".join(map(plain, lines))[1:]
            look = (
                {"bgcolor": HALO, "borderpad": 3, "align": "left"}
                if title
                else {"bgcolor": INK, "borderpad": 1}
            )
            ink = {"arrowwidth": 1, "arrowcolor": INK, "bordercolor": INK}
            font = {"size": 12, "color": INK if title else PAPER}
            labels.append(arrow | look | ink | {"text": text if title else f" {text} ", "font": font})
    images = _name_clusters(corpus_map, places, labels)
    if here is not None:
        font = {"size": 26, "color": INK, "shadow": "0 0 2px white, 0 0 2px white"}
        x, y = numbers(here, 4)
        labels.append({"name": "this page", "x": x, "y": y, "text": "★", "showarrow": False, "font": font})
    hidden = {"showticklabels": False, "fixedrange": False}
    axes = {"xaxis": axis(range=list(view[:2]), **hidden), "yaxis": axis(range=list(view[2:]), **hidden)}
    return axes | {"annotations": labels, "images": images}


def _name_clusters(
    corpus_map: CorpusMap, places: _Places, labels: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Label the largest clusters in view by their members' tag, or return their medoids' pictures."""
    sizes, area = np.bincount(corpus_map.clusters + 1), places.size.prod()
    named = dict(zip(corpus_map.medoid_rows.tolist(), corpus_map.names, strict=True))
    images: list[dict[str, Any]] = []
    used: set[str] = set()
    for row in sorted(named, key=lambda row: -sizes[row + 1]):
        point, name = corpus_map.points[row], clip(named[row], 32)
        if corpus_map.model.settings.kind.pictured:
            if len(images) < area / _PER_THUMBNAIL and (at := places.take(point, (_THUMBNAIL,) * 2, [0])):
                box = zip(
                    ("x", "y", "sizex", "sizey"), [*at, *numbers(_THUMBNAIL / places.scale)], strict=True
                )
                anchors = {"xref": "x", "yref": "y", "xanchor": "center", "yanchor": "middle"}
                images.append(
                    dict(box) | anchors | {"source": thumbnail(corpus_map.pages[row], 2 * _THUMBNAIL)[0]}
                )
        elif (
            name
            and name not in used
            and len(used) < area / _PER_NAME
            and (at := places.take(point, (text_width(name) + 4, 16), [5]))
        ):
            used.add(name)
            look = {"showarrow": False, "bgcolor": HALO, "borderpad": 0, "font": {"size": 12, "color": SOFT}}
            labels.append({"x": at[0], "y": at[1], "text": f"<i>{plain(name)}</i>"} | look)
    return images


def profile_figure(reading: Reading, tag: int, hue: int) -> Figure:
    """The page as the SVMs get it. A point's customdata is its medoid's place among the training pages."""
    distances, pulls, name = (
        reading.to_medoids,
        reading.cluster_pulls(tag),
        plain(clip(reading.model.tags[tag], 32)),
    )
    assert distances is not None
    medoids, training = list(medoid_names(reading.model)), reading.model.fitted.training.pages
    order = np.argsort(distances, kind="stable")
    speaks, size = pulls[order] > max(_SPEAKS * np.abs(pulls).max(), 0), 8 if len(order) < 40 else 5

    def dots(label: str, ranks: Ints, **marker: object) -> Trace:
        hover = [
            f"<b>{plain(clip(title_of(training[medoids[at]]), 26))}</b><br>{distances[at]:.3f} away; "
            f"members add {signed(pulls[at])}"
            for at in order[ranks]
        ]
        about = {"customdata": [medoids[at] for at in order[ranks]], "hovertext": hover, "hoverinfo": "text"}
        x, y = (ranks + 1).tolist(), numbers(distances[order[ranks]])
        return scatter(
            x, y, "markers", name=label, marker={"symbol": "diamond"} | marker, cliponaxis=False, **about
        )

    data = [
        dots("other medoids", np.flatnonzero(~speaks), color=FAINT, size=size - 2),
        dots(f"medoid that speaks for {name}", np.flatnonzero(speaks), color=colour(hue), size=size + 2),
    ]
    data[1]["showlegend"] = True
    title = f"all {count(len(order), 'medoid')}, nearest first"
    xaxis = axis(title, showticklabels=False, range=[1 - len(order) / 25, len(order) * 1.04])
    return figure(data, (4, 4, 18, 46), xaxis=xaxis, yaxis=axis("distance", nticks=3, showgrid=True))


def whole_figure(
    corpus_map: CorpusMap, reading: Reading | None, row: int | None, tag: str | None, hue: int
) -> Figure:
    """The map for a slide, beside the page's distance to each medoid where there is one."""
    here = reading and corpus_map.place(reading, row)
    near = corpus_map.training[list(reading.neighbours) if reading else []]
    share = 0.72 if reading and tag and reading.to_medoids is not None else 1
    size = (SLIDE[0] - 100) * share / SLIDE_SCALE, (SLIDE[1] - 145) / SLIDE_SCALE
    spec = map_figure(corpus_map)
    spec["data"] += map_overlay(corpus_map, tag, hue, here, near)
    layout = (
        spec["layout"]
        | map_view(corpus_map, WHOLE_MAP, size, here, near)
        | {"margin": {"t": 0, "r": 0, "b": 24, "l": 24}}
    )
    layout["xaxis"] |= {"title": axis("t-SNE 1")["title"], "domain": [0, share]}
    layout["yaxis"] |= {"title": axis("t-SNE 2")["title"]}
    if reading and tag and share < 1:
        profile = profile_figure(reading, reading.model.tags.index(tag), hue)
        spec["data"] += [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in profile["data"]]
        layout["xaxis2"] = profile["layout"]["xaxis"] | {"domain": [share + 0.08, 1], "anchor": "y2"}
        layout["yaxis2"] = profile["layout"]["yaxis"] | {"anchor": "x2", "nticks": 6}
    return {"data": spec["data"], "layout": layout}


def neighbours_card(reading: Reading, names: dict[int, str], selected: int | None, most: int) -> Markup:
    """`selected` is a place in the list."""
    training, settings = reading.model.fitted.training.pages, reading.model.settings
    kind, rows = settings.kind, []
    for place, (at, distance) in enumerate([*reading.neighbours.items()][:most]):
        title = title_of(training[at])
        detail = f"members: {names[at]}" if names.get(at) else ", ".join(training[at].tags)
        if not kind.text and settings.distance in ("max", "min"):
            [(own, other)] = reading.match(at).witness.pairs
            detail = f"{kind.section} {own + 1} ↔ {LETTERS[place]}{other + 1}"
        rows.append(
            button(
                "mv-neighbour",
                "match",
                place,
                el("span.mv-letter", LETTERS[place]),
                thumb(training[at], kind),
                el("span.mv-lines", el("span", title), el("small", detail)),
                el("span.mv-number", f"{distance:.2f}"),
                title=f"Compare with “{title}”, {kind.section} by {kind.section}",
                aria_pressed=flag(place == selected),
                data_hover=at,
            )
        )
    return join(el("h3", "Nearest medoids" if names else kind.say("Nearest training {pages}")), rows)
