"""The page panel: find or paste a page, and read it section by section."""

from typing import Any

import ipywidgets as w

from mimlviz.core.errors import InputError
from mimlviz.core.records import Page
from mimlviz.ui.html import button, clip, el, flag, join, signed, title_of
from mimlviz.ui.widgets import Card, PageText, Search, box, set_class
from mimlviz.views.panel import Panel
from mimlviz.views.session import Session

MAX_PASTED = 200_000  # characters
ROLES = {
    "training": "trained on: its scores flatter",
    "validation": "not trained on: validation {page}",
    "test": "not trained on: test {page}",
    "untagged": "not trained on: it has no {tags}",
    "new": "not trained on: new text",
}
_N_FOUND = 12
_LIT_SHARE = 0.4  # of the strongest section's


class TextPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "page")
        self._last_row = 0
        self._pasting = False
        self._search = Search(
            session, "Search pages…", self._find, lambda row: session.open(session.study.pages[row])
        )
        self._buttons = Card(session, "mv-buttons").on(step=self._step, paste=self._toggle_paste)
        self._paste = w.Textarea(
            placeholder="Paste or type any text, and watch it be cut and tagged.", _dom_classes=["mv-paste"]
        )
        self._paste.observe(session.guard(self._pasted), "value")
        self._title = Card(session, "mv-title")
        self._text = PageText(session, "mv-text").on(section=self._pick_section)
        self._fill(box("mv-head", self._search, self._buttons), self._paste, self._title, self._text)
        session.watch(self._draw_page, "page")
        session.watch(self._draw_marks, "cutting", "gap", "section", "evidence", "fresh", "asked_tag")

    def _find(self, query: str) -> list[tuple[Any, str, str]]:
        study = self._session.study
        rows = study.search(query, _N_FOUND)
        return [(row, title_of(study.pages[row]), clip(", ".join(study.pages[row].tags), 80)) for row in rows]

    def _step(self, by: int) -> None:
        pages = self._session.study.pages
        self._session.open(pages[(self._last_row + by) % len(pages)])

    def _toggle_paste(self, _: object) -> None:
        self._pasting = not self._pasting
        self._draw_page()
        if self._pasting:
            self._paste.focus()
            self._pasted(None)
        else:
            self._step(0)

    def _pasted(self, _: object) -> None:
        text = self._paste.value
        if len(text) > MAX_PASTED:
            raise InputError(
                f"That text has {len(text):,} characters; the limit for pasting is {MAX_PASTED:,}."
            )
        if text.strip():
            self._pasting = True
            self._session.open(Page(text, id="pasted"))

    def _pick_section(self, section: int) -> None:
        if section < len(self._state.cutting.sections):  # the click may have crossed a new cut on its way
            self._session.update(section=None if section == self._state.section else section, gap=None)

    def _draw_page(self, *_: object) -> None:
        state, study = self._state, self._session.study
        if state.row is not None and state.row != self._last_row:
            self._last_row, self._pasting = state.row, False
        set_class(self, "mv-pasting", self._pasting)
        self._buttons.show(
            join(
                button("mv-button", "step", -1, "‹", aria_label="Previous page", title="Previous page"),
                button("mv-button", "step", 1, "›", aria_label="Next page", title="Next page"),
                button("mv-button", "paste", None, "Paste text", aria_pressed=flag(self._pasting)),
            )
        )
        title = title_of(state.page) if state.row is not None else state.page.title or "Your text"
        place = "" if state.row is None else f"Page {state.row + 1:,} of {len(study.pages):,}"
        about = " · ".join(filter(None, [place, place and study.corpus.note]))
        self._title.show(join(el("h2", title, title=title), el("p.mv-hint", about)))

    def _draw_marks(self) -> None:
        state, cutting = self._state, self._state.cutting
        marks: dict[str, Any] = {
            "boundaries": list(cutting.boundaries),
            "known": list(cutting.known or ()),
            "section": state.section,
        }
        if state.gap is not None:
            gap = cutting.curve.gap(state.gap)
            marks["windows"] = [gap.left.start, gap.right.start, gap.right.stop]
            marks["shared"] = list(gap.spellings)
        shares = [piece.share for piece in state.evidence if piece.kind == "section"]
        if state.fresh and len(shares) == len(cutting.sections):
            strong = max(_LIT_SHARE * max(map(abs, shares)), 0.005)
            marks["shares"] = [
                [f"{signed(share)} {clip(state.tag or '', 24)}", (share >= strong) - (share <= -strong)]
                for share in shares
            ]
            if state.asked_tag == state.tag:
                marks["strongest"] = shares.index(max(shares))
        with self._text.hold_sync():
            self._text.sentences, self._text.marks = list(cutting.curve.sentences), marks
