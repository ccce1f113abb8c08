"""An SVM per tag, all on one kernel matrix."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from mimlviz.core.arrays import Bools, Floats
from mimlviz.core.progress import in_threads
from mimlviz.storage.packing import packable

MAX_EXACT = 5000  # examples; with more, no matrix of all their pairs is made


@packable
@dataclass(frozen=True, eq=False)
class TagSVMs:
    """A tag's score is kernel row · its column of `weights` + its intercept."""

    weights: Floats  # a row per training example; 0 unless it is a support vector
    intercepts: Floats

    def scores(self, kernel: Floats) -> Floats:
        return kernel @ self.weights + self.intercepts


def fit_svms(kernel: Floats, labels: Bools, C: float) -> TagSVMs:
    """Tags that every example has, or none, are left at 0."""
    svms = TagSVMs(np.zeros(labels.shape), np.zeros(labels.shape[1]))

    def fit(tag: int) -> None:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            # The seed is unused, but without one SVC draws from NumPy's global generator.
            svm = SVC(kernel="precomputed", C=C, random_state=0).fit(kernel, labels[:, tag])
        svms.weights[svm.support_, tag] = svm.dual_coef_[0]
        svms.intercepts[tag] = svm.intercept_[0]

    in_threads(
        "Training an SVM per tag", fit, np.flatnonzero(labels.any(axis=0) & ~labels.all(axis=0)).tolist()
    )
    return svms
