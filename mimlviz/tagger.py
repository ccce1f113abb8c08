"""Pages in, ranked tags with their evidence out."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from mimlviz.bags.sections import Batch, Sections
from mimlviz.core.arrays import Floats
from mimlviz.core.bagset import BagSet
from mimlviz.core.errors import InputError, whole_number
from mimlviz.core.metrics import t_criterion
from mimlviz.core.records import Corpus, Page, as_pages, tags_of
from mimlviz.core.registry import DEFAULT_METHOD
from mimlviz.core.settings import Settings
from mimlviz.methods.base import Evidence
from mimlviz.model_file import open_model, save_model
from mimlviz.pipeline import Model, fit_model


@dataclass(frozen=True)
class Suggestion:
    """A tag for a page. `baseline` is the part of `score` that the evidence's shares leave over."""

    tag: str
    score: float
    probability: float | None
    chosen: bool
    baseline: float
    evidence: Sequence[Evidence] = field(repr=False)  # strongest for the tag first


def explain(model: Model, page: Sections, scores: Floats, columns: Sequence[int]) -> list[Suggestion]:
    """Suggestions for some of the model's tags, given one page and its row of scores."""
    chosen = t_criterion(scores[None])[0]
    return [
        Suggestion(
            model.tags[column],
            float(scores[column]),
            float(expit(scores[column])) if model.fitted.probabilistic else None,
            bool(chosen[column]),
            float(scores[column] - sum(piece.share for piece in evidence)),
            sorted(evidence, key=lambda piece: -piece.share),
        )
        for column, evidence in zip(columns, model.fitted.evidence(page, columns), strict=True)
    ]


class _NotFitted(InputError, NotFittedError):  # type: ignore[misc]
    pass


class Tagger(BaseEstimator):  # type: ignore[misc]
    """Learns tags from a corpus and suggests them for new pages. A setting of None is the method's default.

    >>> import mimlviz
    >>> tagger = Tagger().fit(mimlviz.load("sample"))
    >>> tagger.suggest("Through the telescope we saw the moon, a planet and faint stars.")[0].tag
    'astronomy'
    """

    def __init__(
        self,
        method: Any = DEFAULT_METHOD,
        *,
        language: str | None = None,
        segmenter: Any = None,
        window: int | None = None,
        depth: str | None = None,
        cutoff: float | None = None,
        n_terms: int | str | None = None,
        n_medoids: float | int | None = None,
        distance: Any = None,
        gamma: float | None = None,
        C: float | None = None,
        min_tag_pages: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.method = method
        self.language = language
        self.segmenter = segmenter
        self.window = window
        self.depth = depth
        self.cutoff = cutoff
        self.n_terms = n_terms
        self.n_medoids = n_medoids
        self.distance = distance
        self.gamma = gamma
        self.C = C
        self.min_tag_pages = min_tag_pages
        self.random_state = random_state

    def fit(self, corpus: Corpus | BagSet | Iterable[Page]) -> Self:
        """Learn from the pages that have tags. Every tag is kept, unless `min_tag_pages` is set."""
        settings = Settings(**self.get_params(deep=False) | {"method": self._method()})
        pages = [page for page in Corpus(as_pages(corpus)).pages if page.tags]
        tags = tags_of(pages, settings.min_tag_pages or 1)
        if pages and not tags:
            raise InputError(f"No tag is on {settings.min_tag_pages} pages or more. Lower min_tag_pages.")
        self._model = fit_model(Batch.of(pages, settings.language), tags, settings)
        return self

    @property
    def classes_(self) -> list[str]:
        """The tags, in the order of `decision_function`'s columns."""
        return list(self._fitted().tags)

    def decision_function(self, pages: Corpus | Iterable[Page | str]) -> Floats:
        """Every tag's score for each page or text."""
        model, given = self._fitted(), as_pages(pages)
        return model.fitted.scores(model.read(given)) if given else np.empty((0, len(model.tags)))

    def suggest(self, page: Page | str, *, top: int = 5) -> list[Suggestion]:
        """The `top` tags for a page or a text, best first."""
        model, top = self._fitted(), whole_number("top", top, 1)
        sections = model.read(as_pages([page]))
        scores = model.fitted.scores(sections)[0]
        return explain(model, sections, scores, np.argsort(-scores, kind="stable")[:top].tolist())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as a zip of JSON and arrays. It holds no code and no page's text."""
        save_model(_path(path), self._fitted(), self.get_params(deep=False))

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """The tagger that `save` wrote, with the same scores and evidence. Opening runs no code from it."""
        model, settings = open_model(_path(path))
        tagger = cls(**settings)
        tagger._model = model
        return tagger

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _method(self) -> Any:
        return DEFAULT_METHOD if self.method is None else self.method

    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise _NotFitted("This Tagger has not learnt anything yet. Call fit(corpus) first.")
        return self._model


def _path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"A model's path must be a string or a Path, not {path!r}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on a name such as ~$model


def tagger_of(model: Model, settings: Settings) -> Tagger:
    """Wrap a model that the pipeline has already fitted, on every tag."""
    tagger = Tagger(**settings | {"min_tag_pages": None})
    tagger._model = model
    return tagger
