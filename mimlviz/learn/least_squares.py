"""A least-squares SVM per tag, all from one matrix inverse."""

from dataclasses import dataclass

import numpy as np

from mimlviz.arrays import Floats
from mimlviz.learn.svm import TagSVMs
from mimlviz.work import report

# Duplicate bags make a kernel matrix singular, so some ridge must remain however large C is.
_LEAST_RIDGE = 1e-8


@dataclass(frozen=True, eq=False)
class LeastSquaresSVMs(TagSVMs):
    left_out: Floats  # each training example's scores from the SVMs fitted to all the others


def fit_least_squares(kernel: Floats, targets: Floats, C: float) -> LeastSquaresSVMs:
    """Kernel ridge regression on centred targets, with a ridge of 1 / C."""
    report("Training an SVM per tag")
    ridged = kernel.copy()
    ridged[np.diag_indices_from(ridged)] += max(1 / C, _LEAST_RIDGE)
    inverse = np.linalg.inv(ridged)
    means = targets.mean(axis=0)
    centred = targets - means
    weights = inverse @ centred
    # Leaving an example out also moves the means, which would otherwise give its own tags away.
    shift = centred / max(len(targets) - 1, 1)
    errors = (weights + inverse.sum(axis=1, keepdims=True) * shift) / inverse.diagonal()[:, None]
    return LeastSquaresSVMs(weights, means, targets - errors)
