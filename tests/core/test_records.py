"""Pages and corpora built in memory."""

import sys
from dataclasses import FrozenInstanceError
from datetime import date, datetime

import numpy as np
import pytest

import mimlviz
from mimlviz import Corpus, InputError, Page
from mimlviz.core.display import data_frame
from mimlviz.core.records import JudgedPassage, tag_matrix, tags_of


@pytest.mark.parametrize(
    ("given", "tags"),
    [
        ("garden", ("garden",)),
        ("machine  learning, C++; NA|x", ("machine learning", "C++", "NA", "x")),
        (["GARDEN", "garden", " "], ("GARDEN",)),
        (["cafe\u0301", "café"], ("café",)),
        ({"b", "a"}, ("a", "b")),
        (np.array([2020]), ("2020",)),
        (None, ()),
    ],
)
def test_tags(given, tags):
    assert Page("A text.", tags=given).tags == tags


@pytest.mark.parametrize(
    "fields",
    [{"text": None}, *({"tags": bad} for bad in (3.5, [None], [True], b"garden"))]
    + [{"section_starts": bad} for bad in ([99], [-1], 3, "12")],
)
def test_bad_pages(fields):
    with pytest.raises(InputError):
        Page(**{"text": "A text."} | fields)


def test_a_page_is_frozen_tidy_and_can_be_written_as_utf_8():
    page = Page("Half \ud83d a pair", title="\ude00", tags=["\ud83d"], section_starts=[7, 0, 5, 7, 13])
    assert (page.text, page.title, page.tags) == ("Half \ufffd a pair", "\ufffd", ("\ufffd",))
    assert page.section_starts == (5, 7)
    with pytest.raises(FrozenInstanceError):
        page.text = ""


def test_a_corpus_gives_each_tag_its_most_used_spelling():
    corpus = Corpus([Page("a", tags=["GARDEN"]), Page("b", tags=["Garden"]), Page("c", tags=["Garden"])])
    assert {page.tags for page in corpus.pages} == {("Garden",)}


def test_made_up_ids_avoid_the_given_ones():
    assert [page.id for page in Corpus([Page("a"), Page("b", id="1"), Page("c")]).pages] == ["1+", "1", "3"]


@pytest.mark.parametrize("pages", ["pages.jsonl", ["A text."], None])
def test_a_corpus_takes_only_pages(pages):
    with pytest.raises(InputError, match=r"mimlviz\.Page"):
        Corpus(pages)


def test_the_tag_matrix():
    pages = [Page("", tags="b, a"), Page("", tags="b"), Page("")]
    assert (tags_of(pages), tags_of(pages, 2)) == (("a", "b"), ("b",))
    assert tag_matrix(pages, ["B", "z"]).tolist() == [[1, 0], [1, 0], [0, 0]]


def test_judged_passages_and_dates_are_checked():
    page = Page("One. Two.", passages=[{"start": 5, "end": 9, "tags": "a, b"}], date=datetime(2021, 4, 25, 9))
    assert (page.passages, page.date) == ((JudgedPassage(5, 9, ("a", "b")),), date(2021, 4, 25))
    for wrong in ([{"start": 5, "end": 99, "tags": []}], [{"start": 1.5, "end": 3, "tags": []}], [(0, 3)], 3):
        with pytest.raises(InputError, match="passages must"):
            Page("One. Two.", passages=wrong)
    with pytest.raises(InputError, match="2024-12-25"):
        Page("One.", date="01/02/2024")


def test_load_keeps_judged_passages(shared):
    pages = mimlviz.load(shared("data/text/delicious.jsonl.gz")).pages
    assert (sum(bool(page.passages) for page in pages), sum(len(page.passages) for page in pages)) == (
        259,
        747,
    )


def test_a_corpus_shows_itself_briefly_and_its_text_stays_text():
    mark = "<img src=x>"
    corpus = Corpus([Page(mark * 999, id=mark, title=mark, tags=[mark])] * 500, name=mark, note=mark)
    shown = corpus._repr_html_()
    assert ("<img" in shown, "&lt;img src=x&gt; (500)" in shown, "500 pages" in shown) == (False, True, True)
    assert (len(repr(corpus)) < 100, len(shown) < 4000) == (True, True)


def test_without_pandas_a_frame_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        data_frame([])
