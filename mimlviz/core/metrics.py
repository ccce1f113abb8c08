"""How good a ranking of tags is: Zhou and Zhang's five measures and Shen et al.'s four."""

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


def t_criterion(scores: Floats) -> Bools:
    """Choose every tag that scores 0 or more, or else the top one."""
    chosen = scores >= 0
    chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
    return chosen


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

    >>> result = score([[1, 0, 1]], [[0.9, 0.5, -0.2]])
    >>> result["coverage"], result["precision"][:2]
    (2.0, [1.0, 0.5])
    """
    truth = label_matrix(Y)
    try:
        values = dense(scores).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError("scores must be a matrix of numbers.") from error
    if values.shape != truth.shape or np.isnan(values).any():
        raise InputError(f"scores must have Y's shape, {truth.shape}, and no NaN; got shape {values.shape}.")
    if predicted is None:
        chosen = values >= 0
        chosen[np.arange(len(values)), ranking(truth, values)[:, 0]] = True
    elif (chosen := label_matrix(predicted, "predicted")).shape != truth.shape:
        raise InputError(f"predicted must have Y's shape, {truth.shape}, not {chosen.shape}.")

    labelled = truth.any(axis=1)
    hits = ranked_hits(truth[labelled], values[labelled])
    n_tags = truth.shape[1]
    n_true = hits.sum(axis=1)
    found = hits.cumsum(axis=1)[:, :10]
    misordered = ((~hits).cumsum(axis=1) * hits).sum(axis=1)

    def mean(per_page: Any) -> Any:
        return (per_page.mean(axis=0) if len(hits) else np.full(per_page.shape[1:], np.nan)).tolist()

    return {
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
