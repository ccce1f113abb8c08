"""The `section-svm` method: a linear SVM on weighted sections and the title, then the tag's name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mimlviz.arrays import Bools, Floats, Sparse, compact, ranges, unit_rows
from mimlviz.bags.sections import Sections
from mimlviz.learn.calibration import fit_pooled
from mimlviz.learn.least_squares import fit_least_squares
from mimlviz.learn.section_svm import products
from mimlviz.methods.base import Evidence, Fitted, section_evidence
from mimlviz.methods.baselines import always_first, on_every_page
from mimlviz.methods.names import Names
from mimlviz.settings import Settings
from mimlviz.stored import Stored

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


class WeightedSections(Fitted):
    """Log-odds = the tag's baseline + kernel row · the tag's weights + the name's features · theirs."""

    probabilistic = additive = True

    def __init__(self, training: Sections, labels: Bools, tags: Sequence[str], settings: Settings) -> None:
        super().__init__(training)
        self._always, self._names = on_every_page(labels), Names.fit(tags, training.batch, settings.language)
        self._vectors = self.page_vectors(training)
        svms = fit_least_squares(self._kernel(training), labels.astype(float), settings.C)

        # The logistic model learns from left-out scores, which are as good as a new page's and no better.
        n_pages, tagged = len(labels), labels.sum(axis=0)
        lift = svms.left_out - (tagged - labels) / max(n_pages - 1, 1)
        share = (tagged + 0.5) / (n_pages + 1)
        rarity, log_odds = -np.log(share * (1 - share)), np.log(share / (1 - share))
        plain = np.broadcast_arrays(lift, lift * rarity, log_odds, 1.0)
        features = np.dstack([*plain, self._names.features(training.batch)]).transpose(1, 0, 2)
        mix = fit_pooled(features, labels, PRIOR, SPREAD, TAG_SPREAD)

        mix[self._always, 4:] = 0
        self._weights = svms.weights * np.maximum(mix[:, 0] + mix[:, 1] * rarity, _LEAST_SLOPE)
        self._baselines = mix[:, 2] * log_odds + mix[:, 3]
        self._name_weights = mix[:, 4:]

    def scores(self, sections: Sections) -> Floats:
        names = (self._names.features(sections.batch) * self._name_weights).sum(axis=2)
        return always_first(self._baselines + self._kernel(sections) @ self._weights + names, self._always)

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

    def restore(self, stored: Stored, tags: Sequence[str], settings: Settings) -> None:
        self._names = Names.restored(stored, tags, settings.language)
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
        return sections.stages.get("kernel", (), lambda: products(self.page_vectors(sections), self._vectors))


def _section_weights(sections: Sections) -> Floats:
    sizes = sections.bags.sizes
    positions = ranges(np.zeros_like(sizes), sizes)
    return np.asarray(np.sqrt(sections.counts.sum(axis=1)) / (1 + positions) ** POSITION_POWER)
