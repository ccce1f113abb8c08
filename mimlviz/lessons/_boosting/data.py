"""MIMLBoost on the digit pictures, with its votes on the held-out ones after every round."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.metrics import ranked_hits, score
from mimlviz.core.stack import Stack, stacked
from mimlviz.data.sets.digits import read_digits, shuffled_digits
from mimlviz.learn.mimlboost import BoostRound, MIMLBoost, bag_scores

N_ROUNDS = 25
N_TRAINING, N_HELD_OUT = 400, 199
DEPTHS = {"stump": 1, "tree": 3, "memory": None}  # how many pixels a voter may ask about in turn


@dataclass(frozen=True, eq=False)
class Pictures:
    bags: Stack
    labels: Ints
    digits: Ints  # what each instance is; only for judging, never for training


@cache
def pictures() -> tuple[Pictures, Pictures]:
    """The training pictures and the held-out ones."""
    data, digits = read_digits(), shuffled_digits()[1]
    training, held_out = stacked(data.bags[:N_TRAINING]), stacked(data.bags[N_TRAINING:])
    return (
        Pictures(training, data.labels[:N_TRAINING], digits[: training.offsets[-1]]),
        Pictures(held_out, data.labels[N_TRAINING:], digits[training.offsets[-1] :]),
    )


@dataclass(frozen=True, eq=False)
class Run:
    """The rounds, and how the voters so far do on the held-out pictures after each one."""

    rounds: Sequence[BoostRound]
    votes: Floats  # by round, instance and label
    scores: Floats  # by round, picture and label
    average_precision: list[float]
    named: list[float]  # the share of single digits whose own label gets their highest vote


@cache
def run(learner: str) -> Run:
    training, held_out = pictures()
    model = MIMLBoost(n_rounds=N_ROUNDS, instance_learner=DecisionTreeClassifier(max_depth=DEPTHS[learner]))
    model.fit(training.bags, training.labels)
    votes = np.cumsum(list(model.votes(held_out.bags.instances)), axis=0)
    scores = np.array([bag_scores(so_far, held_out.bags.offsets) for so_far in votes])
    own_label = np.eye(10, dtype=bool)[held_out.digits]
    return Run(
        model.rounds_,
        votes,
        scores,
        [score(held_out.labels, so_far)["average_precision"] for so_far in scores],
        [float(ranked_hits(own_label, so_far)[:, 0].mean()) for so_far in votes],
    )


def watched(label: int) -> list[int]:
    """Three training pictures with a label and three without, to follow through the rounds."""
    has = pictures()[0].labels[:, label] > 0
    return [*np.flatnonzero(has)[:3].tolist(), *np.flatnonzero(~has)[:3].tolist()]
