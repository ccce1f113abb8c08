"""The valleys panel: where does the topic change?"""

from mimlviz.core.plugins import part_name
from mimlviz.ui.html import el, join
from mimlviz.ui.widgets import Card, Plot
from mimlviz.views.controls import controls
from mimlviz.views.explore.valleys_figure import curve_figure, curve_key, gap_card, gap_overlay
from mimlviz.views.panel import Panel, heading
from mimlviz.views.session import Session

_OTHER_CUTS = {
    "headings": "The cuts are the author's headings, not these valleys.",
    "blocks": "The cuts fall every two windows, not at these valleys.",
    "whole": "The page is taken whole, so no valley is cut.",
    "optimal": "The cuts are Utiyama and Isahara's optimal split, not these valleys.",
}


class ValleysPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "valleys")
        self._pinned: int | None = None
        self._head = Card(session, "mv-head")
        self._plot = Plot(
            session, "mv-curve", "Similarity at each gap. The arrow keys move from gap to gap.", hovers=True
        )
        self._plot.on(
            hover=self._point, leave=lambda _: self._point(self._pinned), click=self._pin, step=self._step
        )
        self._working = Card(session, "mv-equations")
        self._note = Card(session, "mv-note")
        tuning = controls(session, "window", "cutoff", "depth")
        self._fill(self._head, self._plot, self._working, self._note, tuning)
        self._drawn: object = None
        session.watch(self._draw, "cutting", "gap", "section")

    def _point(self, gap: int | None) -> None:
        if gap is None or gap < len(self._state.cutting.curve.similarity):
            self._session.update(gap=gap)

    def _pin(self, gap: int) -> None:
        self._pinned = None if gap == self._pinned else gap
        self._point(gap)

    def _step(self, by: int) -> None:
        if (shown := self._shown_gap()) is not None:
            self._pinned = (shown + by) % len(self._state.cutting.curve.similarity)
            self._point(self._pinned)

    def _shown_gap(self) -> int | None:
        """The gap pointed at, else the cut beside the selected section, else the deepest valley."""
        state, cutting = self._state, self._state.cutting
        if state.gap is not None:
            return state.gap
        if state.section is not None and cutting.boundaries:
            return cutting.boundaries[max(state.section - 1, 0)] - 1
        return cutting.deepest_gap

    def _draw(self) -> None:
        state, cutting = self._state, self._state.cutting
        if not state.study.kind.text:
            return
        if state.gap is None:
            self._pinned = None
        shown = self._shown_gap()
        gap = None if shown is None else cutting.curve.gap(shown)
        with self._plot.hold_sync():
            if self._drawn is not cutting:
                self._plot.spec, self._drawn = curve_figure(cutting), cutting
            self._plot.overlay = gap_overlay(cutting, gap, state.section)
        self._working.show(
            gap_card(cutting, gap)
            if gap
            else el("p", "One sentence has no gap to cut, so the page is one section.")
        )
        self._head.show(join(heading("Where does the topic change?", 1), curve_key(cutting)))
        segmenter = state.settings.resolved().segmenter
        own = f"{part_name(segmenter)} made the cuts and supplies no working. The curve is TextTiling's."
        note = "" if cutting.tiled else _OTHER_CUTS[segmenter] if isinstance(segmenter, str) else own
        if cutting.provisional and not state.study.missing:
            note = "A first cut, by this page's words alone. The other pages are being counted."
        self._note.show(note and el("p", note))
