"""Splits and cross-validation."""

from dataclasses import replace

import numpy as np
import pytest

import mimlviz
from mimlviz import InputError, Page, Tagger
from mimlviz.core.records import tag_matrix
from mimlviz.core.settings import Settings
from mimlviz.evaluation.crossval import cross_validate
from mimlviz.evaluation.protocol import Split, folds

MIMLSVM = Settings(method="mimlsvm")


def test_the_views_split_is_60_20_20_of_the_tagged_pages():
    pages = [Page(f"a {at}", tags="x" if at % 2 else None) for at in range(200)]
    split = Split.of(pages)
    parts = (split.training, split.validation, split.test)
    assert [len(part) for part in parts] == [60, 20, 20]
    assert sorted(np.concatenate(parts)) == list(range(1, 200, 2))
    assert (Split.of(pages).test == split.test).all()


@pytest.mark.parametrize("n", [0, 1, 2])
def test_a_tiny_corpus_is_all_for_training(n):
    assert Split.of([Page("a", tags="x")] * n).training.tolist() == list(range(n))


def test_five_shuffled_folds_hold_out_each_row_once():
    rows = np.arange(10, 33)
    parts = folds(rows)
    held = np.concatenate([held for _, held in parts]).tolist()
    assert len(parts) == 5
    assert sorted(held) == rows.tolist() != held
    assert all(sorted([*training, *held]) == rows.tolist() for training, held in parts + folds(rows, 7))


@pytest.mark.parametrize("hold_out", [None, 10])
def test_scores_are_those_of_taggers_fitted_apart(sample, hold_out):
    pages, candidates = sample.pages[::2], [MIMLSVM, Settings(method="mimlsvm-paper", window=2)]
    result = cross_validate(pages, candidates, hold_out=hold_out)
    parts = [[[pages[row] for row in rows] for rows in part] for part in folds(np.arange(70), hold_out)]
    assert (result.truth == tag_matrix([page for _, held in parts for page in held], result.tags)).all()
    for settings, scores in zip(candidates, result.scores, strict=True):
        expected = [Tagger(**settings).fit(training).decision_function(held) for training, held in parts]
        np.testing.assert_allclose(scores, np.vstack(expected), atol=1e-9)


def test_rare_tags_and_untagged_pages_are_dropped_and_counted(sample):
    tags = ["five"] * 5 + ["four"] * 4 + [None]
    pages = [replace(page, tags=tag) for page, tag in zip(sample.pages, tags, strict=False)]
    result = cross_validate(pages, [MIMLSVM])
    assert (result.tags, result.n_dropped_tags, result.n_untagged) == (("five",), 1, 5)


def test_a_tag_absent_from_a_folds_training_pages_ranks_last_there(sample):
    pages = [replace(sample.pages[0], tags=["alone"]), *sample.pages[1:30]]
    result = cross_validate(pages, [MIMLSVM], min_tag_pages=1)
    column = result.tags.index("alone")
    [scores] = result.scores[0][result.truth[:, column]]
    assert scores[column] == scores.min() < 0


@pytest.mark.parametrize(
    ("tag", "options", "message"),
    [
        (None, {}, "No page has a tag"),
        ("x", {}, "No tag is on 5 pages"),
        ("x", {"min_tag_pages": 1}, "needs 5 tagged pages"),
        ("x", {"min_tag_pages": 1, "hold_out": 3}, "Cannot hold out 3 of 3"),
    ],
)
def test_too_little_to_evaluate(tag, options, message):
    with pytest.raises(InputError, match=message):
        cross_validate([Page(f"Rain {at}.", tags=tag) for at in range(3)], [MIMLSVM], **options)


def test_mimlsvm_on_digitalgov(shared):
    held = cross_validate(mimlviz.load(shared("data/text/digitalgov.jsonl.gz")).pages, [MIMLSVM])
    result = mimlviz.score(held.truth, held.scores[0])
    assert result["precision"][0] >= 0.84
    assert result["average_precision"] >= 0.76
