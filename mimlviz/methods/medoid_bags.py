"""The `mimlsvm` and `mimlsvm-paper` methods."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from mimlviz.bags.sections import Sections
from mimlviz.core.arrays import Bools, Floats, Ints, offsets_of
from mimlviz.core.plugins import part_key
from mimlviz.core.settings import Settings
from mimlviz.core.stack import Stack
from mimlviz.learn.distances import bag_distances, distances_without_each
from mimlviz.learn.embedding import Conditioner, Embedding
from mimlviz.learn.mimlsvm import MIMLSVM
from mimlviz.learn.svm import TagSVMs
from mimlviz.methods.base import Evidence, Method, bags_without_each, instance_evidence
from mimlviz.methods.baselines import on_every_page
from mimlviz.storage.model_zip import Damaged, Stored


class MedoidBags(Method[Sections]):
    summary = "MIMLSVM with every term, the average distance and conditioned inputs"
    defaults = {"n_terms": "all", "n_medoids": 0.2, "distance": "average", "gamma": 0.5, "C": 2.0}
    seeded = True
    conditioned = True  # whether the distances are centred and scaled

    def __init__(self, settings: Settings, tags: Sequence[str]) -> None:
        super().__init__(settings, tags)
        self.distance = settings.distance
        self.learner = MIMLSVM(
            **{name: settings[name] for name in ("n_medoids", "distance", "gamma", "C", "random_state")},
            condition=self.conditioned,
        )

    @property
    def embedding(self) -> Embedding:
        return self.learner.embedding_

    def learn(self, training: Sections, labels: Bools) -> None:
        self.learner.fit_cached(training.instances, labels, training.stages)
        self.pool, self._always = self.learner.pool_, on_every_page(labels)
        if len(self.pool) < len(labels):
            self.shortcut = f"For speed, medoids come from a sample of {len(self.pool):,}."
        if (rank := len(self.embedding.centres)) < len(labels):
            self.shortcut = f"{self.shortcut} The SVMs have a low rank, {rank:,}.".strip()

    def scores(self, sections: Sections) -> Floats:
        return self.learner.decision_from_distances(self.to_medoids(sections))

    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        bag, medoids = page.instances[0], self.embedding.medoid_bags
        if bag.shape[0] > 1:
            without = distances_without_each(bag, medoids, self.distance)
        else:
            without = bag_distances(bags_without_each(bag), medoids, self.distance)
        lost = self.scores(page) - self.learner.decision_from_distances(without)
        return [instance_evidence(page, lost[:, tag]) for tag in tags]

    def saved(self) -> dict[str, Any]:
        embedding = self.embedding
        values = {
            "medoid_sections": embedding.medoid_bags.instances,
            "medoid_sizes": embedding.medoid_bags.sizes,
            "page_distances": embedding.centre_vectors,
            "weights": self.learner.svms_.weights,
            "intercepts": self.learner.svms_.intercepts,
            "always": self._always,
            "conditioned": embedding.conditioner is not None,
        }
        if scale := embedding.conditioner:
            values |= {"floor": scale.floor, "mean": scale.mean, "spread": scale.spread}
        return values

    def restore(self, stored: Stored) -> None:
        sizes = stored.counts("medoid_sizes", "medoids")
        sections = stored.sparse("medoid_sections", "sections", stored.length("terms"))
        vectors = stored.floats("page_distances", "pages", "medoids")
        if not (vectors.size and sizes.all()) or sum(sizes.tolist()) != stored.length("sections"):
            raise Damaged("its medoid_sizes do not fit its sections")
        scale = None
        if stored.field("conditioned", bool):
            scale = Conditioner(*(stored.floats(name, "medoids") for name in ("floor", "mean", "spread")))
            if not scale.spread.all():
                raise Damaged("its spread holds a zero")
        embedding = Embedding([], Stack(sections, offsets_of(sizes)), scale, vectors, np.arange(len(vectors)))
        svms = TagSVMs(stored.floats("weights", "pages", "tags"), stored.floats("intercepts", "tags"))
        self._always = stored.bools("always", "tags")
        self.learner.restore(embedding, svms, self._always)

    def pulls(self, page: Sections, tag: int) -> Floats:
        pulls, centres = np.zeros(len(self.training.pages)), self.embedding.centres
        likeness = self.embedding.likeness(self.to_medoids(page), self.settings.gamma)[0]
        pulls[centres] = likeness * self.learner.svms_.weights[:, tag]
        return pulls

    @property
    def distance_key(self) -> tuple[Hashable, ...]:
        return part_key(self.distance), len(self.pool)

    def distances(self, sections: Sections, among: Ints) -> Floats:
        stages, training = sections.stages.under(*self.distance_key), self.training.instances
        own = sections.pages is self.training.pages
        # Distances to the whole pool serve any medoids and the map. The fit has kept the training pages'.
        whole = stages.cache is not None and (own or 2 * len(among) > len(self.pool))
        targets = self.pool if whole else among

        def measure() -> Floats:
            others = None if own and whole and len(targets) == len(training) else training.take(targets)
            return bag_distances(sections.instances, others, self.distance)

        if whole:
            return stages.kept("distances", (), measure)[:, np.searchsorted(targets, among)]
        return stages.kept("some distances", among.tobytes(), measure)

    def to_medoids(self, sections: Sections) -> Floats:
        if sections.stages.cache is not None:
            return self.distances(sections, self.embedding.medoids)
        kept = sections.measured if len(sections.pages) == 1 else {}
        if self not in kept:
            kept[self] = bag_distances(sections.instances, self.embedding.medoid_bags, self.distance)
        return kept[self]


class PaperMedoidBags(MedoidBags):
    summary = "MIMLSVM as Shen et al. describe it"
    defaults = {"n_terms": 300, "n_medoids": 0.2, "distance": "max", "gamma": 0.2, "C": 1.0}
    log_tf = conditioned = False
