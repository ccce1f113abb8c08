"""The `mimlboost` method: every section votes on every tag, and a page's score is the mean vote."""

from collections.abc import Sequence

import numpy as np

from mimlviz.arrays import Bools, Floats
from mimlviz.bags.sections import Sections
from mimlviz.learn.instance_learners import MeanDifference
from mimlviz.learn.mimlboost import bag_scores, boost, votes
from mimlviz.methods.base import Evidence, Fitted, instance_evidence
from mimlviz.methods.baselines import always_first, on_every_page
from mimlviz.settings import Settings

N_ROUNDS = 25


class BoostedSections(Fitted):
    additive = True

    def __init__(self, training: Sections, labels: Bools, tags: Sequence[str], settings: Settings) -> None:
        super().__init__(training)
        self._always = on_every_page(labels)
        self._learner = MeanDifference()
        self._rounds = boost(training.instances, labels, self._learner, N_ROUNDS)

    def scores(self, sections: Sections) -> Floats:
        return always_first(bag_scores(self._votes(sections), sections.instances.offsets), self._always)

    def evidence(self, page: Sections, tags: Sequence[int]) -> list[list[Evidence]]:
        by_instance = self._votes(page)
        return [instance_evidence(page, by_instance[:, tag] / len(by_instance)) for tag in tags]

    def _votes(self, sections: Sections) -> Floats:
        return np.asarray(sum(votes(self._rounds, self._learner.features(sections.instances.instances))))
