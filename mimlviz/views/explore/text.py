"""The page panel: find or paste a page, and read it section by section, with the selected tag lit."""

from typing import Any

import ipywidgets as w

from mimlviz.core.errors import InputError
from mimlviz.core.records import Page
from mimlviz.ui.html import button, clip, el, flag, join, signed, title_of
from mimlviz.ui.widgets import Card, PageText, Search, box, set_class
from mimlviz.views.explore.lit import TagRows, lit_marks, tag_rows
from mimlviz.views.panel import Panel
from mimlviz.views.session import Session

MAX_PASTED = 200_000  # characters
_N_FOUND = 12


class TextPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "page")
        self._last_row = 0
        self._pasting = False
        self._rows = TagRows()
        self._lit: dict[str, Any] | None = None
        search = Search(
            session, "Search pages…", self._find, lambda row: session.open(session.study.pages[row])
        )
        steps = Card(session, "mv-buttons").on(step=self._step)
        steps.show(
            join(
                button("mv-button", "step", by, sign, aria_label=name, title=name)
                for by, sign, name in ((-1, "‹", "Previous page"), (1, "›", "Next page"))
            )
        )
        self._buttons = Card(session, "mv-buttons mv-sources")
        self._buttons.on(paste=self._toggle_paste, mistake=lambda _: session.open_mistake())
        self._paste = w.Textarea(
            placeholder="Paste or type any text, and watch it be cut and tagged.", _dom_classes=["mv-paste"]
        )
        self._paste.observe(session.guard(self._pasted), "value")
        self._title = Card(session, "mv-title")
        self._text = PageText(session, "mv-text").on(section=self._pick_section, sentence=self._point)
        self._fill(
            box("mv-head", search, steps, self._enlarger), self._title, self._text, self._paste, self._buttons
        )
        session.watch(self._draw_page, "page")
        session.watch(self._light, "reading", "tag", "asked_tag")
        session.watch(
            self._draw_marks,
            "cutting",
            "reading",
            "tag",
            "asked_tag",
            "gap",
            "section",
            "sentence",
            "shares",
            "fresh",
        )

    def _summary(self) -> list[str]:
        sections = self._cutting.cut.sections
        return [
            title_of(self._state.page),
            *(f"{at}. {clip(text, 160)}" for at, text in enumerate(sections, 1)),
        ]

    def _find(self, query: str) -> list[tuple[Any, str, str]]:
        study = self._session.study
        rows = study.search(query, _N_FOUND)
        return [(row, title_of(study.pages[row]), clip(", ".join(study.pages[row].tags), 80)) for row in rows]

    def _step(self, by: int) -> None:
        pages = self._session.study.pages
        self._session.open(pages[(self._last_row + by) % len(pages)])

    def _toggle_paste(self, _: object) -> None:
        self._pasting = not self._pasting
        if self._pasting:
            self._draw_page()
            self._paste.focus()
            self._pasted(None)
        else:
            self._step(0)
            self._draw_page()

    def _pasted(self, _: object) -> None:
        text = self._paste.value
        if len(text) > MAX_PASTED:
            raise InputError(
                f"That text has {len(text):,} characters; the limit for pasting is {MAX_PASTED:,}."
            )
        if not text.strip():
            self._step(0)  # an empty box must not keep the tags of what it held
        elif text != self._state.page.text or self._state.row is not None:
            self._session.open(
                Page(text, id="pasted"), self._state.asked_tag if self._state.row is None else None
            )

    def _pick_section(self, section: int) -> None:
        if section < len(self._cutting.sections):  # the click may have crossed a new cut on its way
            self._session.update(section=None if section == self._state.section else section, gap=None)

    def _point(self, sentence: int | None) -> None:
        if sentence is None or sentence < len(self._cutting.curve.sentences):
            self._session.update(sentence=sentence)

    def _draw_page(self) -> None:
        state, study = self._state, self._session.study
        if state.row is None and state.page.id == "pasted":
            self._pasting, self._paste.value = True, state.page.text
        elif state.row is not None and state.row != self._last_row:
            self._last_row, self._pasting = state.row, False
        set_class(self, "mv-pasting", self._pasting)
        worst = "Open the validation page that is tagged worst, and then the next worst"
        self._buttons.show(
            join(
                button("mv-button", "paste", None, "Paste text", aria_pressed=flag(self._pasting)),
                button("mv-button", "mistake", None, "Worst mistakes", title=worst),
            )
        )
        title = title_of(state.page) if state.row is not None else state.page.title or "Your text"
        place = "" if state.row is None else f"{state.row + 1:,} of {len(study.pages):,}"
        about = " · ".join(filter(None, [place, place and study.corpus.note]))
        self._title.show(join(el("h2", title, title=title), el("p.mv-hint", about)))

    def _light(self) -> None:
        reading, tag = self._state.reading if self._session.study.kind.text else None, self._state.tag
        self._rows, self._lit = tag_rows(reading, tag), None
        if reading and tag and self._rows.tags:
            hue = self._rows.hues[self._rows.tags.index(tag)]
            self._lit = lit_marks(reading.located, reading.model.tags.index(tag), hue)
            self._lit["offered"] = self._state.asked_tag != tag  # not asked for, so the text need not move

    def _draw_marks(self) -> None:
        state, cutting, rows = self._state, self._state.cutting, self._rows
        if cutting is None:
            return
        marks: dict[str, Any] = {
            "boundaries": list(cutting.boundaries),
            "known": list(cutting.known or ()),
            "section": state.section,
            "sentence": state.sentence,
            "earned": [
                None if at is None else [rows.tags[at], rows.hues[at]] for at in rows.earned(cutting.sections)
            ],
            "lit": self._lit,
        }
        if state.gap is not None:
            gap = cutting.curve.gap(state.gap)
            marks["windows"] = [gap.left.start, gap.right.start, gap.right.stop]
            marks["shared"] = list(gap.spellings)
        shares = [piece.share for piece in state.evidence if piece.kind == "section"]
        if state.shares and state.fresh and len(shares) == len(cutting.sections):
            marks["shares"] = [f"share {signed(share)}" for share in shares]
        with self._text.hold_sync():
            self._text.sentences, self._text.marks = list(cutting.curve.sentences), marks
