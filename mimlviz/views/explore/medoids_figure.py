"""The map of bags, and the list of a page's nearest."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.records import Page
from mimlviz.study.corpus_map import CorpusMap, Fit
from mimlviz.study.page import Reading
from mimlviz.ui.html import button, clip, count, el, flag, join, title_of
from mimlviz.ui.pictures import thumb, thumbnail
from mimlviz.ui.theme import (
    FAINT,
    GOOD,
    HALO,
    INK,
    N_COLOURS,
    PAPER,
    SOFT,
    Figure,
    Trace,
    axis,
    colour,
    figure,
    numbers,
    plain,
    scatter,
)

Box = tuple[float, float, float, float]  # left, right, bottom, top
WHOLE_MAP: Box = (-0.05, 1.05, -0.06, 1.08)
LETTERS = "ABCDE"

_WEBGL_FROM = 500
_SIZE = (310, 200)  # the map's pixels on a 1280×720 screen, for keeping labels apart
_MOST_LABELS = 7
_SCENES_SIZE = (290, 340)  # the same in the Scenes view
_THUMBNAIL = 38  # pixels along the longer side
_MOST_THUMBNAILS = 22


def map_figure(corpus_map: CorpusMap, pages: Sequence[Page], tag: str | None) -> Figure:
    """Colour by `tag`, or by cluster if it is None."""
    many = len(pages) >= _WEBGL_FROM
    size = 4 if many else 7
    hover = [plain(clip(title_of(page), 48)) for page in pages]
    if tag is not None or corpus_map.clusters is None:
        groups = np.array([tag in page.tags for page in pages], dtype=int)
        palette, sizes = [FAINT, GOOD], [size - 1, size + 1]
    else:
        groups = corpus_map.clusters % N_COLOURS
        palette, sizes = [colour(at) for at in range(N_COLOURS)], [size] * N_COLOURS
    for at, row in enumerate(corpus_map.medoid_rows):
        assert corpus_map.clusters is not None
        members = count(int((corpus_map.clusters == at).sum()), corpus_map.fit.model.settings.kind.page)
        hover[row] = (
            f"<b>{plain(' · '.join(corpus_map.medoid_names[at]))}</b><br>medoid of {members}<br>{hover[row]}"
        )

    def points(name: str, rows: Ints, **marker: object) -> Trace:
        x, y = numbers(corpus_map.points[rows].T, 4)
        steps = [[at / (len(palette) - 1), shade] for at, shade in enumerate(palette)]
        shades = {"color": groups[rows].tolist(), "colorscale": steps, "cmin": 0, "cmax": len(palette) - 1}
        return scatter(
            x,
            y,
            "markers",
            type="scattergl" if many else "scatter",
            name=name,
            marker=shades | marker,
            customdata=rows.tolist(),
            hovertext=[hover[row] for row in rows],
            hoverinfo="text",
        )

    everyone = np.arange(len(pages))
    crowded = len(corpus_map.medoid_rows) > 60
    data = [
        points(
            "bags",
            everyone,
            size=[sizes[group] for group in groups] if len(set(sizes)) > 1 else size,
            opacity=0.5 if many and tag is None else 0.8,
        ),
        points(
            "medoids",
            corpus_map.medoid_rows,
            symbol="diamond",
            size=5 if crowded else 11,
            line={"color": SOFT, "width": 0.6 if crowded else 1.2},
        ),
    ]
    return figure(data, (0, 0, 0, 0), dragmode="pan")


def map_view(corpus_map: CorpusMap, view: Box, here: Floats) -> dict[str, object]:
    """The layout for looking at one part of the map, with the page and its neighbours marked `here`."""
    pictured = corpus_map.fit.model.settings.kind.pictured
    return {
        "images": _thumbnails(corpus_map, view, here) if pictured else [],
        "xaxis": axis(range=list(view[:2]), visible=False, fixedrange=False),
        "yaxis": axis(range=list(view[2:]), visible=False, fixedrange=False),
        "shapes": _spokes(here),
        "annotations": [*([] if pictured else _labels(corpus_map, view, here)), _star(here[0])],
    }


def _labels(corpus_map: CorpusMap, view: Box, here: Floats) -> list[dict[str, object]]:
    """Name the medoids of the largest clusters in view, as many as fit. Zooming in makes room for more."""
    if corpus_map.clusters is None:
        return []
    left, right, bottom, top = view
    scale = np.array(_SIZE) / (right - left, top - bottom)
    taken = [(x, y, 22.0) for x, y in (here - (left, bottom)) * scale]
    labels: list[dict[str, object]] = []
    for at in np.argsort(-np.bincount(corpus_map.clusters), kind="stable"):
        point, text = (
            corpus_map.points[corpus_map.medoid_rows[at]],
            clip(" ".join(corpus_map.medoid_names[at][:2]), 20),
        )
        x, y = (point - (left, bottom)) * scale + (0, 13)
        width = 6.2 * len(text)
        inside = width / 2 < x < _SIZE[0] - width / 2 and 14 < y < _SIZE[1] - 8
        if inside and all(abs(x - u) > (width + w) / 2 + 6 or abs(y - v) > 20 for u, v, w in taken):
            taken.append((x, y, width))
            style = {
                "showarrow": False,
                "yshift": 13,
                "bgcolor": HALO,
                "borderpad": 0,
                "font": {"size": 12, "color": INK},
            }
            labels.append({"x": float(point[0]), "y": float(point[1]), "text": plain(text)} | style)
        if len(labels) == _MOST_LABELS:
            break
    return labels


def _thumbnails(corpus_map: CorpusMap, view: Box, here: Floats) -> list[dict[str, object]]:
    """Show the medoids of the largest clusters in view as their pictures, as many as fit."""
    if corpus_map.clusters is None:
        return []
    corner, span = np.array(view[::2]), np.array(view[1::2]) - view[::2]
    size = _THUMBNAIL * span / _SCENES_SIZE
    training, medoids = corpus_map.fit.model.fitted.training.pages, list(corpus_map.fit.names)
    taken, images = list(here), []
    for at in np.argsort(-np.bincount(corpus_map.clusters), kind="stable"):
        point = corpus_map.points[corpus_map.medoid_rows[at]]
        inside = (np.abs(point - corner - span / 2) < (span - size) / 2).all()
        if inside and (np.abs(taken - point) > 1.05 * size).any(axis=1).all():
            taken.append(point)
            place = dict(zip(("x", "y", "sizex", "sizey"), numbers(np.append(point, size)), strict=True))
            anchors = {"xref": "x", "yref": "y", "xanchor": "center", "yanchor": "middle"}
            images.append(place | anchors | {"source": thumbnail(training[medoids[at]], 2 * _THUMBNAIL)[0]})
        if len(images) == _MOST_THUMBNAILS:
            break
    return images


def _spokes(here: Floats) -> list[dict[str, object]]:
    """Lines from the page to its lettered neighbours, as shapes, since WebGL's points hide traces."""
    (x, y), *around = numbers(here, 4)
    lines = [
        {"type": "line", "x0": x, "y0": y, "x1": u, "y1": v, "line": {"color": INK, "width": 1.2}}
        for u, v in around
    ]
    disc = {
        "type": "circle",
        "xsizemode": "pixel",
        "ysizemode": "pixel",
        "x0": -8,
        "x1": 8,
        "y0": -8,
        "y1": 8,
    }
    look = {"fillcolor": PAPER, "line": {"color": INK, "width": 1.5}}
    discs = [
        disc
        | look
        | {"xanchor": u, "yanchor": v, "label": {"text": letter, "font": {"size": 11, "color": INK}}}
        for letter, (u, v) in zip(LETTERS, around, strict=False)
    ]
    return [*lines, *reversed(discs)]


def _star(point: Floats) -> dict[str, object]:
    font = {"size": 24, "color": INK, "shadow": "0 0 3px white, 0 0 3px white"}
    return {
        "name": "this page",
        "x": float(point[0]),
        "y": float(point[1]),
        "text": "★",
        "showarrow": False,
        "font": font,
    }


def neighbours_card(fit: Fit, reading: Reading, selected: int | None) -> Markup:
    """`selected` is a place in the list."""
    training, kind = fit.model.fitted.training.pages, fit.model.settings.kind
    rows = []
    for place, (at, distance) in enumerate(reading.neighbours.items()):
        title = title_of(training[at])
        name, detail = (
            (" · ".join(fit.names[at]), title) if fit.names else (title, ", ".join(training[at].tags))
        )
        if not kind.text and fit.model.settings.distance in ("max", "min"):
            [(own, other)] = reading.match(at).witness.pairs
            detail = f"{kind.section} {own + 1} ↔ {LETTERS[place]}{other + 1}"
        rows.append(
            button(
                "mv-neighbour",
                "match",
                place,
                el("span.mv-letter", LETTERS[place]),
                thumb(training[at], kind),
                el("span.mv-lines", el("b", name), el("small", detail)),
                el("span.mv-number", f"{distance:.2f}"),
                title=f"Compare with “{title}”, {kind.section} by {kind.section}",
                aria_pressed=flag(place == selected),
            )
        )
    heading = (
        "Nearest medoids"
        if fit.names
        else "Nearest training pages"
        if kind.text
        else kind.say("Nearest {pages}")
    )
    return join(el("h3", heading, el("small", "distance")), rows)
