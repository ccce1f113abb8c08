"""The methods for text: each joins a learner to pages that have been read into sections."""

from collections.abc import Sequence
from typing import Any

from mimlviz.bags.sections import Sections
from mimlviz.core.arrays import Bools
from mimlviz.core.settings import Settings
from mimlviz.methods.base import Fitted
from mimlviz.methods.baselines import BayesPerSet, BayesPerTag, Neighbours, Popular
from mimlviz.methods.boosted_sections import BoostedSections
from mimlviz.methods.medoid_bags import MedoidBags
from mimlviz.methods.own import OwnEstimator
from mimlviz.methods.page_svm import PageSVM
from mimlviz.methods.weighted_sections import WeightedSections
from mimlviz.storage.model_zip import Stored

_BY_NAME: dict[str, Any] = {
    "section-svm": WeightedSections,
    "mimlsvm": MedoidBags,
    "mimlsvm-paper": MedoidBags,
    "mimlboost": BoostedSections,
    "page-svm": PageSVM,
    "binary-relevance": BayesPerTag,
    "label-powerset": BayesPerSet,
    "ml-knn": Neighbours,
    "popular": Popular,
}


def fit_method(training: Sections, labels: Bools, tags: Sequence[str], settings: Settings) -> Fitted:
    """Fit the method that resolved settings name. Every tag is on at least one training page."""
    method = _BY_NAME[settings.method] if isinstance(settings.method, str) else OwnEstimator
    fitted: Fitted = method(training, labels, tags, settings)
    return fitted


def open_method(stored: Stored, tags: Sequence[str], settings: Settings) -> Fitted:
    fitted: Fitted = object.__new__(_BY_NAME[settings.method])  # its constructor would fit it
    fitted.restore(stored, tags, settings)
    return fitted
