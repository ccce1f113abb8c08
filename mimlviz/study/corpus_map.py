"""The whole corpus under one model: its clusters and its map."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mimlviz.bags.sections import Sections
from mimlviz.bags.tokens import stems_of
from mimlviz.core.arrays import Floats, Ints, sample_of, unit_rows
from mimlviz.core.settings import Settings
from mimlviz.evaluation.outcome import Outcome
from mimlviz.learn.projection import MAX_LANDMARKS, Projection, project
from mimlviz.methods.medoid_bags import MedoidBags
from mimlviz.pipeline import Model
from mimlviz.study.study import Study

N_TELLING_TERMS = 3


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, how well it does, and the names of its medoids by their place among the training pages."""

    model: Model
    outcome: Outcome
    n_sections: int
    names: dict[int, Sequence[str]]


def _parts(study: Study, model: Model) -> list[tuple[Ints, Sections]]:
    rows = (study.split.training, study.split.validation, study.others)
    return [(part, study.sections(model, part)) for part in rows if len(part)]


def fit_study(study: Study, settings: Settings) -> Fit:
    model = study.model(settings)
    n_sections = sum(int(sections.bags.offsets[-1]) for _, sections in _parts(study, model))
    return Fit(model, study.outcome(settings), n_sections, _medoid_names(model))


def _medoid_names(model: Model) -> dict[int, Sequence[str]]:
    """A medoid's telling terms weigh most both in its own page and across its cluster."""
    if not isinstance(model.fitted, MedoidBags):
        return {}
    training, final = model.fitted.training, model.fitted.embedding.rounds[-1]
    if not model.settings.kind.text:  # a bag has no terms, so it goes by its tags
        return {medoid: training.pages[medoid].tags for medoid in final.medoids.tolist()}
    pages = unit_rows(training.bags.sums())
    n = len(final.clusters)
    members = sparse.csr_array((np.ones(n), (final.clusters, np.arange(n))), shape=(len(final.medoids), n))
    weights = sparse.csr_array(pages[final.medoids] * (members @ pages))
    names: dict[int, Sequence[str]] = {}
    for at, medoid in enumerate(final.medoids.tolist()):
        entries = slice(weights.indptr[at], weights.indptr[at + 1])
        best = weights.indices[entries][np.argsort(-weights.data[entries], kind="stable")[:12]]
        terms = [term for column in best if not (term := training.vocabulary.terms[column]).isdigit()]
        distinct: dict[str, str] = {}
        for stem, term in zip(stems_of(terms, model.settings.language), terms, strict=True):
            distinct.setdefault(stem, term)
        names[medoid] = list(distinct.values())[:N_TELLING_TERMS] or ["(no terms)"]
    return names


@dataclass(frozen=True, eq=False)
class CorpusMap:
    """A point for each of the corpus's pages and, if the method has medoids, the nearest of them."""

    fit: Fit
    projection: Projection
    points: Floats
    medoid_rows: Ints
    clusters: Ints | None  # indices into medoid_rows

    @property
    def medoid_names(self) -> list[Sequence[str]]:
        return list(self.fit.names.values())


def map_study(study: Study, fit: Fit) -> CorpusMap:
    """The layout is cached by the distances alone, so it holds still when k, γ, C or the seed move."""
    fitted = fit.model.fitted
    training, parts = fitted.training, _parts(study, fit.model)
    landmarks = fitted.pool[sample_of(len(fitted.pool), MAX_LANDMARKS)]

    projection = training.stages.kept(
        "projection",
        fitted.distance_key,
        lambda: project(landmarks, fitted.distances(training, landmarks)[landmarks]),
    )

    def place_all() -> Floats:
        points = np.empty((len(study.pages), 2))
        for rows, sections in parts:
            points[rows] = projection.place(fitted.distances(sections, landmarks))
        points[study.split.training[landmarks]] = projection.points
        return points

    points = training.stages.kept("points", fitted.distance_key, place_all)
    medoids = np.array(list(fit.names), dtype=int)
    clusters = None
    if isinstance(fitted, MedoidBags):
        clusters = np.empty(len(study.pages), dtype=int)
        clusters[study.split.training] = fitted.embedding.rounds[-1].clusters
        for rows, sections in parts[1:]:
            clusters[rows] = fitted.to_medoids(sections).argmin(axis=1)
    return CorpusMap(fit, projection, points, study.split.training[medoids], clusters)
