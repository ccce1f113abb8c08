"""The `mimlsvm` and `mimlsvm-paper` methods."""

from collections.abc import Hashable, Sequence

from mimlviz.arrays import Bools, Floats
from mimlviz.bags.sections import Sections
from mimlviz.learn.distances import bag_distances, distances_without_each
from mimlviz.learn.mimlsvm import MIMLSVM
from mimlviz.methods.base import Evidence, Fitted, bags_without_each, instance_evidence
from mimlviz.parts import part_key
from mimlviz.settings import Settings


class MedoidBags(Fitted):
    def __init__(self, training: Sections, labels: Bools, tags: Sequence[str], settings: Settings) -> None:
        super().__init__(training)
        self.distance = settings.distance
        self._learner = MIMLSVM(
            **{name: settings[name] for name in ("n_medoids", "distance", "gamma", "C", "random_state")},
            condition=settings.recipe.conditioned,
        )
        self._learner._fit(*self._learner._begin(training.instances, labels), training.stages)
        self.embedding = self._learner._embedding

    def scores(self, sections: Sections) -> Floats:
        return self._scores(self.to_medoids(sections))

    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        bag, medoids = page.instances[0], self.embedding.medoid_bags
        if isinstance(self.distance, str) and bag.shape[0] > 1:
            without = distances_without_each(bag, medoids, self.distance)
        else:
            without = bag_distances(bags_without_each(bag), medoids, self.distance)
        lost = self.scores(page) - self._scores(without)
        return [instance_evidence(page, lost[:, tag]) for tag in tags]

    def pulls(self, page: Sections, tag: int) -> Floats:
        likeness: Floats = self._learner._kernel(self.to_medoids(page))[0]
        return likeness * self._learner._svms.weights[:, tag]

    @property
    def distance_key(self) -> Hashable:
        return part_key(self.distance)

    def distances(self, sections: Sections) -> Floats:
        others = None if sections.batch.pages is self.training.pages else self.training.instances
        stages = sections.stages.under(self.distance_key)
        return stages.get("distances", (), lambda: bag_distances(sections.instances, others, self.distance))

    def to_medoids(self, sections: Sections) -> Floats:
        if sections.stages.cache is None:
            return bag_distances(sections.instances, self.embedding.medoid_bags, self.distance)
        return self.distances(sections)[:, self.embedding.medoids]  # so that moving k measures nothing anew

    def _scores(self, to_medoids: Floats) -> Floats:
        return self._learner._ranked(self._learner._svms.scores(self._learner._kernel(to_medoids)))
