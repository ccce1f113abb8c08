"""Log-odds from a few features of each example and tag, by logistic regression pooled over the tags."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from mimlviz.core.arrays import Bools, Floats
from mimlviz.core.progress import report, tracked

MOST_PAIRS = 1_500_000  # of an example and a tag; with more, the easy ones are sampled
_PAIRS_AT_ONCE = 250_000
_MOST_STEPS = 50
_MOST_HALVINGS = 30
_STEP = "Turning scores into probabilities"


def tag_runs(n_examples: int, n_tags: int) -> list[slice]:
    """The tags, so few at a time that several numbers for each example and tag take little memory."""
    step = max(_PAIRS_AT_ONCE // max(n_examples, 1), 1)
    return [slice(start, start + step) for start in range(0, n_tags, step)]


def fit_pooled(
    features_of: Callable[[slice], Floats], labels: Bools, prior: Floats, spread: Floats, tag_spread: Floats
) -> Floats:
    """A row of weights per tag. `features_of` a run of tags has the shape (tags, examples, weights).

    Weights shared by all tags are fitted first, under a Gaussian `prior` with the given `spread`. Each
    tag's own are then fitted with those as their prior, so a rare tag stays near them.
    """
    # Left out, a tag's only page has nothing to be recognised by, so such a tag can teach nothing here.
    teaching = np.minimum(labels.sum(axis=0), len(labels) - labels.sum(axis=0)) >= 2
    most = max(MOST_PAIRS // max(teaching.sum(), 1), 100)
    parts = [
        _hardest(features_of(run)[teaching[run]], labels.T[run][teaching[run]], prior, most)
        for run in tracked(_STEP, tag_runs(*labels.shape))
    ]
    features, truth, counts = map(np.concatenate, zip(*parts, strict=True))
    del parts
    pooled = features.reshape(1, -1, len(prior)), truth.reshape(1, -1), counts.reshape(1, -1)
    [shared] = fit_logistic(*pooled, prior, spread)
    weights = np.tile(shared, (len(teaching), 1))
    weights[teaching] = fit_logistic(features, truth, counts, shared, tag_spread)
    return weights


def _hardest(features: Floats, truth: Bools, prior: Floats, most: int) -> tuple[Floats, Bools, Floats]:
    """At most so many examples a tag, and how many each stands for (Duffield et al.'s priority sampling)."""
    if truth.shape[1] <= most:
        return features, truth, np.ones(truth.shape)
    surprise = np.sqrt(np.abs(truth - expit(features @ prior))) + 1e-3
    priority = surprise / (1 - np.random.RandomState(0).random_sample(truth.shape))
    tags, order = np.arange(len(truth))[:, None], np.argpartition(-priority, most, axis=1)
    kept, threshold = order[:, :most], priority[tags, order[:, most : most + 1]]
    return features[tags, kept], truth[tags, kept], np.maximum(threshold / surprise[tags, kept], 1)


def fit_logistic(features: Floats, truth: Bools, counts: Floats, prior: Floats, spread: Floats) -> Floats:
    """The most probable weights for each of several problems at once, by Newton's method.

    `counts` weighs the examples. The unknowns count spreads from the prior, so a spread of 0 fixes one.
    """
    offsets, scaled = (features @ prior)[..., None], features * spread
    across, target, counts = scaled.transpose(0, 2, 1), truth[..., None], counts[..., None]

    def evaluate(moves: Floats) -> tuple[Floats, Floats]:
        log_odds = offsets + scaled @ moves
        small = np.exp(-np.abs(log_odds))
        losses = counts * (np.log1p(small) + np.maximum(log_odds, 0) - target * log_odds)
        chances = np.where(log_odds > 0, 1, small) / (1 + small)
        return chances, losses.sum(axis=(1, 2)) + (moves**2).sum(axis=(1, 2)) / 2

    moves: Floats = np.zeros((len(features), len(prior), 1))
    chances, loss = evaluate(moves)
    for _ in range(_MOST_STEPS):
        report(_STEP)
        gradient = across @ (counts * (chances - target)) + moves
        curvature = across @ (scaled * (counts * chances * (1 - chances))) + np.eye(len(prior))
        step = np.linalg.solve(curvature, gradient)
        if (gradient * step).sum() < 1e-8:
            break
        for _ in range(_MOST_HALVINGS):
            chances, tried = evaluate(moves - step)
            if not (worse := tried > loss * (1 + 1e-12)).any():
                break
            step[worse] /= 2
        moves, loss = moves - step, tried
    return np.asarray(prior + moves[..., 0] * spread)
