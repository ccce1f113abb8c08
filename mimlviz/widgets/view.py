"""The dashboard as one widget."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any

import ipywidgets as w
import traitlets

from mimlviz.bagset import BagSet
from mimlviz.data import load
from mimlviz.data.sample import read_sample
from mimlviz.errors import InputError
from mimlviz.experiment.study import Study
from mimlviz.figures.syllabus import lessons_card
from mimlviz.records import Corpus, Page, pages_only
from mimlviz.settings import Settings
from mimlviz.tagger import Tagger, tagger_of
from mimlviz.widgets.compare import CompareView
from mimlviz.widgets.frame import Frame
from mimlviz.widgets.header import Header
from mimlviz.widgets.medoids import MedoidsPanel
from mimlviz.widgets.parts import Card, box, set_class
from mimlviz.widgets.scores import ScoresPanel
from mimlviz.widgets.session import Session
from mimlviz.widgets.text import TextPanel
from mimlviz.widgets.tune import tune_view
from mimlviz.widgets.valleys import ValleysPanel

# These views cost nothing until their tab is first opened.
_LATER: dict[str, Callable[[Session], w.Widget]] = {
    "Tune": tune_view,
    "Compare": CompareView,
    "Lessons": lambda session: box("mv-view", Card(session, "mv-lessons").show(lessons_card())),
}


class _Always(traitlets.TraitType[Any, Any]):
    """A trait whose value lives in the session: setting it asks the session, which then announces it."""

    def get(self, obj: Any, cls: Any = None) -> Any:
        return getattr(obj._session.state, str(self.name))

    def set(self, obj: Any, value: Any) -> None:
        getattr(obj, f"_set_{self.name}")(value)


class View(w.Box):  # type: ignore[misc]
    """Linked panels on one corpus. `text`, `valleys`, `medoids` and `scores` can each be shown alone.

    `page` is the selected Page; set it to a Page, an id or a position in the corpus. `settings` is a frozen
    mapping; set it to a mapping of those that should change. Both work with `observe`.
    """

    children: Any
    page = _Always()
    settings = _Always()

    def __init__(self, study: Study, settings: Settings) -> None:
        self._session = session = Session(study, settings)
        frame = Frame(session)
        self.valleys = ValleysPanel(session, frame)  # made first, so that the curve is sent first
        self.text = TextPanel(session, frame)
        self.medoids = MedoidsPanel(session, frame)
        self.scores = ScoresPanel(session, frame)
        self._views = {
            "Explore": box("mv-view mv-explore", self.text, self.valleys, self.medoids, self.scores)
        }
        offered = {study.corpus.name: lambda: study}
        offered.setdefault("sample", cache(lambda: Study(read_sample(), "sample")))
        header = Header(session, ["Explore", *_LATER], offered)
        super().__init__(
            [header, frame.banner, frame.shell, self._views["Explore"]], _dom_classes=["mv", "mv-app"]
        )
        frame.surround(self)
        self._announced = {"page": self.page, "settings": self.settings}
        session.watch(self._announce, "page", "settings")
        session.watch(self._switch, "tab")
        session.refit()

    @property
    def tagger(self) -> Tagger:
        """The model as now tuned, fitted on the training pages. This waits for a refit under way."""
        settings = self._session.state.settings
        return tagger_of(self._session.study.model(settings), settings)

    def _set_page(self, page: object) -> None:
        pages = self._session.study.pages
        if isinstance(page, Integral) and -len(pages) <= int(page) < len(pages):
            page = pages[int(page)]
        elif isinstance(page, str):
            page = next((own for own in pages if own.id == page), page)
        if not isinstance(page, Page):
            raise InputError(f"There is no page {page!r:.60}. Give an id, a position, or mimlviz.Page(text).")
        self._session.open(page)

    def _set_settings(self, changes: object) -> None:
        if not isinstance(changes, Mapping):
            raise InputError('settings must be a mapping, such as {"window": 4}.')
        self._session.change(changes)

    def _announce(self) -> None:
        for name, old in self._announced.items():
            if (new := getattr(self, name)) is not old:
                self._announced[name] = new
                self.notify_change(traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change"))

    def _switch(self) -> None:
        tab = self._session.state.tab
        if tab not in self._views:
            self._views[tab] = _LATER[tab](self._session)
            self.children = [*self.children, self._views[tab]]
        for name, view in self._views.items():
            set_class(view, "mv-hidden", name != tab)

    def __repr__(self) -> str:
        return f"<mimlviz view of {self._session.study.corpus!r}>"


def explore(data: Corpus | BagSet | str | os.PathLike[str] = "sample", **settings: Any) -> View:
    """The dashboard, as a widget, on a corpus or on anything that `load` reads."""
    checked = Settings() | settings
    if isinstance(data, Corpus | BagSet):
        return View(Study(pages_only(data)), checked)
    corpus = pages_only(load(data))
    return View(Study(corpus, str(Path(data).resolve() if Path(data).exists() else data)), checked)
