"""Log-odds from a few features of each example and tag, by logistic regression pooled over the tags."""

import numpy as np
from scipy.special import expit

from mimlviz.core.arrays import Bools, Floats
from mimlviz.core.progress import report

_MOST_STEPS = 50
_MOST_HALVINGS = 30


def fit_pooled(features: Floats, labels: Bools, prior: Floats, spread: Floats, tag_spread: Floats) -> Floats:
    """A row of weights per tag, for features of shape (tags, examples, weights).

    Weights shared by all tags are fitted first, under a Gaussian `prior` with the given `spread`. Each
    tag's own are then fitted with those as their prior, so a rare tag stays near them.
    """
    truth = labels.T
    # Left out, a tag's only page has nothing to be recognised by, so such a tag can teach nothing here.
    teaching = np.minimum(truth.sum(axis=1), (~truth).sum(axis=1)) >= 2
    features, truth = features[teaching], truth[teaching]
    [shared] = fit_logistic(features.reshape(1, -1, len(prior)), truth.reshape(1, -1), prior, spread)
    weights = np.tile(shared, (len(teaching), 1))
    weights[teaching] = fit_logistic(features, truth, shared, tag_spread)
    return weights


def fit_logistic(features: Floats, truth: Bools, prior: Floats, spread: Floats) -> Floats:
    """The most probable weights for each of several problems at once, by Newton's method.

    The unknowns count spreads from the prior, so a spread of 0 fixes its weight.
    """
    offsets, scaled = (features @ prior)[..., None], features * spread
    across, target = scaled.transpose(0, 2, 1), truth[..., None]

    def evaluate(moves: Floats) -> tuple[Floats, Floats]:
        log_odds = offsets + scaled @ moves
        losses = np.logaddexp(0, log_odds) - target * log_odds
        return expit(log_odds), losses.sum(axis=(1, 2)) + (moves**2).sum(axis=(1, 2)) / 2

    moves: Floats = np.zeros((len(features), len(prior), 1))
    chances, loss = evaluate(moves)
    for _ in range(_MOST_STEPS):
        report("Turning scores into probabilities")
        gradient = across @ (chances - target) + moves
        step = np.linalg.solve(across @ (scaled * (chances * (1 - chances))) + np.eye(len(prior)), gradient)
        if (gradient * step).sum() < 1e-8:
            break
        for _ in range(_MOST_HALVINGS):
            chances, tried = evaluate(moves - step)
            if not (worse := tried > loss * (1 + 1e-12)).any():
                break
            step[worse] /= 2
        moves, loss = moves - step, tried
    return np.asarray(prior + moves[..., 0] * spread)
