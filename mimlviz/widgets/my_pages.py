"""The My pages view: a user's own file in, a review by keyboard, and the tags out."""

import ipywidgets as w

from mimlviz.widgets.own_pages import OwnPages
from mimlviz.widgets.reading import ReadingPanel
from mimlviz.widgets.review import ExportPanel, ReviewPanel, ThresholdPanel
from mimlviz.widgets.session import Session
from mimlviz.widgets.shelf import Shelf


class MyPagesView(w.Box):  # type: ignore[misc]
    def __init__(self, session: Session, shelf: Shelf) -> None:
        own = OwnPages(session, shelf)
        super().__init__(
            [ReadingPanel(own), ReviewPanel(own), ThresholdPanel(own), ExportPanel(own)],
            _dom_classes=["mv-view", "mv-my-pages"],
        )
        session.watch(own.follow, "study", "tab", "settings")
