"""Tagger with the medoid methods and with a user's own parts."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from mimlviz import MIMLSVM, BagVectorizer, InputError, Page, Tagger
from mimlviz.core.records import tag_matrix

TEXTS = sorted((Path(__file__).parent / "inputs" / "texts").glob("*.txt"))
TWINS = {
    "mimlsvm": make_pipeline(BagVectorizer(), MIMLSVM(distance="average", gamma=0.5, C=2, condition=True)),
    "mimlsvm-paper": make_pipeline(BagVectorizer(n_terms=300, log_tf=False), MIMLSVM()),
}


@pytest.fixture(scope="module")
def training(sample):
    return sample.pages[::2]


@pytest.fixture(scope="module")
def new(sample):
    return sample.pages[1::14]


@pytest.fixture(scope="module")
def tagger(training):
    return Tagger(method="mimlsvm").fit(training)


def fit_twin(twin, training, tagger):
    return clone(twin).fit([page.text for page in training], tag_matrix(training, tagger.classes_))


@pytest.mark.parametrize("method", TWINS)
def test_it_equals_the_scikit_learn_pipeline(method, training, new):
    tagger = Tagger(method=method).fit(training)
    expected = fit_twin(TWINS[method], training, tagger).decision_function([page.text for page in new])
    np.testing.assert_allclose(tagger.decision_function(new), expected, atol=1e-9)


def test_suggestions_are_the_scores_best_first(tagger, new):
    scores = dict(zip(tagger.classes_, tagger.decision_function(new)[0], strict=True))
    suggestions = tagger.suggest(new[0], top=99)
    assert [one.tag for one in suggestions] == sorted(scores, key=scores.get, reverse=True)
    assert [one.chosen for one in suggestions] == [
        at == 0 or s.score >= 0 for at, s in enumerate(suggestions)
    ]
    assert len(tagger.suggest(new[0].text)) == 5
    for one in suggestions:
        shares = [piece.share for piece in one.evidence]
        assert (one.score, one.probability) == (pytest.approx(scores[one.tag]), None)
        assert shares == sorted(shares, reverse=True)
        assert one.baseline + sum(shares) == pytest.approx(one.score)
        assert all(piece.text == new[0].text[piece.start : piece.end] for piece in one.evidence)


def between_means(first, second):
    return np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))


@pytest.mark.parametrize("distance", ["max", "average", "min", between_means])
def test_evidence_is_the_score_lost_without_each_section(distance, training, new):
    tagger = Tagger(method="mimlsvm", distance=distance).fit(training)
    twin = fit_twin(clone(TWINS["mimlsvm"]).set_params(mimlsvm__distance=distance), training, tagger)
    bag = twin[0].transform([new[0].text])[0].toarray()
    without = twin[1].decision_function([np.delete(bag, at, axis=0) for at in range(len(bag))])
    [best] = tagger.suggest(new[0], top=1)
    shares = [piece.share for piece in sorted(best.evidence, key=lambda piece: piece.start)]
    np.testing.assert_allclose(shares, best.score - without[:, tagger.classes_.index(best.tag)], atol=1e-6)


def test_the_training_pages_pulls_add_up_to_the_score(tagger, new):
    fitted, page = tagger._model.fitted, tagger._model.read(new[:1])
    total = fitted.pulls(page, 3).sum() + fitted.learner.svms_.intercepts[3]
    assert total == pytest.approx(fitted.scores(page)[0, 3])


def test_any_text_gets_finite_suggestions(tagger):
    for text in ["", " ", "\ud83d", *(path.read_text(encoding="utf-8") for path in TEXTS)]:
        assert all(np.isfinite([one.score, one.baseline]).all() for one in tagger.suggest(text))
    assert tagger.decision_function([]).shape == (0, 10)


def test_the_same_seed_gives_the_same_scores(tagger, training, new):
    expected = tagger.decision_function(new)
    for copy in (clone(tagger).fit(training), pickle.loads(pickle.dumps(tagger))):
        assert (copy.decision_function(new) == expected).all()
    assert (clone(tagger).set_params(random_state=1).fit(training).decision_function(new) != expected).any()


def test_untagged_pages_teach_nothing(tagger, training, new):
    more = clone(tagger).fit([*training, *(replace(page, tags=()) for page in new)])
    assert (more.decision_function(new) == tagger.decision_function(new)).all()


def test_rare_tags_are_kept_unless_asked(training):
    pages = [*training[:30], Page("Rain fell.", tags="rare")]
    assert "rare" in Tagger(method="mimlsvm").fit(pages).classes_
    assert "rare" not in Tagger(method="mimlsvm", min_tag_pages=2).fit(pages).classes_


@pytest.mark.parametrize("method", TWINS)
def test_one_page_with_one_tag(method):
    [only] = Tagger(method=method).fit([Page("Comets glow.", tags="sky")]).suggest("Comets rise.")
    assert (only.tag, only.chosen) == ("sky", True)


def test_what_is_missing_is_said(tagger):
    for pages in ([], [Page("No tag.")]):
        with pytest.raises(InputError, match="No page has a tag"):
            Tagger(method="mimlsvm").fit(pages)
    with pytest.raises(InputError, match="Lower min_tag_pages"):
        Tagger(method="mimlsvm", min_tag_pages=2).fit([Page("Rain.", tags="a")])
    with pytest.raises(NotFittedError, match="Call fit"):
        Tagger(method="mimlsvm").suggest("Rain.")
    with pytest.raises(InputError, match="top"):
        tagger.suggest("Rain.", top=0)


class MeanLogistic(BaseEstimator):
    def fit(self, bags, Y):
        self.model_ = OneVsRestClassifier(LogisticRegression(C=100)).fit([b.mean(axis=0) for b in bags], Y)
        return self

    def predict_proba(self, bags):
        return self.model_.predict_proba([bag.mean(axis=0) for bag in bags])


def test_a_users_estimator_is_copied_and_gets_the_vectorizers_bags(training, new):
    mine = MeanLogistic()
    tagger = Tagger(method=mine).fit(training)
    expected = fit_twin(make_pipeline(BagVectorizer(), mine), training, tagger).predict_proba([new[0].text])
    [best] = tagger.suggest(new[0], top=1)
    assert best.probability == pytest.approx(expected.max())
    assert best.evidence[0].share > 0
    assert not hasattr(mine, "model_")


def test_a_users_estimator_is_named_when_it_is_wrong(training):
    class Flat(BaseEstimator):
        def fit(self, bags, Y):
            return self

        def decision_function(self, bags):
            return np.zeros(len(bags))

    with pytest.raises(InputError, match="Flat must give a finite score for each bag and tag"):
        Tagger(method=Flat()).fit(training).suggest("Rain.")
    with pytest.raises(InputError, match="LogisticRegression failed with"):
        Tagger(method=LogisticRegression()).fit(training)
