"""Term weights, learnt from training pages alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat

import numpy as np
from scipy import sparse

from mimlviz.bags.tokens import Counts, Tokens, columns_of
from mimlviz.core.arrays import Floats, Ints, Sparse, unit_rows
from mimlviz.core.errors import InputError


def document_frequency(documents: Sparse) -> Ints:
    return np.bincount(documents.indices, minlength=documents.shape[1])


def own_columns(matrix: Sparse, offsets: Ints) -> tuple[Sparse, Ints, Ints]:
    """Give each page its own column for each term that it uses, so that no product mixes two pages.

    Also gives each new column's term and page.
    """
    width = max(matrix.shape[1], 1)
    pages = np.repeat(np.arange(len(offsets) - 1), np.diff(matrix.indptr[offsets]))
    pairs, columns = np.unique(pages * width + matrix.indices, return_inverse=True)
    apart = sparse.csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(pairs)))
    return apart, pairs % width, pairs // width


def smooth_idf(n_documents: int, frequency: Ints) -> Floats:
    return np.log((1 + n_documents) / (1 + frequency)) + 1


def weighted(counts: Sparse, idf: Floats, *, log_tf: bool = False) -> Sparse:
    vectors = counts.copy()
    vectors.data = (1 + np.log(vectors.data) if log_tf else vectors.data) * idf[vectors.indices]
    return vectors


@dataclass(frozen=True, eq=False)
class Idf:
    """An idf for any term. One that training never saw gets the highest, as it may well mark a topic."""

    n_documents: int
    frequency: Mapping[str, int]

    @classmethod
    def fit(cls, documents: Sparse, terms: Sequence[str]) -> "Idf":
        frequency = document_frequency(documents).tolist()
        return cls(documents.shape[0], dict(compress(zip(terms, frequency, strict=True), frequency)))

    def weigh(self, counts: Counts) -> Sparse:
        frequency = np.fromiter(map(self.frequency.get, counts.terms, repeat(0)), np.int64)
        return weighted(counts.matrix, smooth_idf(self.n_documents, frequency))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms that are an instance's features."""

    terms: Sequence[str]
    idf: Floats
    log_tf: bool

    @cached_property
    def columns(self) -> Mapping[str, int]:
        return columns_of(self.terms)

    @cached_property
    def telling(self) -> Floats:
        """1 for the terms that show a text to be in the model's language: not numbers, unless most are."""
        words = np.array([not term.isdigit() for term in self.terms], dtype=float)
        return words if 2 * words.sum() >= len(words) else np.ones(len(words))

    def count(self, counts: Counts) -> Sparse:
        return counts.over(self.columns)

    def vectors(self, counts: Sparse) -> Sparse:
        """Unit-length tf-idf rows."""
        return unit_rows(weighted(counts, self.idf, log_tf=self.log_tf))


def fit_vocabulary(tokens: Tokens, n_terms: int | str, *, log_tf: bool, titles: bool) -> Vocabulary:
    """Keep the `n_terms` words found on most pages, of those found on two or more."""
    body = tokens.words.whole_pages
    terms, pages = body.terms, body.matrix
    if titles:
        columns = columns_of(terms := sorted(dict.fromkeys([*terms, *tokens.titles.terms])))
        pages = body.over(columns) + tokens.titles.over(columns)
    frequency = document_frequency(pages)
    if not frequency.any():
        raise InputError("The training pages hold no words to learn from, only stop words or symbols.")
    # A handful of pages may share no word at all; then every word counts.
    kept = np.flatnonzero(frequency >= min(2, frequency.max()))
    if isinstance(n_terms, int):
        kept = np.sort(kept[np.argsort(-frequency[kept], kind="stable")[:n_terms]])
    return Vocabulary(
        [terms[at] for at in kept.tolist()], smooth_idf(pages.shape[0], frequency[kept]), log_tf
    )
