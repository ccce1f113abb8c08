"""How far each stem speaks for each tag."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mimlviz.bags.sections import Batch
from mimlviz.bags.terms import Vocabulary, document_frequency, smooth_idf
from mimlviz.bags.tokens import columns_of, looked_up
from mimlviz.core.arrays import Bools, Floats, Ints, Sparse, compact
from mimlviz.methods.tag_names import name_stems
from mimlviz.storage.model_zip import Stored

DAMPING = 0.25  # a common stem's covariances are large for that reason alone
NAME_WEIGHT = 8.0  # shared by the stems of a tag's name; about what its strongest stem learns


@dataclass(frozen=True, eq=False)
class StemWeights:
    """The weights are `sums` less the outer product of `background` and `shares`, so they stay sparse.

    Each tag's are scaled so that a passage of stems drawn at random scores 0, give or take 1.
    """

    tags: Sequence[str]
    language: str
    stems: Sequence[str]
    idf: Floats
    sums: Sparse  # stems x tags
    background: Floats
    shares: Floats
    log_odds: Floats  # of each tag among the training pages

    @classmethod
    def fit(cls, training: Batch, labels: Bools, tags: Sequence[str], language: str) -> "StemWeights":
        """A weight is the covariance, over the pages, of the stem's tf-idf with the tag."""
        counts = training.tokens.stems.whole_pages
        frequency, names = document_frequency(counts.matrix), name_stems(tags, language)
        kept = np.flatnonzero(frequency >= np.clip(frequency.max(initial=0), 1, 2))
        stems = sorted({*(counts.terms[at] for at in kept.tolist()), *names.terms})
        matrix = counts.over(columns_of(stems))
        idf = smooth_idf(len(labels), document_frequency(matrix))
        vectors = Vocabulary(stems, idf, log_tf=True).vectors(matrix)
        # A page with many tags says less about each.
        targets = sparse.diags_array(np.maximum(labels.sum(axis=1), 1) ** -0.5) @ sparse.csr_array(labels)
        mass = vectors.power(2).sum(axis=0)
        damping = np.where(mass > 0, mass, 1) ** -DAMPING
        sums = sparse.csr_array(sparse.diags_array(damping) @ (vectors.T @ targets))
        pages = labels.sum(axis=0)
        log_odds = np.log((pages + 0.5) / (len(labels) - pages + 0.5))
        raw = cls(
            tags, language, stems, idf, sums, damping * vectors.sum(axis=0), targets.mean(axis=0), log_odds
        )
        return raw._finished(mass, pages < len(labels))

    @classmethod
    def of_lifts(
        cls, stems: Sequence[str], idf: Floats, lifts: Floats, tags: Sequence[str], language: str
    ) -> "StemWeights":
        """From a method's scores for pages of one word each, when the training pages are not to be had."""
        usual, names = np.median(lifts, axis=0), name_stems(tags, language)
        added = sorted(set(names.terms) - set(stems))
        sums = sparse.csr_array(np.pad(lifts - usual, ((0, len(added)), (0, 0))))
        idf = np.pad(idf, (0, len(added)), "maximum")
        raw = cls(
            tags,
            language,
            [*stems, *added],
            idf,
            sums,
            np.zeros(len(idf)),
            np.zeros(len(tags)),
            np.clip(usual, -9, 9),
        )
        return raw._finished(np.exp(-idf) * idf**2, np.ones(len(tags), dtype=bool))

    def _finished(self, mass: Floats, learnt: Bools) -> "StemWeights":
        """Scale each tag's weights and add its name's. `mass` is each stem's part in the pages' vectors."""
        mass = mass / (mass.sum() or 1)
        squares, crossed = mass @ self.sums.power(2), (mass * self.background) @ self.sums
        variance = squares - 2 * self.shares * crossed + self.shares**2 * (mass @ self.background**2)
        scale = np.where(learnt & (variance > 1e-12 * squares + 1e-18), variance, np.inf) ** -0.5
        names = name_stems(self.tags, self.language).over(self.columns)
        named = names.T @ sparse.diags_array(NAME_WEIGHT / np.maximum(names.sum(axis=1), 1))
        sums = compact(sparse.csr_array(self.sums @ sparse.diags_array(scale) + named, dtype=np.float32))
        return replace(self, sums=sums, shares=self.shares * scale)

    @cached_property
    def columns(self) -> Mapping[str, int]:
        return columns_of(self.stems)

    def of(self, stems: Sequence[str], which: Ints, tags: Ints) -> tuple[Floats, Floats]:
        """For each of stems[which], its idf and its weights for a row of `tags`. An unknown one has none."""
        rows = looked_up(stems, self.columns)
        known, wanted = rows[rows >= 0], np.flatnonzero(np.bincount(tags.ravel()))
        idf, weights = np.full(len(rows), self.idf.max(initial=1)), np.zeros((len(rows), len(wanted)))
        idf[rows >= 0] = self.idf[known]
        weights[rows >= 0] = self.sums[known][:, wanted] - np.outer(
            self.background[known], self.shares[wanted]
        )
        return idf[which], weights[which[:, None], np.searchsorted(wanted, tags)]

    def saved(self) -> dict[str, Any]:
        parts = ("stems", "idf", "sums", "background", "shares", "log_odds")
        return {f"locating_{part}": getattr(self, part) for part in parts}

    @classmethod
    def restored(cls, stored: Stored, tags: Sequence[str], language: str) -> "StemWeights":
        stems = "locating_stems"
        return cls(
            tags,
            language,
            stored.strings(stems),
            stored.floats("locating_idf", stems),
            stored.sparse("locating_sums", stems, stored.length("tags")),
            stored.floats("locating_background", stems),
            stored.floats("locating_shares", "tags"),
            stored.floats("locating_log_odds", "tags"),
        )
