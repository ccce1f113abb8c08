"""Features on one scale, as a step of a pipeline."""

from collections.abc import Iterable
from typing import Any, Self

from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from mimlviz.core.arrays import Bag, dense
from mimlviz.core.stack import Stack, squarable, stacked
from mimlviz.learn.base import NOT_METADATA


class BagScaler(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Gives each feature mean 0 and variance 1 over all the training instances: `mean_` and `scale_`.

    Fitted on sparse bags it only scales, since centring would fill them. A constant feature is not scaled.

    >>> [bag.tolist() for bag in BagScaler().fit_transform([[[1.0], [1.0]], [[5.0], [5.0]]])]
    [[[-1.0], [-1.0]], [[1.0], [1.0]]]
    """

    __metadata_request__fit = __metadata_request__transform = NOT_METADATA

    def fit(self, bags: Iterable[Any], y: Any = None) -> Self:
        instances = squarable(stacked(bags)).instances
        self._scaler = scaler = StandardScaler(with_mean=not sparse.issparse(instances)).fit(instances)
        self.n_features_in_, self.mean_, self.scale_ = scaler.n_features_in_, scaler.mean_, scaler.scale_
        return self

    def transform(self, bags: Iterable[Any]) -> list[Bag]:
        check_is_fitted(self)
        stack = stacked(bags, self.n_features_in_)
        instances = dense(stack.instances) if self._scaler.with_mean else stack.instances
        return list(Stack(self._scaler.transform(instances), stack.offsets))
