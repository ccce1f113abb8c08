"""Words, counted once per sentence, so that no later step reads the text again."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, count, pairwise

import numpy as np
import Stemmer
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from mimlviz.bags.sentences import split_sentences
from mimlviz.core.arrays import Ints, Sparse, compact, offsets_of, ranges, sum_rows
from mimlviz.core.progress import tracked
from mimlviz.core.records import Page
from mimlviz.storage.packing import packable

# \w leaves out combining marks, which would shred words in Hebrew, Arabic and the Indic scripts.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[\w{_MARKS}]{{2,}}")
_ASCII_WORD = re.compile(r"[a-z0-9_]{2,}")
# Thai, Lao, Myanmar, Khmer, kana and the Chinese characters.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff]+)"
)


def words_in(text: str) -> list[str]:
    """Lower-cased runs of two or more word characters; pairs of characters in scripts without spaces.

    >>> words_in("A Comet: 彗星变亮")
    ['comet', '彗星', '星变', '变亮']
    """
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    words: list[str] = []
    for at, run in enumerate(_UNSPACED.split(unicodedata.normalize("NFKC", text).lower())):
        words += [run[i : i + 2] for i in range(max(len(run) - 1, 1))] if at % 2 else _WORD.findall(run)
    return words


def stems_of(words: Sequence[str], language: str) -> list[str]:
    """Snowball stems, or the words themselves in a language that Snowball lacks."""
    try:
        stemmer = Stemmer.Stemmer(language, 0)
    except KeyError:
        return list(words)
    return list(stemmer.stemWords(list(words)))


@packable
@dataclass(frozen=True, eq=False)
class Counts:
    """How often each term occurs in each row. Page i owns rows offsets[i] to offsets[i + 1]."""

    matrix: Sparse
    terms: Sequence[str]  # sorted, so no result depends on which other pages were counted alongside
    offsets: Ints

    def take(self, pages: Ints) -> "Counts":
        starts, stops = self.offsets[pages], self.offsets[pages + 1]
        return Counts(self.matrix[ranges(starts, stops)], self.terms, offsets_of(stops - starts))

    def by_page(self) -> Sparse:
        return sum_rows(self.matrix, self.offsets[:-1], self.offsets[1:])

    def renamed(self, names: Sequence[str], terms: Sequence[str]) -> "Counts":
        """Count over `terms`, calling each present term by its entry in `names`. Others are dropped."""
        column = {term: at for at, term in enumerate(terms)}
        target = np.array([column.get(name, -1) for name in names], dtype=np.int64)
        kept = target >= 0
        merge = sparse.csr_array(
            (np.ones(kept.sum()), target[kept], offsets_of(kept)), shape=(len(names), len(terms))
        )
        matrix = self.matrix @ compact(merge)
        matrix.sort_indices()
        return Counts(matrix, terms, self.offsets)

    def stemmed(self, language: str) -> "Counts":
        stems = stems_of(self.terms, language)
        return self.renamed(stems, sorted(set(stems)))


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """As `words_in` would give them. Where it gives pairs of characters, a pair of two stop words is one."""
    if language == "en":
        return frozenset(ENGLISH_STOP_WORDS)
    from stop_words import safe_get_stop_words

    listed = safe_get_stop_words("nb" if language == "no" else language)
    single = [word for word in listed if len(word) == 1 and _UNSPACED.match(word)]
    return frozenset(words_in(" ".join([*listed, *(a + b for a in single for b in single)])))


def count_words(
    pages: Iterable[Sequence[str]], language: str, stop_words: frozenset[str] | None = None
) -> Counts:
    """Count the words, less stop words, in each piece of text of each page."""
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    found, lengths, sizes = [np.empty(0, np.int32)], [], []
    for pieces in pages:
        words = [words_in(piece) for piece in pieces]
        found.append(np.fromiter(map(ids.__getitem__, chain.from_iterable(words)), np.int32))
        lengths += [len(piece) for piece in words]
        sizes.append(len(pieces))
    columns = np.concatenate(found)
    raw = sparse.csr_array((np.ones(len(columns)), columns, offsets_of(lengths)), (len(lengths), len(ids)))
    terms = sorted(ids.keys() - (stop_words_of(language) if stop_words is None else stop_words))
    return Counts(compact(raw), (), offsets_of(sizes)).renamed(list(ids), terms)


@packable
@dataclass(frozen=True, eq=False)
class Tokens:
    """The lengths of some pages' sentences, with a row of counts for each sentence and for each title."""

    lengths: Sequence[Sequence[int]]
    words: Counts
    stems: Counts
    titles: Counts

    def take(self, pages: Ints) -> "Tokens":
        counts = (part.take(pages) for part in (self.words, self.stems, self.titles))
        return Tokens([self.lengths[at] for at in pages], *counts)

    def sentences(self, pages: Sequence[Page]) -> Iterator[list[str]]:
        """Each page's sentences, given the pages that were counted."""
        for page, lengths in zip(pages, self.lengths, strict=True):
            yield [page.text[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))]


def tokenise(
    texts: Sequence[str], titles: Sequence[str], language: str, stop_words: frozenset[str] | None = None
) -> Tokens:
    """A saved model brings the stop words that it was fitted with. By default they are the language's."""
    lengths = []

    def sentences() -> Iterator[list[str]]:
        for text in tracked("Counting words", texts):
            page = split_sentences(text, language)
            lengths.append([len(sentence) for sentence in page])
            yield page

    words = count_words(sentences(), language, stop_words)
    in_titles = count_words(([title] for title in titles), language, stop_words)
    return Tokens(lengths, words, words.stemmed(language), in_titles)
