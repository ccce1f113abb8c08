"""MIMLBoost against a case worked by hand and a line-by-line reading of the paper's table 1."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import minimize_scalar
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import mimlviz
from mimlviz import InputError, MIMLBoost, Page
from mimlviz.core.progress import listening
from mimlviz.learn.instance_learners import MeanDifference, NystromLeastSquares
from mimlviz.learn.mimlboost import LARGEST_C, best_c


class Positive(ClassifierMixin, BaseEstimator):
    """Says yes above 0, whatever it is taught."""

    def fit(self, X, y, sample_weight=None):
        return self

    def predict(self, X):
        return np.where(X[:, 0] > 0, 1, -1)


def problem(n=40, seed=0):
    random = np.random.RandomState(seed)
    bags = [random.rand(random.randint(1, 6), 3) for _ in range(n)]
    return bags, np.array([bag.max(axis=0) > 0.7 for bag in bags]).astype(int)


def naive(bags, Y, classifier, n_rounds, new):
    pairs = [(bag, y, 2 * labels[y] - 1) for bag, labels in zip(bags, Y, strict=True) for y in range(3)]
    W, n_instances, model = np.full(len(pairs), 1 / len(pairs)), sum(len(bag) for bag, _, _ in pairs), []
    for _ in range(n_rounds):
        h = []
        for label in range(3):
            rows = [
                (x, g, w / len(bag) * n_instances)
                for (bag, y, g), w in zip(pairs, W, strict=True)
                for x in bag
                if y == label
            ]
            X, signs, weights = map(np.array, zip(*rows, strict=True))
            h.append(clone(classifier).fit(X, signs, sample_weight=weights))
        e = np.array([np.mean(h[y].predict(bag) != g) for bag, y, g in pairs])
        if (e < 0.5).all():
            break
        c = minimize_scalar(lambda c, W=W, e=e: W @ np.exp((2 * e - 1) * c), tol=1e-12).x
        if c <= 1e-6:
            break
        model.append((c, h, W, e))
        W = W * np.exp((2 * e - 1) * c)
        W /= W.sum()
    return model, [[sum(c * h[y].predict(bag).mean() for c, h, *_ in model) for y in range(3)] for bag in new]


def test_a_case_worked_by_hand():
    # Three bags are right, one wrong and one half right: the loss is (3 exp(−c) + exp(c) + 1) / 5.
    bags, Y = [[[1], [2]], [[3]], [[-1]], [[4]], [[5], [-5]]], [[1], [1], [0], [0], [1]]
    model = MIMLBoost(instance_learner=Positive()).fit(bags, Y)
    (only,) = model.rounds_  # the same voter again has c = 0, which is step 3e
    root, c = np.sqrt(3), np.log(3) / 2
    assert only.weights.ravel().tolist() == [0.2] * 5
    assert only.errors.ravel().tolist() == [0, 0, 0, 1, 0.5]
    assert only.c == pytest.approx(c)
    assert only.next_weights.ravel() == pytest.approx(np.array([1, 1, 1, 3, root]) / (6 + root))
    new = [[[1], [1], [-1]], [[-1]], [[1], [-1]]]
    assert model.decision_function(new).ravel() == pytest.approx([c / 3, -c, 0])
    assert model.predict(new).tolist() == [[1], [0], [0]]


@pytest.mark.parametrize("classifier", [SVC(gamma=1), LogisticRegression(tol=1e-10)], ids=["svc", "logistic"])
def test_equals_the_naive_reading(classifier):
    (bags, Y), new = problem(), problem(10, 1)[0]
    expected, scores = naive(bags, Y, classifier, 5, new)
    model = MIMLBoost(n_rounds=5, instance_learner=classifier).fit(bags, Y)
    assert len(model.rounds_) == len(expected) > 2
    for step, (c, _, weights, errors) in zip(model.rounds_, expected, strict=True):
        assert step.c == pytest.approx(c, abs=1e-6)
        assert step.weights.ravel() == pytest.approx(weights, abs=1e-7)
        assert step.errors.ravel() == pytest.approx(errors)
    assert model.decision_function(new) == pytest.approx(np.array(scores), abs=1e-5)


@pytest.mark.parametrize("Y", [[[1], [0]], [[0], [1]]], ids=["step 3c", "step 3e"])
def test_a_first_round_that_stops_is_kept(Y):
    model = MIMLBoost(instance_learner=Positive()).fit([[[1]], [[-1]]], Y)
    assert model.decision_function([[[2]], [[-2]]]).tolist() == [[1], [-1]]


def test_a_loss_with_no_minimum_gives_a_finite_c():
    assert best_c(np.array([0.5, 0.5]), np.array([0, 0.5])) == LARGEST_C
    assert best_c(np.array([0.5, 0.5]), np.array([0.5, 0.5])) == 0


def test_with_every_instance_a_landmark_the_default_is_the_exact_least_squares_svm():
    random = np.random.RandomState(0)
    X, new, weights = random.rand(60, 4), random.rand(9, 4), random.rand(60, 2) * 2
    labels, learner = random.rand(60, 2) < 0.4, NystromLeastSquares(X, random)
    voter = learner.fit(learner.features(X), labels, weights)

    def kernel(a, b):  # a large constant stands in for an intercept with no penalty
        return np.exp(-np.square(a - b).sum()) + 1e6

    for at in range(2):
        exact = KernelRidge(alpha=0.5, kernel=kernel).fit(X, 2 * labels[:, at] - 1, weights[:, at])
        found = learner.features(new) @ voter.slopes[:, at] + voter.intercepts[at]
        assert found == pytest.approx(exact.predict(new), abs=1e-4)


def test_mean_difference_is_a_ridge_fit_along_the_line_between_the_means():
    random = np.random.RandomState(0)
    X, labels, weights = random.rand(50, 6), random.rand(50, 1) < 0.3, random.rand(50, 1)
    weights /= weights.mean()
    voter = MeanDifference().fit(sparse.csr_array(X), labels, weights)
    has, w = labels[:, 0], weights[:, 0]
    line = np.average(X[has], 0, w[has]) - np.average(X[~has], 0, w[~has])
    along = X @ line[:, None] / np.linalg.norm(line)
    expected = Ridge(alpha=1).fit(along, 2 * has - 1, w).predict(along)
    assert (X @ voter.slopes + voter.intercepts).ravel() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("learner", [None, SVC(), DecisionTreeClassifier(max_depth=2, max_features=1)])
def test_sparse_bags_constant_labels_seeds_and_pickles(learner):
    bags, Y = problem()
    Y = np.column_stack([Y, np.zeros(len(Y)), np.ones(len(Y))])
    model = MIMLBoost(n_rounds=3, instance_learner=learner)
    scores = clone(model).fit(bags, Y).decision_function(bags)
    assert (scores.argmin(axis=1) == 3).all()
    assert (scores.argmax(axis=1) == 4).all()
    assert (pickle.loads(pickle.dumps(model.fit(bags, Y))).decision_function(bags) == scores).all()
    thin = list(map(sparse.csr_array, bags))
    assert model.fit(thin, Y).decision_function(thin) == pytest.approx(scores)


def test_works_in_a_grid_search():
    search = GridSearchCV(
        MIMLBoost(n_rounds=2, instance_learner=SVC()), {"instance_learner__C": [1, 9]}, cv=2
    )
    assert search.fit(*problem()).best_score_ > 0.8


@pytest.mark.parametrize(
    "options",
    [
        *({"n_rounds": value} for value in (0, 2.5, "9")),
        {"random_state": "x"},
        *({"instance_learner": value} for value in ("svm", SVC, KNeighborsClassifier(), StandardScaler())),
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        MIMLBoost(**options).fit(*problem(5))


@pytest.mark.parametrize("scale", [1, 255])
def test_the_default_learns_digits_on_any_one_scale(scale):
    data = mimlviz.load("digits")
    bags = [bag * scale for bag in data.bags]
    assert (
        MIMLBoost(n_rounds=3).fit(bags[:200], data.labels[:200]).score(bags[500:], data.labels[500:]) > 0.88
    )


def test_on_text_the_sections_add_up_to_the_score_and_progress_is_reported(sample):
    done = []
    with listening(lambda step, share: step == "Boosting" and done.append(share)):
        tagger = mimlviz.Tagger("mimlboost").fit(sample.pages[:100])
    assert done == sorted(done)
    assert len(done) > 1
    for suggestion in tagger.suggest(sample.pages[-1], top=10):
        assert sum(piece.share for piece in suggestion.evidence) == pytest.approx(suggestion.score)
    assert tagger.suggest("Through the telescope we saw a planet and faint stars.")[0].tag == "astronomy"


@pytest.mark.parametrize(
    "pages",
    [
        [Page("Roses.", tags="a")],
        [Page("", tags="a"), Page("The.", tags="b"), Page("Roses.", tags="b")],
        [Page("Red roses grow.", tags="a"), Page("Red roses grow.", tags="b")],
        [Page("Roses grow.", tags="a")] * 2 + [Page("Trains run.", tags="a, b")] * 2,
    ],
)
def test_on_text_tiny_corpora_give_finite_scores(pages):
    tagger = mimlviz.Tagger("mimlboost").fit(pages)
    assert np.isfinite(tagger.decision_function(["", "Roses grow.", "Unheard words."])).all()
    assert tagger.suggest("")
