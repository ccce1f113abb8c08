"""The page that the dashboard opens on, and its worst mistakes."""

import numpy as np
from driving import linked

import mimlviz
from mimlviz.core.settings import Settings
from mimlviz.evaluation.outcome import Outcome
from mimlviz.evaluation.protocol import Split
from mimlviz.study.showcase import worst_pages


def outcome(truth, scores):
    tags = "abc"[: len(truth[0])]
    return Outcome(Settings(), 10 + np.arange(len(truth)), tags, np.array(truth) > 0, np.array(scores), False)


def test_the_opening_page_is_held_out_and_its_sections_earn_different_true_tags(sample):
    view = mimlviz.explore(sample)
    assert sample.pages.index(view.page) in Split.of(sample.pages).validation
    assert linked(view)["page"] == view.page.id
    top = view.tagger.suggest(view.page)[0]
    assert top.score > 0
    assert top.tag in view.page.tags
    found = view.tagger.locate(view.page, spans="sections")
    assert len({found.tags[row.argmax()] for row in found.scores} & set(view.page.tags)) >= 2


def test_wrong_top_tags_come_first_then_other_misrankings():
    truth = [[1, 0, 0], [1, 0, 1], [1, 0, 0], [0, 1, 0]]
    scores = [[1, 0, 0], [2, 1, 0], [0, 1, 0], [3, 0, 0]]
    assert list(worst_pages(outcome(truth, scores)).items()) == [(13, "b"), (12, "a"), (11, "c")]


def test_with_one_label_a_mistake_is_on_the_wrong_side_of_zero():
    assert list(worst_pages(outcome([[1], [1], [0], [0]], [[1.0], [-1.0], [2.0], [-2.0]]))) == [12, 11]
