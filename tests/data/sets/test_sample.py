"""The embedded sample keeps its promises."""

from collections import Counter
from itertools import pairwise

from mimlviz.bags.sentences import split_sentences
from mimlviz.evaluation.evaluate import evaluate


def passages(page):
    return [page.text[start:stop].strip() for start, stop in pairwise([0, *page.section_starts, None])]


def test_its_size_and_its_note(sample):
    assert (len(sample), sample.skipped, sample.note) == (140, (), "model-written and model-labelled")
    assert len({page.id for page in sample.pages}) == len({page.title for page in sample.pages}) == 140
    counts = Counter(tag for page in sample.pages for tag in page.tags)
    assert len(counts) == 10
    assert min(counts.values()) >= 20


def test_each_page_has_200_to_400_words_and_a_tag_for_each_of_2_to_4_passages(sample):
    for page in sample.pages:
        assert 200 <= len(page.text.split()) <= 400, page.id
        assert 2 <= len(passages(page)) == len(page.tags) <= 4, page.id


def test_passages_start_where_sentences_do(sample):
    for page in sample.pages:
        apart = [sentence.strip() for passage in passages(page) for sentence in split_sentences(passage)]
        assert apart == [sentence.strip() for sentence in split_sentences(page.text)], page.id


def test_no_passage_or_long_sentence_is_used_twice(sample):
    texts = [passage for page in sample.pages for passage in passages(page)]
    sentences = [one.strip() for text in texts for one in split_sentences(text) if len(one.split()) > 7]
    assert [piece for piece, count in Counter(texts + sentences).items() if count > 1] == []


def test_the_model_is_mostly_right_with_some_mistakes(sample):
    result = evaluate(sample, methods=["mimlsvm"])["mimlsvm"]
    assert result["precision"][0] > 0.8
    assert 0.01 < result["hamming_loss"] < 0.2
