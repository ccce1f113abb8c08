"""The measures of a ranking of tags."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs

from mimlviz import InputError, score
from mimlviz.core.metrics import t_criterion

RANKING = ("one_error", "coverage", "ranking_loss", "average_precision", "precision", "recall")


def test_a_worked_case():
    # True tags stand at places 1 and 3 on the first page, and at place 2 on the second.
    result = score([[1, 0, 1], [0, 1, 0]], [[0.9, 0.5, -0.2], [-0.1, -0.3, -0.8]])
    expected = {
        "hamming_loss": 4 / 6,
        "one_error": 1 / 2,
        "coverage": (2 + 1) / 2,
        "ranking_loss": (1 / 2 + 1 / 2) / 2,
        "average_precision": ((1 + 2 / 3) / 2 + 1 / 2) / 2,
        "n_unlabelled": 0,
        "precision": [1 / 2, 2 / 4, 3 / 6],
        "recall": [1 / 3, 2 / 3, 3 / 3],
        "top_k_accuracy": [1 / 2, 1, 1],
        "exact_k_accuracy": [1 / 2, 1 / 2, 1 / 2],
    }
    assert json.loads(json.dumps(result)) == {name: pytest.approx(value) for name, value in expected.items()}


@given(st.integers(0, 2**16), st.integers(2, 14), st.booleans())
def test_agrees_with_scikit_learn(seed, n_tags, tied):
    random = np.random.default_rng(seed)
    truth, predicted = random.random((2, 9, n_tags)) < 0.3
    truth[:, 0] |= ~truth.any(axis=1)
    scores = random.normal(size=truth.shape).round(0 if tied else 12)
    result = score(truth, scores, predicted=predicted)
    assert result["hamming_loss"] == pytest.approx(theirs.hamming_loss(truth, predicted))
    assert result["coverage"] == pytest.approx(theirs.coverage_error(truth, scores) - 1)
    assert result["ranking_loss"] == pytest.approx(theirs.label_ranking_loss(truth, scores))
    lowered = scores - tied * truth * random.uniform(0.1, 0.2, truth.shape)  # true tags lose their ties
    unflattered = theirs.label_ranking_average_precision_score(truth, lowered)
    assert result["average_precision"] == pytest.approx(unflattered)
    assert len(result["recall"]) == min(10, n_tags)


def test_ties_never_flatter():
    for truth in ([[1, 0, 0]], [[0, 0, 1]]):
        result = score(truth, [[-1, -1, -1]])
        assert [result[name] for name in RANKING[:4]] == pytest.approx([1, 2, 1, 1 / 3])
        assert result["hamming_loss"] == pytest.approx(2 / 3)


def test_pages_with_no_tag_are_counted_and_left_out_of_the_ranking_measures():
    alone, joined = score([[0, 1]], [[2, 1]]), score([[0, 1], [0, 0]], [[2, 1], [1, 2]])
    assert [alone[name] for name in RANKING] == [joined[name] for name in RANKING]
    assert joined["n_unlabelled"] == 1
    assert np.isnan(score([[0, 0]], [[1, 2]])["average_precision"])


def test_the_t_criterion():
    assert t_criterion(np.array([[0, 2, -1], [-3, -1, -2.0]])).tolist() == [[1, 1, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, -1]], [[0, 0]]), "Y must"),
        (([[1], [0, 1]], [[0, 0]]), "Y must"),
        (([["a", "b"]], [[0, 0]]), "Y must"),
        (([[1, 0]], [[0, np.nan]]), "no NaN"),
        (([[1, 0]], [[0]]), "shape"),
        (([[1, 0]], [["a", "b"]]), "numbers"),
        (([[1, 0]], [[0, 0]], [[1]]), "predicted"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        score(*arguments)
