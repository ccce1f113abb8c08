"""What the pipeline recomputes, and what it must not see."""

import gc
import pickle
import weakref
from dataclasses import replace

import numpy as np
import pytest

from mimlviz import MIMLSVM, Tagger
from mimlviz.core.cache import Cache
from mimlviz.core.progress import Cancelled, listening
from mimlviz.core.registry import TEXT_METHODS
from mimlviz.core.settings import Settings
from mimlviz.pipeline import Pipeline
from mimlviz.tagger import tagger_of

TRAINING, HELD = np.arange(0, 60, 2), np.arange(1, 60, 2)
BASE = Settings(method="mimlsvm")
FROM_SECTIONS = {"sections", "distances", "some distances", "embedding", "svms", "model"}
CHANGES = [
    ({"min_tag_pages": 3}, set()),
    ({"gamma": 0.5}, set()),  # the default, spelt out
    ({"gamma": 1.0}, {"svms", "model"}),
    ({"C": 9.0}, {"svms", "model"}),
    ({"n_medoids": 4}, {"embedding", "some distances", "svms", "model"}),
    ({"random_state": 1}, {"embedding", "some distances", "svms", "model"}),
    ({"distance": "max"}, {"distances", "some distances", "embedding", "svms", "model"}),
    ({"n_terms": 50}, {"vocabulary", *FROM_SECTIONS}),
    ({"method": "mimlsvm-paper"}, {"vocabulary", *FROM_SECTIONS}),
    ({"cutoff": 0.0}, {"cuts", *FROM_SECTIONS}),
    ({"depth": "peaks"}, {"cuts", *FROM_SECTIONS}),
    ({"segmenter": "blocks"}, {"cuts", *FROM_SECTIONS}),
    ({"window": 2}, {"curves", "cuts", *FROM_SECTIONS}),
    (
        {"language": "de"},
        {"tokens", "batch", "idf", "stem weights", "vocabulary", "curves", "cuts", *FROM_SECTIONS},
    ),
]


@pytest.fixture
def pages(sample):
    return sample.pages[:60]


def held_scores(pipeline, settings):
    model = pipeline.model(TRAINING, settings)
    return model.scores(model.reader.read(pipeline.batch(HELD, TRAINING, settings.language)), model.tags)


@pytest.mark.parametrize(("change", "stages"), CHANGES, ids=[str(change) for change, _ in CHANGES])
def test_a_setting_recomputes_only_what_depends_on_it(pages, monkeypatch, change, stages):
    pipeline, computed, store = Pipeline(pages), set(), Cache._store
    before = held_scores(pipeline, BASE)
    monkeypatch.setattr(
        Cache, "_store", lambda self, key, value: (computed.add(key[-1]), store(self, key, value))
    )
    after = held_scores(pipeline, BASE | change)
    assert computed == stages
    computed.clear()
    assert (held_scores(pipeline, BASE) == before).all()
    assert not computed
    fresh = Tagger(**BASE | change | {"min_tag_pages": None}).fit([pages[row] for row in TRAINING])
    np.testing.assert_allclose(after, fresh.decision_function([pages[row] for row in HELD]), atol=1e-9)


@pytest.mark.parametrize("method", TEXT_METHODS)
def test_held_out_pages_leave_no_trace_in_the_fit(sample, pages, method):
    changed = list(pages)
    for row in HELD:
        other = sample.pages[row + 70]
        changed[row] = replace(other, text=other.text + " Aardvark zyzzyva.", tags=["aardvark", "music"])
    first, second = (Pipeline(given).model(TRAINING, Settings(method=method)) for given in (pages, changed))
    assert (first.tags, first.reader.vocabulary.terms) == (second.tags, second.reader.vocabulary.terms)
    assert first.reader.idf.frequency == second.reader.idf.frequency
    probes = [*sample.pages[-4:], changed[1]]
    np.testing.assert_array_equal(
        *(model.scores(model.read(probes), model.tags) for model in (first, second))
    )


def test_a_tag_never_seen_ranks_last(pages):
    model = Pipeline(pages).model(TRAINING, BASE)
    scores = model.scores(model.read(pages), ["unseen", *model.tags])
    assert (scores[:, 0] < np.minimum(scores[:, 1:].min(axis=1), 0)).all()


def test_a_cache_too_small_for_anything_changes_no_score(pages):
    small = Pipeline(pages)
    small._cache = Cache(max_bytes=1)
    np.testing.assert_allclose(held_scores(small, BASE), held_scores(Pipeline(pages), BASE), atol=1e-9)


@pytest.mark.parametrize("step", ["Counting words", "Measuring distances", "Training an SVM per tag"])
def test_a_cancelled_fit_leaves_nothing_half_done(pages, step):
    def cancel(reached, done):
        if reached == step:
            raise Cancelled

    pipeline = Pipeline(pages)
    with pytest.raises(Cancelled), listening(cancel):
        pipeline.model(TRAINING, BASE)
    assert (held_scores(pipeline, BASE) == held_scores(Pipeline(pages), BASE)).all()


def test_the_tuned_model_leaves_as_a_tagger(pages):
    pipeline = Pipeline(pages)
    tagger = pickle.loads(pickle.dumps(tagger_of(pipeline.model(TRAINING, BASE), BASE)))
    found = tagger.decision_function([pages[row] for row in HELD])
    np.testing.assert_allclose(found, held_scores(pipeline, BASE), atol=1e-9)


def define(setting, number):
    """Run a notebook cell again, with another number in it."""

    def segmenter(sentences):
        return range(0, len(sentences), 3 * number)

    def distance(first, second):
        return np.linalg.norm(first.mean(axis=0) - second.mean(axis=0), number)

    class Method(MIMLSVM):
        def decision_function(self, bags):
            return number * super().decision_function(bags)

    return {"segmenter": segmenter, "distance": distance, "method": Method()}[setting]


@pytest.mark.parametrize("setting", ["segmenter", "distance", "method"])
def test_a_redefined_part_is_run_anew_and_the_old_fit_let_go(pages, setting):
    pipeline = Pipeline(pages)
    old, new = (BASE | {setting: define(setting, number)} for number in (1, 2))
    before = held_scores(pipeline, old)
    stale = weakref.ref(pipeline.model(TRAINING, old))
    assert pipeline.model(TRAINING, old) is stale()
    after = held_scores(pipeline, new)
    assert (after != before).any()
    assert (after == held_scores(Pipeline(pages), new)).all()
    gc.collect()
    assert stale() is None


def test_an_estimator_changed_in_place_is_fitted_anew(pages):
    pipeline, settings = Pipeline(pages), Settings(method=MIMLSVM())
    before = held_scores(pipeline, settings)
    settings.method.set_params(gamma=5.0)
    assert (held_scores(pipeline, settings) != before).any()
