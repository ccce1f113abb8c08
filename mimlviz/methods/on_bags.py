"""The methods for bags of numbers: each is one of the public learners, on scaled features."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from mimlviz.bags.sections import Sections
from mimlviz.core.arrays import Bag, Bools, Floats, Ints
from mimlviz.core.settings import Settings
from mimlviz.core.stack import Stack
from mimlviz.learn.adaboost_mh import AdaBoostMH
from mimlviz.learn.base import BagLearner
from mimlviz.learn.binary_relevance import BinaryRelevance
from mimlviz.learn.joined import joined
from mimlviz.learn.label_powerset import LabelPowerset
from mimlviz.learn.mimlboost import MIMLBoost
from mimlviz.learn.mimlsvm import MIMLSVM
from mimlviz.learn.mlknn import MLkNN
from mimlviz.learn.mlsvm import MLSVM
from mimlviz.learn.section_svm import SectionSVM
from mimlviz.methods.base import Evidence, Fitted, bags_without_each, instance_evidence
from mimlviz.methods.baselines import Popular
from mimlviz.methods.medoid_bags import MedoidBags
from mimlviz.methods.own import OwnEstimator

# Leaving each instance out in turn takes memory by the square of their number.
MOST_LEFT_OUT = 200

_LEARNERS: dict[str, Callable[[Settings], BagLearner]] = {
    "section-svm": lambda s: SectionSVM(kernel="rbf", gamma=s.gamma, C=s.C),
    "mimlsvm": lambda s: MIMLSVM(**{name: s[name] for name in (*s.recipe.defaults, "random_state")}),
    "mimlboost": lambda s: MIMLBoost(),
    "mlsvm": lambda s: MLSVM(gamma=s.gamma, C=s.C),
    "adaboost-mh": lambda s: AdaBoostMH(),
    "binary-relevance": lambda s: BinaryRelevance(),
    "label-powerset": lambda s: LabelPowerset(),
    "ml-knn": lambda s: MLkNN(),
}


def learner_for(settings: Settings) -> BagLearner | None:
    """The unfitted learner that resolved settings stand for. `popular` has none."""
    if not isinstance(settings.method, str):
        return settings.method  # type: ignore[no-any-return]
    return _LEARNERS[settings.method](settings) if settings.method in _LEARNERS else None


def _can_leave_out(page: Sections) -> bool:
    return 1 < len(page.in_bag) <= MOST_LEFT_OUT


class _OnBags(Fitted):
    def page_vectors(self, sections: Sections) -> Bag:
        return sections.stages.get("page vectors", (), sections.bags.means)


class _Popular(_OnBags, Popular):
    pass


class _Medoids(MedoidBags):
    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        return super().evidence(page, tags) if len(page.in_bag) > 1 else [[] for _ in tags]


class _Own(_OnBags, OwnEstimator):
    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        try:
            return super().evidence(page, tags) if _can_leave_out(page) else [[] for _ in tags]
        except ValueError:  # it has scored the whole bag, so it takes bags of one size only
            return [[] for _ in tags]


class _Learnt(_OnBags):
    """A learner whose working, if it has any, `_shares` gives."""

    def __init__(self, training: Sections, labels: Bools, tags: Sequence[str], settings: Settings) -> None:
        super().__init__(training)
        self._learner = _LEARNERS[settings.method](settings).fit(training.bags, labels)

    def scores(self, sections: Sections) -> Floats:
        return self._learner.decision_function(sections.bags)

    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        shares = self._shares(page)
        return [[] if shares is None else instance_evidence(page, shares[:, tag]) for tag in tags]

    def _shares(self, page: Sections) -> Floats | None:
        """A row per instance and a column per tag."""
        return None


class _Pooled(_Learnt):
    probabilistic = True

    def _shares(self, page: Sections) -> Floats | None:
        if not _can_leave_out(page):
            return None
        return self.scores(page) - self._learner.decision_function(bags_without_each(page.bags[0]))


class _Joined(_Learnt):
    """No instance can be left out of a vector that has a place for each."""

    @property
    def distance_key(self) -> Hashable:
        return "joined"

    def page_vectors(self, sections: Sections) -> Bag:
        return joined(sections.bags, int(sections.bags.sizes[0]))


class _Boosted(_Learnt):
    additive = True
    _learner: MIMLBoost

    def _shares(self, page: Sections) -> Floats:
        return np.asarray(sum(self._learner._votes(page.bags.instances)) / len(page.in_bag))


class _Kernel(_Learnt):
    additive = True
    _learner: SectionSVM

    def _shares(self, page: Sections) -> Floats:
        bag, kernel = page.bags.instances, self._learner._kernel
        alone = kernel(Stack(bag, np.arange(bag.shape[0] + 1)))
        # A bag's kernel row is the sum of its instances' rows, divided by the bag's length.
        over_length = kernel(page.bags).sum() / max(alone.sum(), 1e-300)
        return np.asarray(over_length * alone @ self._learner._svms.weights)

    def pulls(self, page: Sections, tag: int) -> Floats:
        return np.asarray(self._learner._kernel(page.bags)[0] * self._learner._svms.weights[:, tag])

    @property
    def distance_key(self) -> Hashable:
        return "kernel", self._learner.gamma

    def distances(self, sections: Sections, among: Ints) -> Floats:
        def from_kernel() -> Floats:
            return np.sqrt(np.maximum(2 - 2 * self._learner._kernel(sections.bags), 0))

        return sections.stages.get("distances", self.distance_key, from_kernel)[:, among]


_BY_NAME: dict[str, Callable[[Sections, Bools, Sequence[str], Settings], Fitted]] = {
    "section-svm": _Kernel,
    "mimlsvm": _Medoids,
    "mimlboost": _Boosted,
    "mlsvm": _Joined,
    "adaboost-mh": _Joined,
    "binary-relevance": _Pooled,
    "label-powerset": _Pooled,
    "ml-knn": _Pooled,
    "popular": _Popular,
}


def fit_on_bags(training: Sections, labels: Bools, tags: Sequence[str], settings: Settings) -> Fitted:
    method = _BY_NAME[settings.method] if isinstance(settings.method, str) else _Own
    return method(training, labels, tags, settings)
