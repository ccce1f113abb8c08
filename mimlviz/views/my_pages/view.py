"""The My pages view: a user's own file in, a review by keyboard, and the tags out."""

import ipywidgets as w

from mimlviz.views.datasets import Shelf
from mimlviz.views.my_pages.reading_panel import ReadingPanel
from mimlviz.views.my_pages.review_panels import ExportPanel, ReviewPanel, ThresholdPanel
from mimlviz.views.my_pages.state import OwnPages
from mimlviz.views.session import Session


class MyPagesView(w.Box):  # type: ignore[misc]
    def __init__(self, session: Session, shelf: Shelf) -> None:
        own = OwnPages(session, shelf)
        super().__init__(
            [ReadingPanel(own), ReviewPanel(own), ThresholdPanel(own), ExportPanel(own)],
            _dom_classes=["mv-view", "mv-my-pages"],
        )
        session.watch(own.follow, "study", "tab", "settings")
