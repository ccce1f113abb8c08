"""The learners of the scene paper, against answers known beforehand."""

import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import approx_fprime, minimize_scalar
from scipy.special import logit
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from mimlviz import EMDD, MLSVM, AdaBoostMH, DiverseDensity, InputError, MIMLBoost
from mimlviz.learn.concepts import Concept, Instances, single_instance_loss
from mimlviz.learn.diverse_density import noisy_or_loss
from mimlviz.learn.emdd import nearest_of_each

each_learner = pytest.mark.parametrize(
    "learner", [MLSVM(), AdaBoostMH(n_rounds=20), DiverseDensity(n_starts=1), EMDD(n_starts=1)], ids=repr
)
each_concept_learner = pytest.mark.parametrize("learner", [DiverseDensity(), EMDD()], ids=repr)
CONCEPTS = np.array([[0.2, 0.7, 0.3], [0.8, 0.3, 0.6]])


def planted(n_bags, seed=0):
    """Six instances of noise, but that each label of a bag puts one of them on that label's concept."""
    random = np.random.default_rng(seed)
    bags, labels = random.random((n_bags, 6, 3)), random.random((n_bags, 2)) < 0.5
    for at, label in np.argwhere(labels):
        bags[at, label] = CONCEPTS[label] + 0.02 * random.normal(size=3)
    return bags, labels


def test_mlsvm_is_a_gaussian_svm_per_label_on_the_joined_instances():
    bags, labels = planted(50)
    vectors = bags.reshape(50, -1)
    expected = OneVsRestClassifier(SVC(gamma=0.7, C=3)).fit(vectors[:40], labels[:40])
    got = MLSVM(gamma=0.7, C=3).fit(bags[:40], labels[:40])
    np.testing.assert_allclose(got.decision_function(bags), expected.decision_function(vectors), atol=1e-6)


def test_one_round_of_adaboost_mh_by_hand():
    # Every weight, and the smoothing, is 1/8. The cut at 1.5 leaves label 0 pure and label 1 even below it.
    bags, labels = [[[0]], [[1]], [[2]], [[3]]], [[1, 1], [1, 0], [0, 0], [0, 0]]
    model = AdaBoostMH(n_rounds=1).fit(bags, labels)
    new = [[[1.4]], [[1.6]]]
    np.testing.assert_allclose(model.decision_function(new), np.log([[3, 1], [1 / 3, 1 / 3]]), atol=1e-12)
    assert model.predict(new).tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_adaboost_mh_equals_trying_every_stump(seed):
    random = np.random.default_rng(seed)
    bags, labels = random.normal(size=(30, 2, 2)), random.random((30, 3)) < 0.4
    vectors, signs, total = bags.reshape(30, 4), np.where(labels, 1, -1), np.zeros((30, 3))
    for _ in range(8):
        weights = np.exp(-signs * total) / np.exp(-signs * total).sum()
        stumps = []
        for above in (column > value for column in vectors.T for value in column):
            z, votes = 0, np.zeros((30, 3))
            for side in (above, ~above):
                plus, minus = (weights * labels)[side].sum(axis=0), (weights * ~labels)[side].sum(axis=0)
                z += 2 * np.sqrt(plus * minus).sum()
                votes[side] = np.log((plus + 1 / 90) / (minus + 1 / 90)) / 2
            stumps.append((z, votes))
        total += min(stumps, key=lambda stump: stump[0])[1]
    got = AdaBoostMH(n_rounds=8).fit(bags, labels).decision_function(bags)
    np.testing.assert_allclose(got, 2 * total, atol=1e-9)


def test_mimlboost_with_an_exact_gaussian_svm_follows_table_1():
    bags, labels = planted(30)
    instances, inherited = bags.reshape(-1, 3), np.where(labels, 1, -1).repeat(6, axis=0)
    weights, total = np.full(labels.shape, 1 / labels.size), 0
    for _ in range(3):
        shares = weights.repeat(6, axis=0) * labels.size
        svms = [SVC(gamma=3).fit(instances, *pair) for pair in zip(inherited.T, shares.T.copy(), strict=True)]
        votes = np.column_stack([svm.predict(instances) for svm in svms])
        margins = 2 * (votes != inherited).reshape(30, 6, 2).mean(axis=1) - 1
        c = minimize_scalar(lambda c, w=weights, m=margins: (w * np.exp(m * c)).sum()).x
        assert c > 0
        total += c * votes.reshape(30, 6, 2).mean(axis=1)
        weights = weights * np.exp(margins * c) / (weights * np.exp(margins * c)).sum()
    model = MIMLBoost(n_rounds=3, instance_learner=SVC(gamma=3)).fit(bags, labels)
    np.testing.assert_allclose(model.decision_function(bags), total, atol=1e-6)


@each_concept_learner
@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (255, 0), (0.001, 0), (1, 1e7)])
def test_a_planted_concept_is_recovered_in_any_units(learner, unit, origin):
    bags, labels = planted(100)
    model = clone(learner).fit(bags * unit + origin, labels)
    np.testing.assert_allclose((model.concepts_ - origin) / unit, CONCEPTS, atol=0.04)
    new, truth = planted(100, seed=1)
    assert (model.predict(new * unit + origin) == truth)[truth.any(axis=1)].mean() > 0.93


@each_concept_learner
def test_a_feature_of_pure_noise_gets_a_small_scale(learner):
    bags, labels = planted(150)
    bags[:, :, 2] = np.random.default_rng(1).random((150, 6))
    scales = clone(learner).fit(bags, labels).scales_
    assert (scales[:, 2] < 0.2 * scales[:, :2].min(axis=1)).all()


@pytest.mark.parametrize(
    ("learner", "of_bag"),
    [(DiverseDensity(), lambda p: 1 - np.prod(1 - p, axis=0)), (EMDD(), np.maximum.reduce)],
)
def test_a_score_is_the_log_odds_of_the_papers_model(learner, of_bag):
    model = clone(learner).fit(*planted(40))
    random = np.random.default_rng(0)
    bags = [
        random.permutation(np.tile(CONCEPTS, (n, 1)) + 0.04 * random.normal(size=(2 * n, 3))) for n in (1, 3)
    ]
    chances = [
        np.exp(-np.square(model.scales_ * (bag[:, None] - model.concepts_)).sum(axis=2)) for bag in bags
    ]
    np.testing.assert_allclose(model.decision_function(bags), logit(list(map(of_bag, chances))), atol=1e-6)
    far = model.decision_function([np.full((2, 3), away) for away in (10, 100, 1e6)])
    assert (np.diff(far, axis=0) < 0).all()


@given(st.booleans(), st.sampled_from([0.5, 3, 40]), st.integers(0, 99))
def test_gradients_equal_finite_differences(noisy_or, scale, seed):
    random = np.random.default_rng(seed)
    instances, has = Instances(random.random((8, 3))), np.arange(8) % 2 == 0
    loss = partial(single_instance_loss, has=has)
    if noisy_or:
        loss = partial(noisy_or_loss, offsets=np.array([0, 1, 4, 6, 8]), has=has[:4])
    concept = Concept(random.random(3), scale * random.uniform(0.5, 1, 3))
    both = np.concatenate([concept.point, concept.scales])
    expected = approx_fprime(both, lambda both: loss(instances.distances(Concept(*both.reshape(2, 3))))[0])
    got = instances.gradient(concept, loss(instances.distances(concept))[1])
    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4 * scale)


def test_the_e_step_picks_one_instance_a_bag():
    assert nearest_of_each(np.array([3.0, 1, 1, 5, 2, 0]), np.array([0, 3, 4, 6])).tolist() == [1, 3, 5]


@each_learner
@settings(max_examples=15)
@given(st.integers(1, 8), st.integers(1, 3), st.sampled_from([0, 1e-6, 1, 1e6]), st.integers(0, 99))
def test_scores_are_finite_and_constant_labels_rank_at_the_ends(learner, n_bags, width, scale, seed):
    random = np.random.default_rng(seed)
    bags = scale * random.integers(-1, 3, size=(n_bags + 2, 2, width))
    labels = np.column_stack([np.zeros(n_bags), random.random((n_bags, 2)) < 0.5, np.ones(n_bags)])
    scores = clone(learner).fit(bags[:n_bags], labels).decision_function(bags)
    assert np.isfinite(scores).all()
    assert (scores[:, 0] == scores.min(axis=1)).all()
    assert (scores[:, -1] == scores.max(axis=1)).all()


@each_learner
def test_sparse_bags_refits_and_copies_agree(learner):
    bags, labels = planted(30)
    thin = [sparse.csr_matrix(bag) for bag in bags]
    expected = clone(learner).fit(bags, labels).decision_function(bags)
    model = pickle.loads(pickle.dumps(clone(learner).fit(thin, labels)))
    for new in (thin, bags):
        np.testing.assert_allclose(model.decision_function(new), expected, atol=1e-6)


@each_learner
def test_cross_validation_on_a_list_of_bags(learner):
    bags, labels = planted(120)
    assert cross_val_score(learner, list(bags), labels, cv=2).mean() > 0.9


@pytest.mark.parametrize("learner", [MLSVM(), AdaBoostMH(n_rounds=1)], ids=repr)
def test_joining_names_a_bag_of_another_size(learner):
    bags, labels = planted(5)
    uneven = [*bags[:3], bags[3, :2], bags[4]]
    with pytest.raises(InputError, match="Bag 3 has size 2 where 6"):
        clone(learner).fit(uneven, labels)
    with pytest.raises(InputError, match="Bag 3 has size 2 where 6"):
        clone(learner).fit(bags, labels).predict(uneven)


@pytest.mark.parametrize(
    ("learner", "name"),
    [(MLSVM, "gamma"), (MLSVM, "C"), (AdaBoostMH, "n_rounds"), (EMDD, "n_starts"), (EMDD, "random_state")],
)
def test_a_wrong_argument_is_named(learner, name):
    with pytest.raises(InputError, match=name):
        learner(**{name: -1}).fit(*planted(5))
