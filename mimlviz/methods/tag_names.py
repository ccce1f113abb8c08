"""How far a page names each tag, and where."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mimlviz.bags.sections import Batch
from mimlviz.bags.terms import smooth_idf
from mimlviz.bags.tokens import Counts, columns_of, count_words, stems_of, words_in
from mimlviz.core.arrays import Floats, Ints, Sparse, dense, sum_rows
from mimlviz.methods.base import Evidence
from mimlviz.storage.model_zip import Damaged, Stored

# Two words of a name are quoted together when no more than " and " stands between them.
_WIDEST_GAP = 5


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
        self._known: tuple[Batch, tuple[Sparse, Sparse, Sparse]] | None = None  # the training pages' counts

    @classmethod
    def fit(cls, tags: Sequence[str], training: Batch, language: str) -> "Names":
        counts = count_words([[tag.replace("_", " ") for tag in tags]], language).stemmed(language)
        # A lone Chinese character is no stem either, since running text is counted in pairs.
        stems = [stem for stem in counts.terms if len(stem) > 1]
        own = counts.over(columns_of(stems)) > 0
        literal = np.flatnonzero(own.sum(axis=1) == 0).tolist()
        words = sparse.vstack([own.T, sparse.eye_array(len(tags), format="csr")[literal]], format="csr")
        names = cls(tags, language, stems, [tags[at].lower() for at in literal], words)
        names._known = training, names._counts(training)
        word_sentences = names._known[1][0]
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

    def features(self, batch: Batch, rows: Ints | slice = slice(None)) -> Floats:
        """Four for each page and tag, all 0 on a page with no word of the name. The last is the title's."""
        word_sentences, sentences, title = (dense(counts[rows]) for counts in self._counts(batch))
        density = word_sentences / np.diff(batch.tokens.stems.offsets)[rows, None]
        # A name's words count even apart, the rarer for more. The roots make one mention tell.
        apart = np.sqrt(np.sqrt(density) @ self._word_shares)
        return np.dstack([sentences > 0, np.log1p(sentences), apart, title])

    def evidence(self, page: Batch, tags: Sequence[int], weights: Floats) -> list[list[Evidence]]:
        """The name in the text and in the title, each if it is there. `weights` has a row for every tag."""
        features, found = self.features(page)[0], []
        [sentences], title = page.sentences, page.pages[0].title
        coverage = self._present(page.tokens.stems, sentences) @ self._word_shares
        for tag in tags:
            shares, pieces = features[tag] * weights[tag], []
            if features[tag, :-1].any():
                at = int(dense(coverage[:, [tag]]).argmax())
                before = sum(len(sentence) for sentence in sentences[:at])
                start, end = (before + offset for offset in self._span(sentences[at], tag))
                quoted = page.pages[0].text[start:end]
                pieces.append(Evidence("name", quoted, start, end, float(shares[:-1].sum())))
            if features[tag, -1]:
                quoted = title[slice(*self._span(title, tag))]
                pieces.append(Evidence("name", quoted, None, None, float(shares[-1])))
            found.append(pieces)
        return found

    def _counts(self, batch: Batch) -> tuple[Sparse, Sparse, Sparse]:
        """For each page: its sentences with each word, those that name each tag, and what its title names."""

        def count() -> tuple[Sparse, Sparse, Sparse]:
            tokens = batch.tokens
            text = self._present(tokens.stems, (one for page in batch.sentences for one in page))
            titles = self._present(tokens.titles.stemmed(self._language), [p.title for p in batch.pages])
            pages = tokens.stems.offsets[:-1], tokens.stems.offsets[1:]
            return sum_rows(text, *pages), sum_rows(self._whole(text), *pages), self._whole(titles)

        if self._known and self._known[0] is batch:
            return self._known[1]
        return batch.stages.get("names", self._tags, count)

    def _present(self, stems: Counts, texts: Iterable[str]) -> Sparse:
        """1 where a text holds a word. `stems` has a row for each text."""
        literals = np.zeros((stems.matrix.shape[0], len(self._literals)), dtype=bool)
        lowered = [text.lower() for text in texts] if self._literals else []
        for at, literal in enumerate(self._literals):
            pattern = _pattern([literal])
            literals[:, at] = [literal in text and bool(pattern.search(text)) for text in lowered]
        parts = [stems.over(columns_of(self._stems)) > 0, sparse.csr_array(literals)]
        return sparse.hstack(parts, format="csr", dtype=float)

    def _whole(self, present: Sparse) -> Sparse:
        found = present @ self._words
        found.data = (found.data == self._words.sum(axis=0)[found.indices]).astype(float)
        return found

    def _span(self, text: str, tag: int) -> tuple[int, int]:
        """The longest run of the name's words in a text that holds some."""
        known = [*self._stems, *self._literals]
        wanted = {known[at] for at in np.flatnonzero(dense(self._words[:, [tag]]))}
        words = words_in(text)
        forms = {w for w, stem in zip(words, stems_of(words, self._language), strict=True) if stem in wanted}
        runs: list[tuple[int, int]] = []
        for start, end in (match.span(1) for match in _pattern(sorted(forms | wanted)).finditer(text)):
            runs.append((runs.pop()[0] if runs and start - runs[-1][1] <= _WIDEST_GAP else start, end))
        # Words are normalised, so a ligature or a full-width letter may not be found as written.
        return max(runs, key=lambda run: run[1] - run[0], default=(0, len(text)))


def _pattern(words: Sequence[str]) -> re.Pattern[str]:
    """Finds any of the words, though they overlap as Chinese pairs do, but not C in C++ or in ABC."""
    options = [
        "(?<![a-z0-9])" * word[0].isascii() + re.escape(word) + "(?![a-z0-9+#])" * word[-1].isascii()
        for word in sorted(words, key=len, reverse=True)
    ]
    return re.compile(f"(?=({'|'.join(options)}))", re.IGNORECASE)
