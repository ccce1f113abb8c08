"""Tagger.locate, against a plain reference and on pages whose answer is known."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import mimlviz
from mimlviz import InputError, MLkNN, Page, Tagger
from mimlviz.core.records import tag_matrix
from mimlviz.core.registry import TEXT_METHODS
from mimlviz.evaluation.passages import judged_scores, passage_measures
from mimlviz.passages import scoring, weights
from mimlviz.tagger import model_of

WORDS = ["ant", "bee", "cat", "dog", "elk", "fox"]
TINY = [
    Page("ant bee bee cat", tags="ant, small"),
    Page("ant ant dog", tags="ant"),
    Page("cat dog elk elk", tags="large"),
    Page("elk fox dog bee", tags="large, small"),
    Page("fox cat", tags="small"),
]
SENTENCES = {
    "astronomy": "Through the telescope we saw the moon and a faint galaxy. ",
    "cooking": "Then the dough went into a hot oven with salt and butter. ",
    "gardening": "Later we sowed seeds in compost and watered the soil.",
}
TEXT = "".join(SENTENCES.values())


@pytest.fixture(scope="module")
def tagger(sample):
    return Tagger().fit(sample.pages[::2])


@pytest.fixture(scope="module")
def tiny():
    return Tagger().fit(TINY)


def naive_scores(sentences, groups):
    """Each group of sentences as a passage, from dense arrays and a loop."""
    tf_idf = TfidfVectorizer(vocabulary=WORDS, sublinear_tf=True)
    pages, labels = (
        tf_idf.fit_transform(p.text for p in TINY).toarray(),
        tag_matrix(TINY, ["ant", "large", "small"]),
    )
    targets, mass = labels / np.sqrt(labels.sum(axis=1, keepdims=True)), (pages**2).sum(axis=0)
    by_word = pages.T @ (targets - targets.mean(axis=0)) / mass[:, None] ** weights.DAMPING
    by_word /= np.sqrt(np.average(by_word**2, axis=0, weights=mass))
    by_word[0, 0] += weights.NAME_WEIGHT

    def vector(words):
        counts = Counter(words)
        raw = np.array([1 + np.log(counts[word]) if counts[word] else 0 for word in WORDS]) * tf_idf.idf_
        return raw / np.sqrt(raw @ raw + scoring.PADDING)

    vectors = np.array([vector(sentence) for sentence in sentences])
    above = (vectors - vectors.mean(axis=0)) @ by_word
    for first, stop in groups:
        own = vector([word for sentence in sentences[first:stop] for word in sentence])
        outside = [at for at in range(len(sentences)) if not first <= at < stop]
        cosines, beside = vectors[outside] @ own, [at for at in outside if at in (first - 1, stop)]
        alike = cosines @ above[outside] / (cosines.sum() + scoring.LEAST_ALIKE)
        yield own @ by_word + scoring.ALIKE * alike + scoring.ADJACENT * above[beside].sum(axis=0)


@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=5), min_size=2, max_size=6))
def test_scores_equal_the_naive_twin(tiny, sentences):
    text, n = "\n\n".join(map(" ".join, sentences)), len(sentences)
    found, page = tiny.locate(text), tiny.decision_function([text])[0]
    groups = [(0, n - 1), (1, n), (1, 2)]
    joined = tiny.locate(
        text, spans=[(found.spans[first][0], found.spans[stop - 1][1]) for first, stop in groups]
    )
    expected = [*naive_scores(sentences, [*((at, at + 1) for at in range(n)), *groups])]
    got = np.vstack([found.scores, joined.scores])
    np.testing.assert_allclose(got, page + scoring.TO_LOG_ODDS * np.array(expected), atol=1e-5)


@pytest.mark.parametrize("method", [*TEXT_METHODS, MLkNN()], ids=str)
def test_every_method_finds_each_tags_sentence(method, sample):
    tagger = Tagger(method).fit(sample.pages[::3])
    found = tagger.locate(TEXT)
    assert found.tags == tagger.classes_
    assert [TEXT[start:end] for start, end in found.spans] == [*SENTENCES.values()]
    assert [found.tags[at] for at in found.scores.argmax(axis=1)] == [*SENTENCES]
    assert [found.best(tag).text for tag in SENTENCES] == [one.strip() for one in SENTENCES.values()]


def test_words_have_their_offsets_and_come_strongest_first(tagger):
    text = "½ an hour… The ＴＥＬＥＳＣＯＰＥ, cafe\u0301, and two telescopes. Bread."
    words = tagger.locate(text).words("Astronomy")
    assert [text[word.start : word.end] for word in words[:2]] == ["ＴＥＬＥＳＣＯＰＥ", "telescopes"]
    assert [word.weight for word in words] == sorted((word.weight for word in words), reverse=True)
    assert "Bread" not in [word.text for word in words]
    with pytest.raises(InputError, match="no tag 'sport'"):
        tagger.locate(text).words("sport")


@pytest.mark.parametrize(
    ("language", "sky", "food", "word"),
    [
        ("zh", "我们用望远镜观察彗星。", "厨师正在烤面包。", "彗星"),
        ("ru", "Мы видели кометы в телескоп. ", "Повар печёт свежий хлеб. ", "кометы"),
        ("de", "Wir sahen Kometen im Fernrohr. ", "Der Bäcker backt frisches Brot. ", "Kometen"),
    ],
)
def test_other_languages(language, sky, food, word):
    tagger = Tagger(language=language).fit([Page(sky, tags="a"), Page(food, tags="b")] * 2)
    found = tagger.locate(food + sky)
    assert (found.best("a").text, found.best("b").text) == (sky.strip(), food.strip())
    assert word in [(food + sky)[one.start : one.end] for one in found.words("a")]


def test_sections_are_those_of_the_evidence(tagger, sample):
    page = sample.pages[1]
    sections = [(one.start, one.end) for one in tagger.suggest(page)[0].evidence if one.kind == "section"]
    assert tagger.locate(page, spans="sections").spans == sorted(sections)


@given(st.text(max_size=30), st.data())
def test_any_text_and_spans_get_finite_scores(tiny, text, data):
    spans = data.draw(
        st.lists(st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted), max_size=3)
    )
    assert "".join(text[start:end] for start, end in tiny.locate(text).spans) == text
    found = tiny.locate(text, spans=spans)
    assert found.scores.shape == (len(spans), 3)
    assert np.isfinite(found.scores).all()
    assert found._repr_html_()


@pytest.mark.parametrize(
    "spans", ["words", 3, [(2, 1)], [(0, 999)], [(-1, 2)], [(0.0, 2)], (0, 2), [(0, 1, 2)]]
)
def test_bad_spans_are_refused(tiny, spans):
    with pytest.raises(InputError, match="span"):
        tiny.locate("ant bee", spans=spans)


def test_it_shows_itself_with_the_text_as_text(tagger):
    found = tagger.locate("<i>We</i> saw a galaxy through the telescope.")
    assert repr(found).startswith("<Located: 1 passage, 10 tags; strongest ['astronomy'")
    assert "&lt;i&gt;We&lt;/i&gt; " in found._repr_html_()
    assert "<mark>telescope</mark>" in found._repr_html_()


def test_to_frame(tagger):
    pytest.importorskip("pandas")
    found = tagger.locate(TEXT)
    assert (found.to_frame()[found.tags].to_numpy() == found.scores).all()
    assert found.to_frame()["cooking"].idxmax() == (*found.spans[1], SENTENCES["cooking"])


@pytest.mark.slow
def test_the_judged_sentences_of_delicious(shared):
    pages = mimlviz.load(shared("data/text/delicious.jsonl.gz")).pages
    model = model_of(Tagger().fit([page for page in pages if not page.passages]))
    measures = passage_measures(judged_scores(model, pages))
    assert measures.within_page >= 0.79
    assert measures.micro >= 0.945
    assert measures.macro >= 0.93
