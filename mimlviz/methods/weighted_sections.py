"""The `section-svm` method: a linear SVM on weighted sections and the title, then the tag's name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mimlviz.bags.sections import Sections
from mimlviz.core.arrays import Bools, Floats, Ints, Sparse, compact, ranges, sample_of, unit_rows
from mimlviz.learn.calibration import fit_pooled
from mimlviz.learn.least_squares import fit_least_squares
from mimlviz.learn.linear import kernel_times, products, ridge_weights
from mimlviz.learn.svm import MAX_EXACT
from mimlviz.methods.base import Evidence, Method, section_evidence
from mimlviz.methods.baselines import always_first, on_every_page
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
_MOST_PAIRS = 5_000_000  # of pages, in a kernel matrix for scoring


class WeightedSections(Method):
    """Log-odds = the tag's baseline + kernel row · the tag's weights + the name's features · theirs."""

    summary = "a linear SVM on weighted sections and the title, with the tag's name, as probabilities"
    defaults = {"n_terms": "all", "C": 1.0}
    titles = probabilistic = additive = True

    def learn(self, training: Sections, labels: Bools) -> None:
        self._always = on_every_page(labels)
        self._names = Names.fit(self.tags, training.batch, self.settings.language)
        self._vectors = self.page_vectors(training)
        fit = self._fit_exactly if len(labels) <= MAX_EXACT else self._fit_by_steps
        weights, checked, lift = fit(labels, self.settings.C)

        # The logistic model learns from left-out scores, which are as good as a new page's and no better.
        share = (labels.sum(axis=0) + 0.5) / (len(labels) + 1)
        rarity, log_odds = -np.log(share * (1 - share)), np.log(share / (1 - share))
        plain = np.broadcast_arrays(lift, lift * rarity, log_odds, 1.0)
        features = np.dstack([*plain, self._names.features(training.batch, checked)]).transpose(1, 0, 2)
        mix = fit_pooled(features, labels[checked], PRIOR, SPREAD, TAG_SPREAD)

        mix[self._always, 4:] = 0
        self._weights = weights * np.maximum(mix[:, 0] + mix[:, 1] * rarity, _LEAST_SLOPE)
        self._baselines = mix[:, 2] * log_odds + mix[:, 3]
        self._name_weights = mix[:, 4:]

    def _fit_exactly(self, labels: Bools, C: float) -> tuple[Floats, Ints, Floats]:
        """The SVMs' weights, some pages, and their scores less the intercept when left out of the fit."""
        svms = fit_least_squares(self._kernel(self.training), labels.astype(float), C)
        others = (labels.sum(axis=0) - labels) / max(len(labels) - 1, 1)
        return svms.weights, np.arange(len(labels)), svms.left_out - others

    def _fit_by_steps(self, labels: Bools, C: float) -> tuple[Floats, Ints, Floats]:
        """The same with no kernel matrix, and so with no closed form for leaving one page out."""
        checked = sample_of(len(labels), min(len(labels) // 3, _MOST_CHECKED))
        self.shortcut = f"For speed, SVMs are solved by steps, and calibrated on {len(checked):,} pages."
        rest, weights = np.delete(np.arange(len(labels)), checked), np.zeros(labels.shape)
        weights[rest] = ridge_weights(self._vectors[rest], labels[rest].astype(float), C)
        lift = kernel_times(self._vectors[checked], self._vectors, weights)
        return ridge_weights(self._vectors, labels.astype(float), C, weights), checked, lift

    def scores(self, sections: Sections) -> Floats:
        names = (self._names.features(sections.batch) * self._name_weights).sum(axis=2)
        if len(sections.pages) * len(self._weights) > _MOST_PAIRS:
            likeness = kernel_times(self.page_vectors(sections), self._vectors, self._weights)
        else:
            likeness = self._kernel(sections) @ self._weights
        return always_first(self._baselines + likeness + names, self._always)

    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        vector, width = self.page_vectors(page), page.bags.width
        # Each term's entry in the page's vector is shared among the sections by what each put in.
        put_in = page.bags.instances.multiply(_section_weights(page)[:, None]).tocsr()
        total = put_in.sum(axis=0)
        body = put_in.multiply(vector[:, :width].toarray() / np.where(total > 0, total, 1))
        parts = sparse.block_diag([body, vector[:, width:]], format="csr")
        shares = (products(parts, self._vectors) @ self._weights[:, list(tags)]).T
        title = page.pages[0].title
        return [
            section_evidence(page, own[:-1])
            + [Evidence("title", title, None, None, float(own[-1]))] * bool(title.strip())
            + names
            for own, names in zip(
                shares, self._names.evidence(page.batch, tags, self._name_weights), strict=True
            )
        ]

    def saved(self) -> dict[str, Any]:
        return self._names.saved() | {
            "page_vectors": self._vectors,
            "weights": self._weights,
            "intercepts": self._baselines,
            "name_weights": self._name_weights,
            "always": self._always,
        }

    def restore(self, stored: Stored) -> None:
        self._names = Names.restored(stored, self.tags, self.settings.language)
        self._vectors = stored.sparse("page_vectors", "pages", 2 * stored.length("terms"))
        self._weights = stored.floats("weights", "pages", "tags")
        self._baselines, self._always = stored.floats("intercepts", "tags"), stored.bools("always", "tags")
        self._name_weights = stored.floats("name_weights", "tags", 4)

    def pulls(self, page: Sections, tag: int) -> Floats:
        """They add up to the shares of the sections and the title."""
        return np.asarray(self._kernel(page)[0] * self._weights[:, tag])

    @property
    def distance_key(self) -> str:
        return "weighted sections"

    def page_vectors(self, sections: Sections) -> Sparse:
        """The body's terms, then the title's."""

        def vectors() -> Sparse:
            body = unit_rows(sections.bags.sums(_section_weights(sections)).power(TERM_POWER))
            title = sections.vocabulary.vectors(sections.title_counts)
            parts = [body * (1 - TITLE_SHARE) ** 0.5, title * TITLE_SHARE**0.5]
            return compact(sparse.hstack(parts, format="csr"))

        return sections.stages.get(self.distance_key, (), vectors)

    def _kernel(self, sections: Sections) -> Floats:
        return sections.stages.kept(
            "kernel", (), lambda: products(self.page_vectors(sections), self._vectors)
        )


def _section_weights(sections: Sections) -> Floats:
    sizes = sections.bags.sizes
    positions = ranges(np.zeros_like(sizes), sizes)
    return np.asarray(np.sqrt(sections.counts.sum(axis=1)) / (1 + positions) ** POSITION_POWER)
