"""TextTiling and whole cold fits, beside the same work done with other libraries."""

import io
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import omikuji
from corpora import digitalgov, schools
from hausdorff import ragged_with_scipy
from measuring import Row, at_least, at_most, best_of, silenced, timed
from nltk.tokenize import TextTilingTokenizer
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import (
    ENGLISH_STOP_WORDS,
    CountVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import mimlviz
from mimlviz.core.arrays import Floats
from mimlviz.core.records import Page, tag_matrix, tags_of
from mimlviz.learn.medoids import k_medoids

NLTK = TextTilingTokenizer(stopwords=ENGLISH_STOP_WORDS)


def nltk_sections(text: str) -> list[str]:
    try:
        return NLTK.tokenize(text)
    except (ValueError, ZeroDivisionError):  # it refuses short pages
        return [text]


def paper_recipe(pages: Sequence[Page], cut: Callable[[str], list[str]]) -> Callable[[], Floats]:
    """Fit Shen et al.'s recipe from stock parts. The function that it returns scores the same pages."""
    texts = [page.text for page in pages]
    counter = CountVectorizer(stop_words="english", min_df=2, binary=True)
    frequency = np.asarray(counter.fit_transform(texts).sum(axis=0)).ravel()
    counter = CountVectorizer(
        vocabulary=counter.get_feature_names_out()[np.argsort(-frequency, kind="stable")[:300]]
    )
    idf = TfidfTransformer().fit(counter.transform(texts)).idf_
    bags = [normalize(counter.transform(cut(text)).toarray() * idf) for text in texts]
    bags = [bag[bag.any(axis=1)] if bag.any() else bag[:1] for bag in bags]
    distances = ragged_with_scipy(bags, bags)
    vectors = distances[:, k_medoids(distances, round(0.2 * len(bags)), 0)[-1].medoids]
    svms = OneVsRestClassifier(SVC(gamma=0.2, C=1.0)).fit(vectors, tag_matrix(pages, tags_of(pages)))
    return lambda: svms.decision_function(vectors)


def tfidf_and_omikuji(pages: Sequence[Page]) -> None:
    vectorizer = TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True)
    vectors = vectorizer.fit_transform(f"{page.title} {page.text}" for page in pages)
    labels, lines = tag_matrix(pages, tags_of(pages)), io.BytesIO()
    dump_svmlight_file(vectors.astype(np.float32), labels.astype(int), lines, multilabel=True)
    with TemporaryDirectory() as folder, silenced():
        path = Path(folder, "training.txt")  # Omikuji trains only from a file
        path.write_bytes(f"{len(pages)} {vectors.shape[1]} {labels.shape[1]}\n".encode() + lines.getvalue())
        omikuji.Model.train_on_data(str(path))


def tiling(data: Path) -> Iterator[Row]:
    articles = [page.text for page in schools(data).pages]
    posts = [page.text for page in digitalgov(data).pages if len(page.text.split()) > 600]
    long = random.Random(0).sample([text for text in articles if len(text.split()) >= 3000], 20)
    for texts in (sorted(posts, key=lambda text: len(text.split()))[:25], posts[:25], long):
        theirs, their_cuts = timed(lambda texts=texts: [NLTK.tokenize(text) for text in texts])
        ours, cuts = best_of(5, lambda texts=texts: [mimlviz.TextTiling().segment(t).sections for t in texts])
        assert [*map("".join, cuts)] == [*map("".join, their_cuts)] == texts
        what = (
            f"TextTiling, {len(texts)} pages of {np.mean([len(text.split()) for text in texts]):,.0f} words"
        )
        yield at_least(150, what, ours, "NLTK", theirs, "both give back the text")


def whole_fit(data: Path) -> Iterator[Row]:
    pages = digitalgov(data).pages
    few = pages[::7]
    ours = mimlviz.Tagger("mimlsvm-paper").fit(few).decision_function(few)
    tiler = mimlviz.TextTiling().fit(few)
    difference = np.abs(ours - paper_recipe(few, lambda text: tiler.segment(text).sections)()).max()
    assert difference < 0.01, f"on the same cuts, the two recipes differ by {difference}"
    yield at_least(
        50,
        "Cold fit, `mimlsvm-paper`",
        best_of(3, lambda: mimlviz.Tagger("mimlsvm-paper").fit(pages))[0],
        "NLTK, `cdist`, SVC",
        timed(lambda: paper_recipe(pages, nltk_sections))[0],
        f"scores within {difference:.0e} on the same cuts of {len(few)} pages",
    )
    yield at_most(
        0.75,
        "Cold fit, `section-svm`, with locating",
        best_of(3, lambda: mimlviz.Tagger("section-svm").fit(pages))[0],
        "tf-idf, Omikuji",
        best_of(3, lambda: tfidf_and_omikuji(pages))[0],
    )
