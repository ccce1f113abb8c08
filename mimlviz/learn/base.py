"""What every learner on bags shares."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, check_random_state
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mimlviz.core import metrics
from mimlviz.core.arrays import Bools, Floats
from mimlviz.core.errors import InputError, whole_number
from mimlviz.core.stack import TOO_LARGE, Stack, squarable, stacked

NOT_METADATA = {"bags": UNUSED}  # scikit-learn takes any argument not called X or y for metadata
_INSTANCES_AT_ONCE = 4096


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
    """A classifier of bags, with many labels or with one. A subclass supplies `_fit` and `_scores`."""

    __metadata_request__fit = __metadata_request__score = NOT_METADATA
    __metadata_request__predict = __metadata_request__decision_function = NOT_METADATA
    _scores_instances: ClassVar[bool] = True

    def fit(self, bags: Iterable[Any], Y: Any) -> Self:
        """Learn from a list of 2-D arrays, dense or sparse, and a 0/1 matrix with a row for each.

        Given one of two classes for each bag instead, the learner is an ordinary binary classifier.
        """
        self._fit(*self._begin(bags, Y))
        return self

    def decision_function(self, bags: Iterable[Any]) -> Floats:
        """A finite score for each bag and label, with its threshold at 0. Of two classes, the second's."""
        return self._finished(self._scores(self._checked(bags)))

    @available_if(lambda self: self._scores_instances)  # type: ignore[untyped-decorator]
    def instance_decision_function(self, bags: Iterable[Any]) -> list[Floats]:
        """For each bag, a row of scores per instance: those that it would get as a bag of its own.

        For MIMLSVM, which measures whole bags, they are what the bag's scores lose without the instance.
        """
        stack = self._checked(bags)
        return np.split(self._finished(self._instance_scores(stack)), stack.offsets[1:-1])

    def predict(self, bags: Iterable[Any]) -> Any:
        """Choose every label that scores 0 or more, or else the top one. A lone label must score above 0."""
        scores = self.decision_function(bags)
        return self.classes_[(scores > 0).astype(int)] if self._binary else self._chosen(scores).astype(int)

    def score(self, bags: Iterable[Any], Y: Any, *, sample_weight: Any = None) -> float:
        """Average precision over the bags that have a label or, with one label, accuracy."""
        scores, lone = self.decision_function(bags), len(self._never) == 1
        truth = metrics.one_label(Y, self.classes_)[:, 0] if lone else metrics.label_matrix(Y)
        if truth.size != scores.size or len(truth) != len(scores):
            raise InputError(f"Y must have the scores' shape, {scores.shape}, not {np.shape(Y)}.")
        weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight)
        if lone:
            return float(np.average(truth == (scores.ravel() > 0), weights=weights))
        labelled = truth.any(axis=1)
        each = metrics.average_precisions(metrics.ranked_hits(truth, scores)[labelled])
        return float(np.average(each, weights=weights[labelled])) if len(each) else np.nan

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags(multi_class=False, multi_label=True)
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def _begin(self, bags: Iterable[Any], Y: Any) -> tuple[Stack, Bools]:
        stack, classes = squarable(stacked(bags)), metrics.two_classes(Y)
        labels = metrics.label_matrix(Y) if classes is None else metrics.one_label(Y, classes)
        if len(labels) != len(stack):
            raise InputError(f"There are {len(stack)} bags but Y has {len(labels)} rows.")
        self._know(stack.width, np.asarray(~labels.any(axis=0)), np.asarray(labels.all(axis=0)), classes)
        return stack, labels

    def _know(self, width: int, never: Bools, always: Bools, classes: Any = None) -> None:
        # scikit-learn takes one column for two classes, and would turn its scores round if told of one.
        self.classes_ = np.arange(max(len(never), 2)) if classes is None else classes
        self.n_features_in_, self._binary = width, classes is not None
        self._never, self._always = never, always

    def _checked(self, bags: Iterable[Any]) -> Stack:
        check_is_fitted(self)
        return squarable(stacked(bags, self.n_features_in_))

    def _finished(self, scores: Floats) -> Floats:
        if not np.isfinite(scores).all():
            raise InputError(TOO_LARGE)
        ranked = rank_constant_tags(scores, never=self._never, always=self._always)
        return ranked[:, 0] if self._binary else ranked

    def _instance_scores(self, bags: Stack) -> Floats:
        starts = range(0, bags.offsets[-1], _INSTANCES_AT_ONCE)
        parts = (bags.instances[start : start + _INSTANCES_AT_ONCE] for start in starts)
        return np.vstack([self._scores(Stack(part, np.arange(part.shape[0] + 1))) for part in parts])

    def _chosen(self, scores: Floats) -> Bools:
        return metrics.t_criterion(scores)

    def _fit(self, bags: Stack, labels: Bools) -> None:
        raise NotImplementedError

    def _scores(self, bags: Stack) -> Floats:
        """Those of tags that were constant in training are overwritten."""
        raise NotImplementedError


class Booster(BagLearner):
    """Its score is a sum over rounds, and it may choose no label. A subclass supplies `_fit` and `_terms`."""

    def staged_decision_function(self, bags: Iterable[Any]) -> Iterator[Floats]:
        """The scores after each round, which are those of a fit that stops there."""
        return map(self._finished, accumulate(self._terms(self._checked(bags))))

    def _chosen(self, scores: Floats) -> Bools:
        return scores > 0

    def _scores(self, bags: Stack) -> Floats:
        return np.asarray(sum(self._terms(bags)))

    def _terms(self, bags: Stack) -> Iterator[Floats]:
        """What each round adds to the scores."""
        raise NotImplementedError
