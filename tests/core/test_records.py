"""Pages and corpora built in memory."""

from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from mimlviz import Corpus, InputError, Page
from mimlviz.core.records import tag_matrix, tags_of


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
