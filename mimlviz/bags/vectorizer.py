"""The scikit-learn transformer from texts to bags."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mimlviz.bags.sections import Batch, Reader
from mimlviz.core.arrays import Bag
from mimlviz.core.records import Page, as_pages
from mimlviz.core.settings import Settings


class BagVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns each text into a sparse bag with a unit tf-idf row per section that has a term.

    The defaults give the bags of the `mimlsvm` method; `n_terms=300, log_tf=False` gives the paper's.

    >>> vectorizer = BagVectorizer().fit(["Comets orbit the sun.", "The sun warms comets."])
    >>> vectorizer.get_feature_names_out().tolist()
    ['comets', 'sun']
    """

    def __init__(
        self,
        *,
        language: str = "en",
        segmenter: Any = "texttiling",
        window: int = 3,
        depth: str = "neighbours",
        cutoff: float = -1.0,
        n_terms: int | str | None = "all",
        log_tf: bool = True,
    ) -> None:
        self.language = language
        self.segmenter = segmenter
        self.window = window
        self.depth = depth
        self.cutoff = cutoff
        self.n_terms = n_terms
        self.log_tf = log_tf

    def fit(self, texts: Iterable[str | Page], y: object = None) -> Self:
        self._fit(texts)
        return self

    def fit_transform(self, texts: Iterable[str | Page], y: object = None) -> list[Bag]:
        batch = self._fit(texts)
        return list(self._reader.read(batch).instances)

    def transform(self, texts: Iterable[str | Page]) -> list[Bag]:
        check_is_fitted(self)
        return list(self._reader.read(Batch.of(as_pages(texts), self._reader.settings.language)).instances)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self._reader.vocabulary.terms, dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_reader")

    def _fit(self, texts: Iterable[str | Page]) -> Batch:
        given = self.get_params(deep=False)
        log_tf = given.pop("log_tf")
        settings = Settings(method="mimlsvm", **given).resolved()
        batch = Batch.of(as_pages(texts), settings.language)
        self._reader = Reader.fit(batch, settings, log_tf=log_tf, titles=False)
        return batch
