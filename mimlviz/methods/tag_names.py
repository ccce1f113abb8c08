"""How far a page names each tag, and where."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from mimlviz.bags.sections import Batch
from mimlviz.bags.terms import smooth_idf
from mimlviz.bags.tokens import Counts, columns_of, count_words, stems_of, words_in
from mimlviz.core.arrays import Bools, Floats, Ints, Sparse, dense, sum_rows
from mimlviz.methods.base import Evidence
from mimlviz.storage.model_zip import Damaged, Stored

# Two words of a name are quoted together when no more than " and " stands between them.
_WIDEST_GAP = 5


def name_stems(tags: Sequence[str], language: str) -> Counts:
    """A row for each tag."""
    return count_words([[tag.replace("_", " ") for tag in tags]], language, stem=True)


class Names:
    """A sentence or title names a tag when it holds every stem of the name, in any order.

    A name with no stem (C++, R, a stop word) has one word instead: itself, matched literally.
    """

    def __init__(
        self, tags: Sequence[str], language: str, stems: Sequence[str], literals: Sequence[str], words: Sparse
    ) -> None:
        """`words` has a row per word, the stems and then the literals, and a column per tag."""
        self._tags, self._language = tuple(tags), language
        self._stems, self._literals, self._words = stems, literals, words
        self._word_shares = words
        self._last: tuple[Batch, tuple[Sparse, Sparse, Sparse]] | None = None  # asked for several times over

    @classmethod
    def fit(cls, tags: Sequence[str], training: Batch, language: str) -> "Names":
        counts = name_stems(tags, language)
        # A lone Chinese character is no stem either, since running text is counted in pairs.
        stems = [stem for stem in counts.terms if len(stem) > 1]
        own = counts.over(columns_of(stems)) > 0
        literal = np.flatnonzero(own.sum(axis=1) == 0).tolist()
        words = sparse.vstack([own.T, sparse.eye_array(len(tags), format="csr")[literal]], format="csr")
        names = cls(tags, language, stems, [tags[at].lower() for at in literal], words)
        word_sentences = names._counts(training)[0]
        idf = smooth_idf(len(training.pages), (word_sentences > 0).sum(axis=0)) - 0.999
        names._word_shares = words.multiply(idf[:, None]).multiply(1 / (idf @ words)).tocsr()
        return names

    def saved(self) -> dict[str, Any]:
        return {
            "name_stems": list(self._stems),
            "name_literals": list(self._literals),
            "name_shares": self._word_shares,
        }

    @classmethod
    def restored(cls, stored: Stored, tags: Sequence[str], language: str) -> "Names":
        stems, literals = stored.strings("name_stems"), stored.strings("name_literals")
        shares = stored.sparse("name_shares", "name words", len(tags))
        if (
            shares.shape[0] != len(stems) + len(literals)
            or not all(stems + literals)
            or (shares.data < 0).any()
        ):
            raise Damaged("its name_shares do not fit its names")
        names = cls(tags, language, stems, literals, (shares > 0).astype(float))
        names._word_shares = shares
        return names

    def features(self, batch: Batch, rows: Ints | slice = slice(None), tags: slice = slice(None)) -> Floats:
        """Four for each page and tag, all 0 on a page with no word of the name. The last is the title's."""
        word_sentences, sentences, title = self._counts(batch)
        density = word_sentences.multiply(1 / np.diff(batch.tokens.stems.offsets)[:, None]).tocsr()
        # A name's words count even apart, the rarer for more. The roots make one mention tell.
        apart = np.sqrt(dense(density.sqrt() @ self._word_shares[:, tags])[rows])
        sentences, title = (dense(counts[:, tags])[rows] for counts in (sentences, title))
        return np.dstack([sentences > 0, np.log1p(sentences), apart, title])

    def named(self, batch: Batch) -> Bools:
        """Which pages name any tag."""
        _, sentences, title = self._counts(batch)
        return np.asarray((sentences + title).sum(axis=1) > 0)

    def evidence(self, batch: Batch, tags: Ints, weights: Floats) -> Iterator[list[list[Evidence]]]:
        """For each page and its row of `tags`: the name in the text and in the title, each if it is there."""
        features, offsets = self.features(batch), batch.tokens.stems.offsets
        present = self._present(batch.tokens.stems, (one for page in batch.sentences for one in page))
        coverage = present @ self._word_shares
        for row, (page, sentences) in enumerate(zip(batch.pages, batch.sentences, strict=True)):
            found, by_sentence = [], dense(coverage[offsets[row] : offsets[row + 1]])
            for tag in tags[row].tolist():
                shares, pieces = features[row, tag] * weights[tag], []
                if features[row, tag, :-1].any():
                    at = int(by_sentence[:, tag].argmax())
                    start, end = (sum(map(len, sentences[:at])) + n for n in self._span(sentences[at], tag))
                    pieces.append(
                        Evidence("name", page.text[start:end], start, end, float(shares[:-1].sum()))
                    )
                if features[row, tag, -1]:
                    quoted = page.title[slice(*self._span(page.title, tag))]
                    pieces.append(Evidence("name", quoted, None, None, float(shares[-1])))
                found.append(pieces)
            yield found

    @cached_property
    def _words_by_tag(self) -> list[set[str]]:
        known = [*self._stems, *self._literals]
        return [{known[at] for at in rows} for rows in self._words.T.tolil().rows]

    def _counts(self, batch: Batch) -> tuple[Sparse, Sparse, Sparse]:
        """For each page: its sentences with each word, those that name each tag, and what its title names."""

        def count() -> tuple[Sparse, Sparse, Sparse]:
            tokens = batch.tokens
            text = self._present(tokens.stems, (one for page in batch.sentences for one in page))
            titles = self._present(tokens.titles.stemmed(self._language), [p.title for p in batch.pages])
            pages = tokens.stems.offsets[:-1], tokens.stems.offsets[1:]
            return sum_rows(text, *pages), sum_rows(self._whole(text), *pages), self._whole(titles)

        if (last := self._last) is None or last[0] is not batch:
            last = self._last = batch, batch.stages.get("names", self._tags, count)
        return last[1]

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_last": None}

    def _present(self, stems: Counts, texts: Iterable[str]) -> Sparse:
        """1 where a text holds a word. `stems` has a row for each text."""
        literals = np.zeros((stems.matrix.shape[0], len(self._literals)), dtype=bool)
        lowered = [text.lower() for text in texts] if self._literals else []
        for at, literal in enumerate(self._literals):
            pattern = _pattern(literal)
            literals[:, at] = [literal in text and bool(pattern.search(text)) for text in lowered]
        parts = [stems.over(columns_of(self._stems)) > 0, sparse.csr_array(literals)]
        return sparse.hstack(parts, format="csr", dtype=float)

    def _whole(self, present: Sparse) -> Sparse:
        found = present @ self._words
        found.data = (found.data == self._words.sum(axis=0)[found.indices]).astype(float)
        return found

    def _span(self, text: str, tag: int) -> tuple[int, int]:
        """The longest run of the name's words in a text that holds some."""
        wanted, words = self._words_by_tag[tag], words_in(text)
        forms = {w for w, stem in zip(words, stems_of(words, self._language), strict=True) if stem in wanted}
        runs: list[tuple[int, int]] = []
        for start, end in (match.span(1) for match in _pattern(*sorted(forms | wanted)).finditer(text)):
            runs.append((runs.pop()[0] if runs and start - runs[-1][1] <= _WIDEST_GAP else start, end))
        # Words are normalised, so a ligature or a full-width letter may not be found as written.
        return max(runs, key=lambda run: run[1] - run[0], default=(0, len(text)))


@lru_cache(4096)
def _pattern(*words: str) -> re.Pattern[str]:
    """Finds any of the words, though they overlap as Chinese pairs do, but not C in C++ or in ABC."""
    options = [
        "(?<![a-z0-9])" * word[0].isascii() + re.escape(word) + "(?![a-z0-9+#])" * word[-1].isascii()
        for word in sorted(words, key=len, reverse=True)
    ]
    return re.compile(f"(?=({'|'.join(options)}))", re.IGNORECASE)
