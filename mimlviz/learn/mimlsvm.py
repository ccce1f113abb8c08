"""MIMLSVM (Zhou and Zhang, table 2; Shen et al., algorithm 1)."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from mimlviz.core.arrays import Bag, Bools, Floats, Ints, sample_of
from mimlviz.core.cache import Stages
from mimlviz.core.errors import one_of, positive_number, share_or_count, whole_number
from mimlviz.core.plugins import part_key
from mimlviz.core.progress import tracked
from mimlviz.core.settings import DISTANCES
from mimlviz.core.stack import Stack
from mimlviz.learn.base import NOT_METADATA, BagLearner, random_from
from mimlviz.learn.distances import bag_distances, distances_without_each
from mimlviz.learn.embedding import Embedding, embed
from mimlviz.learn.hausdorff import Distance
from mimlviz.learn.least_squares import fit_on_centres
from mimlviz.learn.svm import MAX_EXACT, TagSVMs, fit_svms

# Past MAX_EXACT bags or this many instances, medoids come from a pool: a sample of about half as many.
MAX_EXACT_INSTANCES = 50_000
POOL = (600, 1000)  # its least and most bags
_MEDOID_SHARE = 0.9  # of the pool, at most
N_CENTRES = 2500  # the rank of the SVMs, past MAX_EXACT bags
_RARITY_POWER = 0.7
_ROWS_AT_ONCE = 2048


class MIMLSVM(TransformerMixin, BagLearner):  # type: ignore[misc]
    """Describes each bag by its distances to some medoid bags, and trains a Gaussian SVM per tag on them.

    `n_medoids` is a share of the training bags as a float and a count as an int; `max_medoids` caps it.
    `distance` is "max", "average", "min" or a function of two dense bags. `condition` centres and scales
    the distances first, which text needs. The defaults are the papers'.

    Past 5,000 bags or 50,000 instances, the medoids come from a sample, and a share gives at most 900
    unless `max_medoids` allows more. Past 5,000 bags the SVMs are least-squares ones of low rank.

    >>> bags = [[[0.0], [1.0]], [[0.5]], [[9.0]], [[8.0], [9.5]]]
    >>> MIMLSVM(n_medoids=2).fit(bags, [[1, 0], [1, 0], [0, 1], [0, 1]]).predict([[[8.5]]]).tolist()
    [[0, 1]]
    """

    __metadata_request__transform = NOT_METADATA

    def __init__(
        self,
        *,
        n_medoids: float | int = 0.2,
        distance: Distance = "max",
        gamma: float = 0.2,
        C: float = 1.0,
        condition: bool = False,
        max_medoids: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_medoids = n_medoids
        self.distance = distance
        self.gamma = gamma
        self.C = C
        self.condition = condition
        self.max_medoids = max_medoids
        self.random_state = random_state

    @property
    def medoids_(self) -> list[Bag]:
        """The medoid bags, in the order of `transform`'s columns."""
        return list(self.embedding_.medoid_bags)

    @property
    def medoid_indices_(self) -> Ints:
        """Where the medoids stand among the training bags."""
        return self.embedding_.medoids

    def transform(self, bags: Iterable[Any]) -> Floats:
        """Each bag's distance to each medoid, before any conditioning."""
        return bag_distances(self._checked(bags), self.embedding_.medoid_bags, self._distance)

    def fit_cached(self, bags: Iterable[Any], Y: Any, stages: Stages) -> Self:
        """Fit, taking the distances, medoids and SVMs from `stages` where it holds them for these bags."""
        self._fit(*self._begin(bags, Y), stages)
        return self

    def restore(self, embedding: Embedding, svms: TagSVMs, always: Bools) -> Self:
        """Take the stored parts of a fit with these settings. `always` marks the tags that every bag had."""
        self.embedding_, self.svms_, self._gamma, self._distance = embedding, svms, self.gamma, self.distance
        self._know(embedding.medoid_bags.width, np.zeros_like(always), always)
        return self

    def decision_from_distances(self, to_medoids: Floats) -> Floats:
        """Each tag's score for bags at these distances from the medoids."""
        return self._finished(self._from_distances(to_medoids))

    def _fit(self, bags: Stack, labels: Bools, stages: Stages = Stages()) -> None:  # noqa: B008
        self._gamma, C = positive_number("gamma", self.gamma), positive_number("C", self.C)
        self._distance = (
            self.distance if callable(self.distance) else one_of("distance", self.distance, DISTANCES)
        )
        random_from(self.random_state)
        k, size = self._count_medoids(bags)
        pool = self.pool_ = _favouring_rare_tags(labels, size)
        centres = _favouring_rare_tags(labels, len(bags) if len(bags) <= MAX_EXACT else N_CENTRES)
        others = bags.take(pool) if len(pool) < len(bags) else None
        stages = stages.under(part_key(self.distance), len(pool))
        to_pool = stages.kept("distances", (), lambda: bag_distances(bags, others, self.distance))
        chosen = (k, self.random_state, self.condition)
        self.embedding_ = stages.get(
            "embedding",
            chosen,
            lambda: embed(
                bags, to_pool, k, self.random_state, condition=self.condition, pool=pool, centres=centres
            ),
        )
        self.svms_ = stages.kept("svms", (chosen, self._gamma, C), lambda: self._fit_svms(labels, C))

    def _count_medoids(self, bags: Stack) -> tuple[int, int]:
        """How many medoids to choose, and from how many bags."""
        n, n_instances = len(bags), int(bags.offsets[-1])
        size = n
        if n > MAX_EXACT or n_instances > MAX_EXACT_INSTANCES:
            size = int(np.clip(n * MAX_EXACT_INSTANCES // (2 * n_instances), *POOL))
        k = share_or_count("n_medoids", self.n_medoids)
        cap = n if isinstance(k, int) or size >= n else int(_MEDOID_SHARE * size)
        if self.max_medoids is not None:
            cap = whole_number("max_medoids", self.max_medoids, 1)
        if not isinstance(k, int):
            # Conditioning centres each row, which would leave nothing of a single distance.
            k = max(round(k * n), 3 if self.condition else 1)
        k = min(k, cap, n)
        return k, max(size, math.ceil(k / _MEDOID_SHARE))

    def _fit_svms(self, labels: Bools, C: float) -> TagSVMs:
        embedding, vectors = self.embedding_, self.embedding_.vectors
        if len(embedding.centres) == len(vectors):
            return fit_svms(embedding.kernel(vectors, self._gamma), labels, C)
        # C weighs half the squared error in a least-squares SVM, and the whole loss in the other.
        return fit_on_centres(
            lambda rows: embedding.kernel(vectors[rows], self._gamma),
            embedding.centres,
            2.0 * labels - 1,
            2 * C,
        )

    def _scores(self, bags: Stack) -> Floats:
        return self._from_distances(self.transform(bags))

    def _from_distances(self, to_medoids: Floats) -> Floats:
        parts = tracked(
            "Scoring pages", np.array_split(to_medoids, math.ceil(len(to_medoids) / _ROWS_AT_ONCE))
        )
        return np.vstack([self.svms_.scores(self.embedding_.likeness(part, self._gamma)) for part in parts])

    def _instance_scores(self, bags: Stack) -> Floats:
        lost = np.repeat(self._scores(bags), bags.sizes, axis=0)  # a lone instance has its bag's whole score
        for at in np.flatnonzero(bags.sizes > 1).tolist():
            without = distances_without_each(bags[at], self.embedding_.medoid_bags, self._distance)
            lost[bags.offsets[at] : bags.offsets[at + 1]] -= self._from_distances(without)
        return lost


def _favouring_rare_tags(labels: Bools, most: int) -> Ints:
    """A sample of the bags. An even one would hold few or none with a rare tag."""
    rarity = (labels / np.maximum(labels.sum(axis=0), 1)).max(axis=1, initial=1 / len(labels))
    return sample_of(len(labels), most, rarity**_RARITY_POWER)
