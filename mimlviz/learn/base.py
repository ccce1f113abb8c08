"""What every learner on bags shares."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, check_random_state
from sklearn.utils.validation import check_is_fitted

from mimlviz.core import metrics
from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.core.errors import InputError, whole_number
from mimlviz.core.stack import Stack, stacked


def random_from(seed: Any) -> Any:
    given = isinstance(seed, np.random.RandomState | None)
    return check_random_state(seed if given else whole_number("random_state", seed, 0))


def rank_constant_tags(scores: Floats, *, never: Bools, always: Bools) -> Floats:
    """Put tags with no positive training example last and below 0, and those with no negative first."""
    learnt = scores[:, ~(never | always)]
    scores = scores.copy()
    scores[:, never] = learnt.min(axis=1, initial=0, keepdims=True) - 1
    scores[:, always] = learnt.max(axis=1, initial=0, keepdims=True) + 1
    return scores


class BagLearner(BaseEstimator):  # type: ignore[misc]
    """A multi-label estimator on a list of bags. A subclass supplies `_fit` and `_scores`."""

    def fit(self, bags: Iterable[Any], Y: Any) -> Self:
        """Learn from a list of 2-D arrays, dense or sparse, and a 0/1 matrix with a row for each."""
        self._fit(*self._begin(bags, Y))
        return self

    def decision_function(self, bags: Iterable[Any]) -> Floats:
        """A finite score for each bag and tag, with its threshold at 0."""
        return self._ranked(self._scores(self._checked(bags)))

    def predict(self, bags: Iterable[Any]) -> Ints:
        """Choose every tag that scores 0 or more, or else the top one."""
        return metrics.t_criterion(self.decision_function(bags)).astype(int)

    def score(self, bags: Iterable[Any], Y: Any) -> float:
        """Average precision."""
        return float(metrics.score(Y, self.decision_function(bags))["average_precision"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags(multi_label=True)
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def _begin(self, bags: Iterable[Any], Y: Any) -> tuple[Stack, Bools]:
        stack, labels = stacked(bags), metrics.label_matrix(Y)
        if len(labels) != len(stack):
            raise InputError(f"There are {len(stack)} bags but Y has {len(labels)} rows.")
        self._know(stack.width, np.asarray(~labels.any(axis=0)), np.asarray(labels.all(axis=0)))
        return stack, labels

    def _know(self, width: int, never: Bools, always: Bools) -> None:
        self.classes_, self.n_features_in_ = np.arange(len(never)), width
        self._never, self._always = never, always

    def _checked(self, bags: Iterable[Any]) -> Stack:
        check_is_fitted(self)
        return stacked(bags, self.n_features_in_)

    def _ranked(self, scores: Floats) -> Floats:
        return rank_constant_tags(scores, never=self._never, always=self._always)

    def _fit(self, bags: Stack, labels: Bools) -> None:
        raise NotImplementedError

    def _scores(self, bags: Stack) -> Floats:
        """Finite scores. Those of tags that were constant in training are overwritten."""
        raise NotImplementedError


class Booster(BagLearner):
    """A learner whose score is a sum over rounds. A subclass supplies `_fit` and `_terms`."""

    def staged_decision_function(self, bags: Iterable[Any]) -> Iterator[Floats]:
        """The scores after each round, which are those of a fit that stops there."""
        return map(self._ranked, accumulate(self._terms(self._checked(bags))))

    def predict(self, bags: Iterable[Any]) -> Ints:
        """Choose every label that scores above 0, which may be none."""
        return (self.decision_function(bags) > 0).astype(int)

    def _scores(self, bags: Stack) -> Floats:
        return np.asarray(sum(self._terms(bags)))

    def _terms(self, bags: Stack) -> Iterator[Floats]:
        """What each round adds to the scores."""
        raise NotImplementedError
