"""The measures of a ranking of tags."""

import json
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as theirs

from mimlviz import InputError, score
from mimlviz.core.metrics import can_fail, t_criterion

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


@given(st.integers(0, 2**16))
def test_one_label_is_measured_by_accuracy_and_auc_and_not_ranked(seed):
    truth, scores = np.arange(9) % 3 == 0, np.random.default_rng(seed).normal(size=9).round()
    result = score(truth[:, None], scores[:, None])
    assert result["accuracy"] == pytest.approx(theirs.accuracy_score(truth, scores > 0))
    assert result["hamming_loss"] == pytest.approx(1 - result["accuracy"])
    assert result["auc"] == pytest.approx(theirs.roc_auc_score(truth, scores))
    assert np.isnan(np.hstack([result[name] for name in RANKING])).all()
    names = np.array(["no", "yes"])
    np.testing.assert_equal(score(names[truth * 1], scores), result)
    assert score(names[truth * 1], scores, names[truth * 1])["accuracy"] == 1


@pytest.mark.parametrize(
    "rows",
    ["1 1", "1 0", "11 11", "10 01", "11 00", "110 101", "110 011", "100 010 001", "100 100", "1100 1010"],
)
def test_a_measure_can_fail_if_some_order_of_the_tags_that_vary_changes_it(rows):
    truth = np.array([[digit == "1" for digit in row] for row in rows.split()])
    fixed = 9 * (truth.all(axis=0) * 1 - ~truth.any(axis=0))
    orders = [np.add(order, shift) for order in permutations(range(truth.shape[1])) for shift in (-5, 1)]
    results = [score(truth, np.where(fixed, fixed, order) + 0 * truth) for order in orders]
    results += [score(truth, sign * (2 * truth - 1) * (fixed == 0) + fixed) for sign in (-1, 1)]
    for name, k in product(set(results[0]) - {"n_unlabelled"}, range(1, truth.shape[1] + 1)):
        if k == 1 or isinstance(results[0][name], list):
            values = np.nan_to_num([np.ravel(result[name])[k - 1] for result in results])
            assert can_fail(truth, name, k) == (np.ptp(values) > 1e-9), (name, k)
