"""Passage scores from stem weights: a passage's own words, its context in the page, and the page's score."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mimlviz.bags.sections import Batch
from mimlviz.bags.terms import own_columns, weighted
from mimlviz.bags.tokens import columns_of, count_words
from mimlviz.core.arrays import Floats, Ints, Sparse, offsets_of
from mimlviz.passages.located import Located, Span, WordWeights
from mimlviz.passages.weights import StemWeights

PADDING = 30.0  # added to a passage's squared length, about two words' worth: one word is little to go on
ALIKE = 2.5  # the say of the sentences that share a sentence's words
LEAST_ALIKE = 1.0  # the sum of their cosines at which they have half of that say
ADJACENT = 0.1  # the say of the sentence on either side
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

    passages = sentences = _vectors(counts, idf)
    if spans is None:
        spans = list(pairwise(edges.tolist()))
    else:
        within = count_words([[text[start:end] for start, end in spans]], language, stop_words)
        passages = _vectors(within.stemmed(language).over(rows), idf)
    scores = passages @ by_stem + _context(passages, sentences, sentences @ by_stem, *_touched(spans, edges))
    if log_odds is None:
        whole = (1 + np.log(counts.sum(axis=0))) * idf
        log_odds = weights.log_odds[columns] + _FROM_PAGE * whole @ by_stem / np.sqrt(whole @ whole + PADDING)
    strengths = np.clip((scores - _UNLIT) / (_FULLY_LIT - _UNLIT), 0, 1)
    words = WordWeights(language, stop_words, rows, by_stem, idf)
    return Located(text, list(spans), list(tags), log_odds + TO_LOG_ODDS * scores, strengths, words)


def _vectors(counts: Sparse, idf: Floats) -> Sparse:
    vectors = weighted(counts, idf, log_tf=True)
    rows = _entry_rows(counts)
    vectors.data /= np.sqrt(np.bincount(rows, vectors.data**2) + PADDING)[rows]
    return vectors


def _entry_rows(matrix: Sparse) -> Ints:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _touched(spans: Sequence[Span], edges: Ints) -> tuple[Ints, Ints]:
    """For each span, the first sentence that it touches, and the one after its last."""
    starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T
    first = np.searchsorted(edges[:-1], starts, "right") - 1
    return first, np.maximum(np.searchsorted(edges, ends), first + 1)


def _context(passages: Sparse, sentences: Sparse, scores: Floats, first: Ints, stop: Ints) -> Floats:
    """What each passage takes from the sentences outside it, by how far their scores stand out in the page."""
    above = np.column_stack([scores - scores.mean(axis=0), np.ones(len(scores))])
    # All the cosines would be too many on a long page. So sum over every sentence, and take out its own.
    if passages is sentences:
        own = np.bincount(_entry_rows(sentences), sentences.data**2, len(scores))[:, None] * above
    else:
        own = np.zeros((len(first), above.shape[1]))
        for at, rows in enumerate(map(slice, first, stop)):
            own[at] = (passages[[at]] @ sentences[rows].T @ above[rows])[0]
    alike = passages @ (sentences.T @ above) - own
    beside = np.pad(above[:, :-1], ((1, 1), (0, 0)))
    return np.asarray(
        ALIKE * alike[:, :-1] / (alike[:, -1:] + LEAST_ALIKE) + ADJACENT * (beside[first] + beside[stop + 1])
    )
