"""A least-squares SVM per tag, all from one factoring of a kernel matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.core.progress import report, tracked
from mimlviz.learn.svm import TagSVMs

# Duplicate bags make a kernel matrix singular, so some ridge must remain however large C is.
_LEAST_RIDGE = 1e-6
_SMALL = 128
_ROWS_AT_ONCE = 4096
_TAGS_AT_ONCE = 256
_STEP = "Training an SVM per tag"


@dataclass(frozen=True, eq=False)
class LeastSquaresSVMs(TagSVMs):
    left_out: Floats  # each training example's scores from the SVMs fitted to all the others


def ridge_of(C: float) -> float:
    return max(1 / C, _LEAST_RIDGE)


def fit_least_squares(
    kernel: Floats, targets: Floats | Bools, C: float, *, overwrite: bool = False
) -> LeastSquaresSVMs:
    """Kernel ridge regression on centred targets, with a ridge of 1 / C."""
    root = kernel.astype(float, copy=not overwrite)
    root[np.diag_indices_from(root)] += ridge_of(C)
    _to_inverse_root(root)
    means, weights, left_out = targets.mean(axis=0), np.empty(targets.shape), np.empty(targets.shape)
    row_sums, diagonal = root.T @ root.sum(axis=1, keepdims=True), np.einsum("ij,ij->j", root, root)[:, None]
    for start in tracked(_STEP, range(0, len(means), _TAGS_AT_ONCE)):
        tags = slice(start, start + _TAGS_AT_ONCE)
        centred = targets[:, tags] - means[tags]
        weights[:, tags] = root.T @ (root @ centred)
        # Leaving an example out also moves the means, which would otherwise give its own tags away.
        shift = centred / max(len(targets) - 1, 1)
        left_out[:, tags] = targets[:, tags] - (weights[:, tags] + row_sums * shift) / diagonal
    return LeastSquaresSVMs(weights, means, left_out)


def _to_inverse_root(matrix: Floats) -> None:
    """Overwrite a matrix with the inverse of its Cholesky factor.

    Working by halves is twice as fast as NumPy's inverse and, unlike LAPACK, can be cancelled on the way.
    """
    if len(matrix) <= _SMALL:
        report(_STEP)
        matrix[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return
    half = len(matrix) // 2
    first, below, second = matrix[:half, :half], matrix[half:, :half], matrix[half:, half:]
    _to_inverse_root(first)
    factor = below @ first.T
    report(_STEP)
    second -= factor @ factor.T
    _to_inverse_root(second)
    below[:], matrix[:half, half:] = -second @ (factor @ first), 0


def fit_on_centres(likeness: Callable[[Ints], Floats], centres: Ints, targets: Floats, C: float) -> TagSVMs:
    """The same SVMs with a weight on only some examples, which is Nyström's low-rank kernel.

    `likeness(rows)` gives the kernel between those examples and the centres, so no more is ever held.
    """
    n, means = len(targets), targets.mean(axis=0)
    system = likeness(centres) * ridge_of(C) + _LEAST_RIDGE * np.eye(len(centres))
    right, typical = np.zeros((len(centres), targets.shape[1])), np.zeros(len(centres))
    for start in tracked(_STEP, range(0, n, _ROWS_AT_ONCE)):
        rows = np.arange(start, min(start + _ROWS_AT_ONCE, n))
        kernel = likeness(rows)
        system += kernel.T @ kernel
        right += kernel.T @ (targets[rows] - means)
        typical += kernel.sum(axis=0) / n
    weights = np.linalg.solve(system - n * np.outer(typical, typical), right)
    return TagSVMs(weights, means - typical @ weights)
