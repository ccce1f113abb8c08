"""MIMLSVM, and how it behaves among scikit-learn's tools."""

import pickle
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import label_ranking_average_precision_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import SVC

from mimlviz import MIMLSVM, BagVectorizer, InputError, hausdorff_distances
from mimlviz.core.records import tag_matrix, tags_of


def make_bags(n, seed):
    """Each tag puts an instance near its own corner."""
    random = np.random.default_rng(seed)
    labels = (random.random((n, 3)) < 0.3) | np.eye(3, dtype=bool)[np.arange(n) % 3]
    return [3 * np.eye(3)[row] + random.normal(0, 0.4, (row.sum(), 3)) for row in labels], labels.astype(int)


BAGS, Y = make_bags(60, 0)
NEW, NEW_Y = make_bags(20, 1)


@pytest.mark.parametrize("condition", [False, True])
@pytest.mark.parametrize("distance", ["max", "average", "min"])
def test_it_is_a_gaussian_svm_on_distances_to_medoids(distance, condition):
    model = MIMLSVM(distance=distance, gamma=0.3, C=2, condition=condition).fit(BAGS, Y)
    medoids = model.embedding_.medoids
    training, new = (hausdorff_distances(bags, BAGS, kind=distance)[:, medoids] for bags in (BAGS, NEW))
    if condition:
        for column, medoid in enumerate(medoids):
            training[medoid, column] = np.delete(training[:, column], medoid).min()
        training, new = (part - part.mean(axis=1, keepdims=True) for part in (training, new))
        scaler = StandardScaler().fit(training)
        training, new = (normalize(scaler.transform(part)) for part in (training, new))
    expected = [SVC(gamma=0.3, C=2).fit(training, tag).decision_function(new) for tag in Y.T]
    np.testing.assert_allclose(model.decision_function(NEW), np.transpose(expected), atol=5e-3)


def test_it_learns_and_predicts_by_the_t_criterion():
    model = MIMLSVM().fit(BAGS, Y)
    bags = [*NEW, np.full((1, 3), 50.0)]
    scores = model.decision_function(bags)
    assert (model.predict(bags) == ((scores >= 0) | (scores == scores.max(axis=1, keepdims=True)))).all()
    assert model.score(NEW, NEW_Y) == pytest.approx(label_ranking_average_precision_score(NEW_Y, scores[:-1]))
    assert model.score(NEW, NEW_Y) > 0.95
    assert model.classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        ({}, 12),
        ({"n_medoids": 1}, 1),
        ({"n_medoids": 1.0}, 60),
        ({"n_medoids": 500}, 60),
        ({"n_medoids": 1e-6}, 1),
        ({"n_medoids": 0.5, "max_medoids": 7}, 7),
    ],
)
def test_the_number_of_medoids(settings, count):
    assert len(MIMLSVM(**settings).fit(BAGS, Y).embedding_.medoids) == count


def test_constant_tags_rank_last_and_first():
    scores = MIMLSVM().fit(BAGS, np.column_stack([np.zeros(60), Y, np.ones(60)])).decision_function(NEW)
    assert (scores[:, 0] < np.minimum(scores[:, 1:].min(axis=1), 0)).all()
    assert (scores[:, -1] > np.maximum(scores[:, :-1].max(axis=1), 0)).all()


@pytest.mark.parametrize("condition", [False, True])
@pytest.mark.parametrize("n", [1, 2, 9])
def test_identical_or_very_few_bags(n, condition):
    for bags in (BAGS[:n], BAGS[:1] * n):
        model = MIMLSVM(n_medoids=3, condition=condition).fit(bags, Y[:n])
        assert np.isfinite(model.decision_function(NEW)).all()


def test_other_forms_of_the_same_input():
    expected = MIMLSVM().fit(BAGS, Y).decision_function(NEW)
    model = MIMLSVM().fit([sparse.coo_matrix(bag) for bag in BAGS], sparse.csr_array(Y))
    np.testing.assert_allclose(model.decision_function(bag.tolist() for bag in NEW), expected, atol=5e-3)


def test_copies_and_refits_agree_and_leave_the_global_seed_alone():
    state = np.random.get_state()[1].copy(), np.random.get_state()[2]  # noqa: NPY002
    model = MIMLSVM(condition=True, random_state=3).fit(BAGS, Y)
    for copy in (pickle.loads(pickle.dumps(model)), clone(model).fit(BAGS, Y)):
        assert (copy.decision_function(NEW) == model.decision_function(NEW)).all()
    np.testing.assert_equal(np.random.get_state()[1:3], state)  # noqa: NPY002


def test_changing_a_parameter_takes_effect_only_at_the_next_fit():
    model = MIMLSVM().fit(BAGS, Y)
    before = model.decision_function(NEW)
    assert (model.set_params(gamma=9, distance="min").decision_function(NEW) == before).all()


@pytest.mark.parametrize(
    ("n_tags", "scoring"), [(1, None), *product([2, 3], [None, "f1_micro", "average_precision"])]
)
def test_model_selection(n_tags, scoring):
    labels = Y[:, :n_tags]
    assert cross_val_score(MIMLSVM(), BAGS, labels, cv=3, scoring=scoring, error_score="raise").mean() > 0.75
    search = GridSearchCV(MIMLSVM(), {"gamma": [0.1, 0.3]}, cv=3, scoring=scoring, error_score="raise")
    assert search.fit(BAGS, labels).predict(NEW).shape == (20, n_tags)


@pytest.mark.parametrize("n_tags", [2, 3])
def test_out_of_fold_predictions(n_tags):
    assert cross_val_predict(MIMLSVM(), BAGS, Y[:, :n_tags], cv=3).shape == (60, n_tags)


def test_a_search_from_texts_to_tags(sample):
    pages = sample.pages[::2]
    search = GridSearchCV(
        make_pipeline(BagVectorizer(), MIMLSVM(distance="average", condition=True)),
        {"bagvectorizer__n_terms": [2, "all"]},
        cv=2,
        error_score="raise",
    )
    search.fit([page.text for page in pages], tag_matrix(pages, tags_of(pages)))
    assert search.best_params_ == {"bagvectorizer__n_terms": "all"}


@pytest.mark.parametrize(
    "setting",
    [
        {"gamma": 0},
        {"C": -1},
        {"n_medoids": 0},
        {"n_medoids": 1.5},
        {"distance": "far"},
        {"max_medoids": 0},
        {"random_state": -1},
        {"random_state": "seven"},
    ],
)
def test_bad_parameters(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        MIMLSVM(**setting).fit(BAGS, Y)


def test_bad_data():
    for labels, message in [
        (Y[:5], "60 bags but Y has 5"),
        (2 * Y - 1, "0 and 1"),
        (Y @ [1, 2, 4], "matrix"),
    ]:
        with pytest.raises(InputError, match=message):
            MIMLSVM().fit(BAGS, labels)
    with pytest.raises(InputError, match="2 features where 3"):
        MIMLSVM().fit(BAGS, Y).predict([[[1.0, 2.0]]])
    with pytest.raises(NotFittedError):
        MIMLSVM().predict(NEW)
