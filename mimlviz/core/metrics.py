"""Zhou and Zhang's five measures of ranked tags, Shen et al.'s four, and accuracy and AUC for one tag."""

from typing import Any

import numpy as np

from mimlviz.core.arrays import Bools, Floats, Ints, dense
from mimlviz.core.errors import InputError


def label_matrix(labels: Any, name: str = "Y") -> Bools:
    try:
        matrix = dense(labels)
    except ValueError:
        matrix = np.empty(0)
    if matrix.ndim != 2 or not matrix.size or not np.isin(matrix, (0, 1)).all():
        raise InputError(f"{name} must be a matrix of 0 and 1, with a row per example and a column per tag.")
    return matrix.astype(bool)


def two_classes(y: Any) -> Any:
    """The sorted classes of labels that have one dimension, of which the second is positive; or else None."""
    try:
        if (values := dense(y)).ndim != 1:
            return None
        classes = np.unique(values)
    except (TypeError, ValueError):  # ragged, or of several types
        return None
    if len(classes) != 2 or (classes != classes).any():
        raise InputError(
            f"Labels of one dimension must hold two classes, with none missing, not {classes.tolist()[:5]}. "
            "For more, give a matrix of 0 and 1 with a column per label."
        )
    return classes


def one_label(y: Any, classes: Any) -> Bools:
    """A column that marks the examples of the second of two classes."""
    values = dense(y)
    if values.shape[1:] not in ((), (1,)) or not set(values.ravel().tolist()) <= set(classes.tolist()):
        raise InputError(f"The labels must be one of {classes.tolist()} for each example.")
    return np.asarray(values == classes[1]).reshape(-1, 1)


def t_criterion(scores: Floats) -> Bools:
    """Choose every tag that scores 0 or more, or else the top one. A lone tag must score above 0."""
    if scores.shape[1] == 1:
        return scores > 0
    chosen = scores >= 0
    chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
    return chosen


def auc(truth: Bools, scores: Floats) -> float:
    """How often a true example outscores a false one, with a tie as half. NaN without both kinds.

    >>> auc(np.array([True, False, False]), np.array([2.0, 1.0, 2.0]))
    0.75
    """
    true, false = scores[truth], np.sort(scores[~truth])
    if not (len(true) and len(false)):
        return np.nan
    beaten = np.searchsorted(false, true, "left") + np.searchsorted(false, true, "right")
    return float(beaten.mean() / (2 * len(false)))


def can_fail(truth: Bools, measure: str, k: int = 1) -> bool:
    """Whether one of `score`'s measures, at place k, can tell a good model of these labels from a bad one.

    Every model ranks a tag that all the pages have first, and one that none has last.

    >>> truth = np.array([[True, True, False], [True, False, True]])
    >>> can_fail(truth, "precision", 1), can_fail(truth, "precision", 2), can_fail(truth, "recall", 3)
    (False, True, False)
    """
    always = truth.all(axis=0)
    varied = truth[:, truth.any(axis=0) & ~always]
    if measure in ("hamming_loss", "accuracy", "auc"):
        return bool(varied.size)
    n_sure, n_false = always.sum(), int((~varied[varied.any(axis=1)]).sum(axis=1).max(initial=0))
    if measure in ("one_error", "top_k_accuracy"):
        return not n_sure and k <= n_false
    if measure in ("precision", "recall", "exact_k_accuracy"):
        return bool(n_false and n_sure < k < n_sure + varied.shape[1] + (measure == "exact_k_accuracy"))
    return n_false > 0


def ranking(truth: Bools, scores: Floats) -> Ints:
    """Each page's tags, best first. Among equal scores the false tags come first, so ties never flatter."""
    return np.lexsort((truth, -scores), axis=1)


def ranked_hits(truth: Bools, scores: Floats) -> Bools:
    return np.take_along_axis(truth, ranking(truth, scores), axis=1)


def average_precisions(hits: Bools) -> Floats:
    """For each page, the precision at each true tag's place, averaged."""
    precision = hits.cumsum(axis=1) / np.arange(1, hits.shape[1] + 1)
    return np.asarray((precision * hits).sum(axis=1) / hits.sum(axis=1))


def score(Y: Any, scores: Any, predicted: Any = None) -> dict[str, Any]:
    """Measure scores against the true 0/1 matrix `Y`.

    `predicted` is the chosen tags, for the Hamming loss; the T-criterion chooses by default. Pages with
    no true tag count only towards the Hamming loss and `n_unlabelled`; if there are no others, the
    ranking measures are NaN. The four lists run over k = 1 to 10, or to the number of tags.

    One tag cannot be ranked: those measures are NaN, and `accuracy` and `auc` are added. `Y` may then be
    one of two classes for each page, with a score each for the second class.

    >>> result = score([[1, 0, 1]], [[0.9, 0.5, -0.2]])
    >>> result["coverage"], result["precision"][:2]
    (2.0, [1.0, 0.5])
    """
    if (classes := two_classes(Y)) is not None:
        Y, predicted = (None if given is None else one_label(given, classes) for given in (Y, predicted))
    truth = label_matrix(Y)
    try:
        values = dense(scores).astype(float)
        values = values if classes is None else values.reshape(-1, 1)
    except (TypeError, ValueError) as error:
        raise InputError("scores must be a matrix of numbers.") from error
    if values.shape != truth.shape or np.isnan(values).any():
        raise InputError(f"scores must have Y's shape, {truth.shape}, and no NaN; got shape {values.shape}.")
    n_tags = truth.shape[1]
    if predicted is None and n_tags == 1:
        chosen = t_criterion(values)
    elif predicted is None:
        chosen = values >= 0
        chosen[np.arange(len(values)), ranking(truth, values)[:, 0]] = True
    elif (chosen := label_matrix(predicted, "predicted")).shape != truth.shape:
        raise InputError(f"predicted must have Y's shape, {truth.shape}, not {chosen.shape}.")

    labelled = truth.any(axis=1)
    hits = ranked_hits(truth, values)[labelled & (n_tags > 1)]
    n_true = hits.sum(axis=1)
    found = hits.cumsum(axis=1)[:, :10]
    misordered = ((~hits).cumsum(axis=1) * hits).sum(axis=1)

    def mean(per_page: Any) -> Any:
        return (per_page.mean(axis=0) if len(hits) else np.full(per_page.shape[1:], np.nan)).tolist()

    binary = {"accuracy": float((chosen == truth).mean()), "auc": auc(truth[:, 0], values[:, 0])}
    return (binary if n_tags == 1 else {}) | {
        "hamming_loss": float((chosen != truth).mean()),
        "one_error": mean(~hits[:, 0]),
        "coverage": mean(n_tags - 1 - hits[:, ::-1].argmax(axis=1)),
        "ranking_loss": mean(misordered / np.maximum(n_true * (n_tags - n_true), 1)),
        "average_precision": mean(average_precisions(hits)),
        "n_unlabelled": int((~labelled).sum()),
        "precision": mean(found / np.arange(1, found.shape[1] + 1)),
        "recall": mean(found / mean(n_true)),
        "top_k_accuracy": mean(found > 0),
        "exact_k_accuracy": mean(hits[:, :10]),
    }
