"""The `section-svm` method: a linear SVM on weighted sections and the title, then the tag's name."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mimlviz.bags.sections import TextSections
from mimlviz.bags.terms import own_columns
from mimlviz.core.arrays import Bools, Floats, Ints, Sparse, compact, ranges, sample_of, unit_rows
from mimlviz.core.stack import Stack
from mimlviz.learn.calibration import fit_pooled, tag_runs
from mimlviz.learn.least_squares import fit_least_squares
from mimlviz.learn.linear import kernel_times, products, ridge_weights
from mimlviz.learn.svm import MAX_EXACT
from mimlviz.methods.base import Evidence, Method, section_evidence
from mimlviz.methods.baselines import always_first, on_every_page
from mimlviz.methods.left_out import LeftOut
from mimlviz.methods.tag_names import Names
from mimlviz.storage.model_zip import Stored

TITLE_SHARE = 0.2  # of the kernel
POSITION_POWER = 0.5  # pages say early what they are about
TERM_POWER = 0.5  # so that a few much repeated terms do not speak for the page

# The logistic model. The prior is about what real sites give, and decides only when pages are few.
PRIOR, SPREAD, TAG_SPREAD = np.array(
    [
        [2.0, 3.0, 2.0],  # the SVM's score, less its intercept
        [4.0, 3.0, 0.0],  # the same times the tag's rarity, since a rare tag's scores stay small
        [1.0, 0.5, 0.0],  # the tag's log-odds among the training pages
        [-0.5, 1.0, 0.7],  # a constant
        [0.3, 1.0, 0.7],  # a sentence names the tag
        [0.1, 1.0, 0.7],  # ln(1 + the sentences that do)
        [1.5, 2.0, 1.4],  # the name's words, even apart
        [1.0, 1.0, 0.7],  # the title names the tag
    ]
).T
# On a handful of pages, chance can make the SVM look worse than useless. Its ranking is never reversed.
_LEAST_SLOPE = 1.0
_MOST_CHECKED = 5000
_TAGS_AT_ONCE = 320  # solved by steps together, at a cost that grows by their cube
_MOST_PAIRS = 5_000_000  # of pages, in a kernel matrix for scoring


class WeightedSections(Method[TextSections]):
    """Log-odds = the tag's baseline + kernel row · the tag's weights + the name's features · theirs."""

    summary = "a linear SVM on weighted sections and the title, with the tag's name, as probabilities"
    defaults = {"n_terms": "all", "C": 1.0}
    titles = probabilistic = calibrated = additive = True

    def learn(self, training: TextSections, labels: Bools) -> None:
        self.prepare(training, always=on_every_page(labels))
        share = (labels.sum(axis=0) + 0.5) / (len(labels) + 1)
        self.learn_from(np.arange(len(labels)), labels, share, np.array([PRIOR, SPREAD, TAG_SPREAD]))

    def prepare(self, training: TextSections, *, always: Bools) -> None:
        self.names = Names.fit(self.tags, training.batch, self.settings.language)
        self.vectors, self.always = self.page_vectors(training), always

    def learn_from(
        self, rows: Ints, labels: Bools, share: Floats, priors: Floats, more: Sequence[Floats] = ()
    ) -> Floats:
        """Fit to some of the training pages, whose `labels` are given. `share` is how common each tag is.

        `more` are further features, pages x tags, after the usual ones in `priors`. Their weights come back.
        """
        self.weights: Floats = np.zeros((self.vectors.shape[0], len(self.tags)))
        fit = self._fit_exactly if len(rows) <= MAX_EXACT else self._fit_by_steps
        checked, lift = fit(rows, labels) if len(rows) else (rows, self.weights[rows])
        rows, labels = rows[checked], labels[checked]
        rarity, log_odds = -np.log(share * (1 - share)), np.log(share / (1 - share))

        # The logistic model learns from left-out scores, which are as good as a new page's and no better.
        def features(tags: slice) -> Floats:
            plain = np.broadcast_arrays(lift[:, tags], lift[:, tags] * rarity[tags], log_odds[tags], 1.0)
            names = self.names.features(self.training.batch, rows, tags)
            return np.dstack([*plain, names, *(one[rows, tags] for one in more)]).transpose(1, 0, 2)

        mix = fit_pooled(features, labels, *priors)
        mix[self.always, 4:] = 0
        mix[:, 0], mix[:, 1] = np.maximum(mix[:, 0] + mix[:, 1] * rarity, _LEAST_SLOPE), 0
        for tags in tag_runs(*labels.shape):  # each run's lift gives way to its log-odds
            lift[:, tags] = (features(tags) @ mix[tags, :, None])[..., 0].T
        self.left_out = LeftOut.of(always_first(lift, self.always) if self.always.any() else lift, labels)
        self.weights *= mix[:, 0]
        self._baselines: Floats = mix[:, 2] * log_odds + mix[:, 3]
        self._name_weights = mix[:, 4:8]
        return mix[:, 8:]

    def _fit_exactly(self, rows: Ints, labels: Bools) -> tuple[Ints, Floats]:
        """Set the SVMs' weights. Gives some of the rows, and their left-out scores less the intercept."""
        whole, shared = len(rows) == len(self.weights), self.training.stages.cache is not None
        kernel = self._kernel(self.training) if whole else products(self.vectors[rows], self.vectors[rows])
        svms = fit_least_squares(kernel, labels, self.settings.C, overwrite=not shared)
        del kernel
        self.weights[rows], lift = svms.weights, svms.left_out
        for tags in tag_runs(*labels.shape):
            lift[:, tags] -= (labels[:, tags].sum(axis=0) - labels[:, tags]) / max(len(rows) - 1, 1)
        return np.arange(len(rows)), lift

    def _fit_by_steps(self, rows: Ints, labels: Bools) -> tuple[Ints, Floats]:
        """The same with no kernel matrix, and so with no closed form for leaving one page out."""
        checked, C = sample_of(len(rows), min(len(rows) // 3, _MOST_CHECKED)), self.settings.C
        self.shortcut = f"For speed, SVMs are solved by steps, and calibrated on {len(checked):,} pages."
        rest = np.delete(np.arange(len(rows)), checked)
        lift = np.empty((len(checked), len(self.tags)))
        for tags in (slice(at, at + _TAGS_AT_ONCE) for at in range(0, len(self.tags), _TAGS_AT_ONCE)):
            weights = self.weights[:, tags]
            weights[rows[rest]] = ridge_weights(self.vectors[rows[rest]], labels[rest, tags], C)
            lift[:, tags] = kernel_times(self.vectors[rows[checked]], self.vectors, weights)
            weights[rows] = ridge_weights(self.vectors[rows], labels[:, tags], C, weights[rows])
        return checked, lift

    def scores(self, sections: TextSections) -> Floats:
        if len(sections.pages) * len(self.weights) > _MOST_PAIRS:
            scores = kernel_times(self.page_vectors(sections), self.vectors, self.weights)
        else:
            scores = self._kernel(sections) @ self.weights
        for tags in tag_runs(*scores.shape):
            names = self.names.features(sections.batch, slice(None), tags) * self._name_weights[tags]
            scores[:, tags] += self._baselines[tags] + names.sum(axis=2)
        return always_first(scores, self.always)

    def known(self, sections: TextSections) -> Bools:
        return super().known(sections) | self.names.named(sections.batch)

    def evidence(self, page: TextSections, tags: Sequence[int]) -> list[list[Evidence]]:
        return next(self.evidence_each(page, np.array([tags], dtype=int)))

    def evidence_each(self, sections: TextSections, tags: Ints) -> Iterator[list[list[Evidence]]]:
        bags, (wanted, places) = sections.bags, np.unique(tags, return_inverse=True)
        vectors, terms, pages = own_columns(self.page_vectors(sections), np.arange(len(bags) + 1))
        used, rows = np.unique(terms, return_inverse=True)
        by_term = self._by_term[used] @ self.weights[:, wanted]
        by_term = by_term[rows[:, None], places.reshape(tags.shape)[pages]] * vectors.sum(axis=0)[:, None]
        # Each term's part of the score is shared among the sections by what each put in.
        put_in = bags.instances.multiply(_section_weights(sections)[:, None]).tocsr()
        put_in = own_columns(put_in, bags.offsets)[0]
        in_body = terms < bags.width
        shares = Stack(put_in @ (by_term[in_body] / put_in.sum(axis=0)[:, None]), bags.offsets)
        titles = (vectors[:, ~in_body] > 0) @ by_term[~in_body]
        for row, names in enumerate(self.names.evidence(sections.batch, tags, self._name_weights)):
            title = sections.pages[row].title
            yield [
                section_evidence(sections, own, row)
                + [Evidence("title", title, None, None, in_title)] * bool(title.strip())
                + named
                for own, in_title, named in zip(shares[row].T, titles[row].tolist(), names, strict=True)
            ]

    @cached_property
    def _by_term(self) -> Sparse:
        return self.vectors.T.tocsr()

    def saved(self) -> dict[str, Any]:
        return self.names.saved() | {
            "page_vectors": self.vectors,
            "weights": self.weights,
            "intercepts": self._baselines,
            "name_weights": self._name_weights,
            "always": self.always,
        }

    def restore(self, stored: Stored) -> None:
        self.names = Names.restored(stored, self.tags, self.settings.language)
        self.vectors = stored.sparse("page_vectors", "pages", 2 * stored.length("terms"))
        self.weights = stored.floats("weights", "pages", "tags")
        self._baselines, self.always = stored.floats("intercepts", "tags"), stored.bools("always", "tags")
        self._name_weights = stored.floats("name_weights", "tags", 4)

    def pulls(self, page: TextSections, tag: int) -> Floats:
        """They add up to the shares of the sections and the title."""
        return np.asarray(self._kernel(page)[0] * self.weights[:, tag])

    @property
    def distance_key(self) -> str:
        return "weighted sections"

    def page_vectors(self, sections: TextSections) -> Sparse:
        """The body's terms, then the title's."""

        def vectors() -> Sparse:
            body = unit_rows(sections.bags.sums(_section_weights(sections)).power(TERM_POWER))
            title = sections.vocabulary.vectors(sections.title_counts)
            parts = [body * (1 - TITLE_SHARE) ** 0.5, title * TITLE_SHARE**0.5]
            return compact(sparse.hstack(parts, format="csr"))

        return sections.stages.get(self.distance_key, (), vectors)

    def _kernel(self, sections: TextSections) -> Floats:
        return sections.stages.kept("kernel", (), lambda: products(self.page_vectors(sections), self.vectors))


def _section_weights(sections: TextSections) -> Floats:
    sizes = sections.bags.sizes
    positions = ranges(np.zeros_like(sizes), sizes)
    return np.asarray(np.sqrt(sections.counts.sum(axis=1)) / (1 + positions) ** POSITION_POWER)
