"""Passage scores from stem weights: a passage's own words, its context in the page, and the page's score."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mimlviz.bags.sections import Batch
from mimlviz.bags.terms import own_columns, weighted
from mimlviz.bags.tokens import columns_of, count_words
from mimlviz.core.arrays import Floats, Ints, Sparse, offsets_of, sum_rows
from mimlviz.passages.located import Located, Span, WordWeights
from mimlviz.passages.weights import StemWeights

PADDING = 40.0  # added to a passage's squared length, about two words' worth: one word is little to go on
ALIKE = 1.0  # the say of the sentences that share a sentence's words
LEAST_ALIKE = 0.3  # the sum of their cosines at which they have half of that say
ADJACENT = 0.2  # the say of the sentence on either side
TO_LOG_ODDS = 0.6  # what a unit of a passage's score is worth beside the page's log-odds
_FROM_PAGE = 0.3  # the same for the page read as one passage
_UNLIT, _FULLY_LIT = 0.75, 4.5


def locate(
    weights: StemWeights,
    batch: Batch,
    page: int,
    tags: dict[str, int],
    language: str,
    stop_words: frozenset[str],
    *,
    spans: Sequence[Span] | None = None,
    log_odds: Floats | None = None,
) -> Located:
    """Score spans of one page, by default its sentences, for `tags`, which maps each to its column.

    `log_odds` are the page's own for those tags, where its method gives ones that can be trusted.
    """
    text, all_stems = batch.pages[page].text, batch.tokens.stems
    counts, used = own_columns(all_stems.matrix, all_stems.offsets, page)
    stems, columns = [all_stems.terms[at] for at in used.tolist()], np.fromiter(tags.values(), np.int64)
    idf, by_stem = weights.of(stems, columns)
    rows, edges = columns_of(stems), offsets_of(batch.tokens.lengths[page])

    sentences = _vectors(counts, idf)
    own = sentences @ by_stem
    context = _context(sentences, own)
    if spans is None:
        spans = list(pairwise(edges.tolist()))
    else:
        within = count_words([[text[start:end] for start, end in spans]], language, stop_words)
        own = _vectors(within.stemmed(language).over(rows), idf) @ by_stem
        context = _spread(context, edges, spans)
    if log_odds is None:
        whole = (1 + np.log(counts.sum(axis=0))) * idf
        log_odds = weights.log_odds[columns] + _FROM_PAGE * whole @ by_stem / np.sqrt(whole @ whole + PADDING)
    scores = own + context
    strengths = np.clip((scores - _UNLIT) / (_FULLY_LIT - _UNLIT), 0, 1)
    words = WordWeights(language, stop_words, rows, by_stem, idf)
    return Located(text, list(spans), list(tags), log_odds + TO_LOG_ODDS * scores, strengths, words)


def _vectors(counts: Sparse, idf: Floats) -> Sparse:
    vectors = weighted(counts, idf, log_tf=True)
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    vectors.data /= np.sqrt(np.bincount(rows, vectors.data**2) + PADDING)[rows]
    return vectors


def _context(sentences: Sparse, own: Floats) -> Floats:
    """What each sentence takes from the others, by how far they stand out from the page."""
    above = np.column_stack([own - own.mean(axis=0), np.ones(len(own))])
    rows = np.repeat(np.arange(len(own)), np.diff(sentences.indptr))
    itself = np.bincount(rows, sentences.data**2, len(own))[:, None]
    alike = sentences @ (sentences.T @ above) - itself * above
    context = ALIKE * alike[:, :-1] / (alike[:, -1:] + LEAST_ALIKE)
    context[1:] += ADJACENT * above[:-1, :-1]
    context[:-1] += ADJACENT * above[1:, :-1]
    return np.asarray(context)


def _spread(by_sentence: Floats, edges: Ints, spans: Sequence[Span]) -> Floats:
    """For each span, the mean over the sentences that it touches, by their lengths."""
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    first = np.searchsorted(edges[:-1], starts, "right") - 1
    last, lengths = np.maximum(np.searchsorted(edges, ends), first + 1), np.diff(edges) + 1.0
    return np.asarray(sum_rows(by_sentence, first, last, lengths) / sum_rows(lengths[:, None], first, last))
