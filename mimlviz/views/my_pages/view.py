"""The four panels of My pages, around one store."""

import ipywidgets as w

from mimlviz.views.datasets import Datasets
from mimlviz.views.my_pages.reading_panel import ReadingPanel
from mimlviz.views.my_pages.review_panels import ExportPanel, ReviewPanel, ThresholdPanel
from mimlviz.views.my_pages.state import MyPages
from mimlviz.views.session import Session


class MyPagesView(w.Box):  # type: ignore[misc]
    def __init__(self, session: Session, datasets: Datasets) -> None:
        store = MyPages(session, datasets)
        super().__init__(
            [ReadingPanel(store), ReviewPanel(store), ThresholdPanel(store), ExportPanel(store)],
            _dom_classes=["mv-view", "mv-my-pages"],
        )
        session.watch(store.follow, "study", "tab", "settings")
