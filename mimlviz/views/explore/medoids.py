"""The medoids panel: which pages are like this one?"""

from typing import Any

import ipywidgets as w
import numpy as np

from mimlviz.study.page import Match
from mimlviz.ui.html import button, el, join, key
from mimlviz.ui.widgets import Card, Plot, box, set_class
from mimlviz.views.controls import controls
from mimlviz.views.explore.match_figure import grid_figure, passages_card
from mimlviz.views.explore.medoids_figure import LETTERS, WHOLE_MAP, map_figure, map_view, neighbours_card
from mimlviz.views.panel import Panel, heading
from mimlviz.views.session import Session

_CLUSTER, _SELECTED = 0, 1  # the colour menu's first entries; the tags follow
_PROJECTION = "t-SNE of the model's own distances. Close {pages} are mostly alike; wide gaps mean little."


class MedoidsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "medoids")
        self._view = WHOLE_MAP
        self._match: Match | None = None
        self._colour = w.Dropdown(description="colour by", _dom_classes=["mv-colour", "mv-inline"])
        self._map = Plot(session, "mv-map", "")
        self._map.on(click=lambda row: session.open(session.study.pages[row]), zoom=self._zoom)
        self._caption = Card(session, "mv-caption").on(zoom=self._zoom)
        self._grid = Plot(session, "mv-grid", "")
        self._grid.on(click=lambda cell: self._draw_pair((cell[0], cell[1])), step=self._step_pair)
        self._pair = (0, 0)
        self._list = Card(session, "mv-neighbours").on(match=self._pick_neighbour)
        self._passages = Card(session, "mv-passages").on(
            close=self._pick_neighbour, open=self._open_neighbour
        )
        self._note = Card(session, "mv-note")
        self._title = title = Card(session)
        self._fill(
            box("mv-head", title, self._colour),
            self._veiled(
                box("mv-corpus-map", self._map, self._caption), self._grid, self._list, self._passages
            ),
            self._note,
            controls(session, "n_medoids", "distance", "n_terms", "random_state"),
        )
        self._drawn: tuple[object, ...] = ()
        session.watch(self._draw_words, "study")
        session.watch(self._draw_menu, "study", "colouring")
        self._colour.observe(session.guard(lambda change: session.update(colouring=change.new)), "index")
        session.watch(self._draw_neighbours, "reading", "neighbour")
        session.watch(self._draw_map, "corpus_map", "reading", "tag", "colouring")
        session.watch(self._draw_freshness, "fit", "corpus_map")
        self._follow_fit()

    def _draw_words(self) -> None:
        say, numbered = self._session.say, self._session.study.kind.text
        self._title.show(heading(say("Which {pages} are like it?"), 2 if numbered else None))
        self._map.label = say("A map of all {pages}. Scroll to zoom, drag to move, click to open one.")
        self._grid.label = say("Distances between {sections}. The arrow keys move between pairs.")

    def _draw_freshness(self) -> None:
        state = self._state
        shortcut = state.fit and state.fit.model.fitted.shortcut
        self._note.show(shortcut and el("p", shortcut))
        set_class(self, "mv-mapping", state.corpus_map is None or state.corpus_map.fit is not state.fit)

    def _draw_menu(self) -> None:
        index, noun = self._state.colouring, self._session.study.kind.tag
        options = ("cluster", f"the selected {noun}", *(f"{noun}: {tag}" for tag in self._session.study.tags))
        if self._colour.options != options:
            self._colour.options, self._view = options, WHOLE_MAP
        self._colour.index = index

    def _zoom(self, view: list[float] | None) -> None:
        self._view = WHOLE_MAP if view is None else (view[0], view[1], view[2], view[3])
        self._draw_map()

    def _colouring(self) -> str | None:
        index, fit = self._state.colouring, self._state.fit
        if index == _CLUSTER and fit and fit.names:
            return None
        return self._state.tag if index <= _SELECTED else str(self._session.study.tags[index - 2])

    def _draw_map(self) -> None:
        state, study = self._state, self._session.study
        corpus_map, reading = state.corpus_map, state.reading
        if corpus_map is None or reading is None or corpus_map.fit is not state.fit:
            self._caption.show(el("p.mv-working", "Laying out the map…"))
            return
        own = (
            corpus_map.projection.place(reading.distances(corpus_map.projection.landmarks)[None])
            if state.row is None
            else corpus_map.points[[state.row]]
        )
        here = np.vstack([own, corpus_map.points[study.split.training[list(reading.neighbours)]]])
        tag = self._colouring()
        with self._map.hold_sync():
            if self._drawn != (drawing := (corpus_map, tag)):
                self._map.spec, self._drawn = map_figure(corpus_map, study.pages, tag), drawing
            self._map.tweaks = map_view(corpus_map, self._view, here)
        symbols = [
            ("star", f"this {study.kind.page}"),
            *([("diamond", "medoid")] if corpus_map.fit.names else []),
        ]
        symbols += [("good", tag)] if tag else []
        unzoom = self._view != WHOLE_MAP and button("mv-button.mv-unzoom", "zoom", None, "Whole map")
        self._caption.show(
            join(key(*symbols), el("span", "a 2-D projection", title=study.kind.say(_PROJECTION)), unzoom)
        )

    def _pick_neighbour(self, place: int | None) -> None:
        self._session.update(neighbour=None if place == self._state.neighbour else place)

    def _open_neighbour(self, _: Any) -> None:
        if match := self._match:
            self._pick_neighbour(None)
            self._session.open(match.neighbour)

    def _draw_neighbours(self) -> None:
        fit, reading, place = self._state.fit, self._state.reading, self._state.neighbour
        self._match = None
        if fit and reading:
            self._list.show(neighbours_card(fit, reading, place))
            if place is not None and place < len(reading.neighbours):
                self._match = reading.match(list(reading.neighbours)[place])
                self._draw_pair(self._match.witness.pairs[0])
        set_class(self, "mv-comparing", self._match is not None)

    def _step_pair(self, by: int) -> None:
        if self._match:
            grid = self._match.witness.grid
            self._draw_pair(
                divmod((self._pair[0] * grid.shape[1] + self._pair[1] + by) % grid.size, grid.shape[1])
            )

    def _draw_pair(self, pair: tuple[int, int]) -> None:
        if self._match and self._state.neighbour is not None:
            self._pair, letter, kind = pair, LETTERS[self._state.neighbour], self._session.study.kind
            self._grid.spec = grid_figure(self._match, pair, letter, kind)
            self._passages.show(passages_card(self._match, pair, letter, self._state.page, kind))
