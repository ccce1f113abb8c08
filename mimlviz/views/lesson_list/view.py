"""The list of lessons, as a view."""

import ipywidgets as w

from mimlviz.ui.widgets import Card, box
from mimlviz.views.datasets import Datasets
from mimlviz.views.lesson_list.card import lessons_card
from mimlviz.views.session import Session


def lessons_view(session: Session, datasets: Datasets) -> w.Box:
    return box("mv-view", Card(session, "mv-lessons").show(lessons_card()))
