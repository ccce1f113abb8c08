"""The `section-svm` method."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from mimlviz.arrays import Bools, Floats, Sparse, compact, ranges, squared_lengths
from mimlviz.bags.sections import Sections
from mimlviz.learn.least_squares import fit_least_squares
from mimlviz.learn.section_svm import products
from mimlviz.methods.base import Evidence, Fitted, section_evidence
from mimlviz.methods.baselines import always_first
from mimlviz.methods.names import Names
from mimlviz.settings import Settings

TITLE_SHARE = 0.25


class WeightedSections(Fitted):
    probabilistic = additive = True

    def __init__(self, training: Sections, labels: Bools, tags: Sequence[str], settings: Settings) -> None:
        super().__init__(training)
        self._tags, self._always, self._names = tags, labels.all(axis=0), Names(tags, settings.language)
        vectors = self.page_vectors(training)
        kernel = training.stages.get("kernel", (), lambda: products(vectors, vectors))
        svms = fit_least_squares(kernel, labels.astype(float), settings.C)
        named = self._names.count(training.batch)[0] > 0
        self._trust = np.log(((named & labels).sum(axis=0) + 0.5) / (named.sum(axis=0) + 2))
        f = np.broadcast_to(np.log((labels.sum(axis=0) + 0.5) / len(labels)), labels.shape)
        features = np.dstack([svms.left_out, svms.left_out * f, f, self._name_features(training)])
        features = np.vstack([features.reshape(labels.size, -1), np.zeros((2, features.shape[2]))])
        mix = LogisticRegression(C=10, solver="newton-cholesky").fit(features, np.append(labels, [0, 1]))
        slopes = (mix.coef_[0, 0] + mix.coef_[0, 1] * f[0]) * ~self._always
        self._weights, self._name_weights = svms.weights * slopes, mix.coef_[0, 3:]
        self._baselines = svms.intercepts * slopes + mix.coef_[0, 2] * f[0] + mix.intercept_[0]

    def scores(self, sections: Sections) -> Floats:
        scores = self._likeness(sections) @ self._weights + self._baselines
        return always_first(scores + self._name_features(sections) @ self._name_weights, self._always)

    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        body, title = _instances(page)
        parts = sparse.block_diag([body, title], format="csr")
        shares = products(parts, self.page_vectors(self.training)) @ self._weights
        names = self._name_features(page)[0] @ self._name_weights
        return [
            section_evidence(page, shares[:-1, tag])
            + [Evidence("title", page.pages[0].title, None, None, float(shares[-1, tag]))] * bool(title.nnz)
            + [Evidence("name", self._tags[tag], None, None, float(names[tag]))] * bool(names[tag])
            for tag in tags
        ]

    def pulls(self, page: Sections, tag: int) -> Floats:
        return np.asarray(self._likeness(page)[0] * self._weights[:, tag])

    @property
    def distance_key(self) -> str:
        return "weighted sections"

    def page_vectors(self, sections: Sections) -> Sparse:
        def vectors() -> Sparse:
            body, title = _instances(sections)
            pages = type(sections.bags)(body, sections.bags.offsets).sums()
            return compact(sparse.hstack([pages, title], format="csr"))

        return sections.stages.get(self.distance_key, (), vectors)

    def _likeness(self, sections: Sections) -> Floats:
        return products(self.page_vectors(sections), self.page_vectors(self.training))

    def _name_features(self, sections: Sections) -> Floats:
        in_text, in_title = self._names.count(sections.batch)
        return np.dstack([np.log1p(in_text), in_text > 0, in_title, (in_text > 0) * self._trust])


def _instances(sections: Sections) -> tuple[Sparse, Sparse]:
    bags = sections.bags
    weights = np.sqrt(sections.counts.sum(axis=1) / (1 + ranges(0 * bags.sizes, bags.sizes)))
    lengths = np.sqrt(squared_lengths(bags.sums(weights)))
    weights *= np.repeat((1 - TITLE_SHARE) ** 0.5 / np.where(lengths > 0, lengths, 1), bags.sizes)
    title = sections.vocabulary.vectors(sections.title_counts) * TITLE_SHARE**0.5
    return sparse.diags_array(weights) @ bags.instances, title
