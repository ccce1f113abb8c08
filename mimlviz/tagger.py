"""Pages in, ranked tags with their evidence out."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.metadata_routing import UNUSED

from mimlviz.bags.sections import Batch, Sections
from mimlviz.core import metrics
from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.bagset import BagSet
from mimlviz.core.display import html_table, shortened
from mimlviz.core.errors import InputError, finite_number, whole_number
from mimlviz.core.plugins import part_name
from mimlviz.core.records import Corpus, Page, as_pages, tag_matrix, tags_of
from mimlviz.core.registry import DEFAULT_METHOD
from mimlviz.core.settings import Settings
from mimlviz.methods.base import Evidence
from mimlviz.methods.tag_list import TagList, descriptions_of
from mimlviz.model_file import open_model, save_model
from mimlviz.passages.located import WHAT_MOVED, WHERE, Located, Passage, Span
from mimlviz.pipeline import NAME_ONLY, NO_KNOWN_WORD, Model, check_size, fit_model, held_out

_PAGES_AT_ONCE = 200


@dataclass(frozen=True, repr=False)
class Suggestion:
    """A tag for a page, with two reasons. `passage` is where it is on the page: its best sentence, if any.

    `evidence` is what moved the score, and `baseline` the part of `score` that its shares leave over.
    `note` is a warning, if the text has no known word or the tag rests on its name alone.
    """

    tag: str
    score: float
    probability: float | None
    chosen: bool
    baseline: float
    evidence: Sequence[Evidence]  # strongest for the tag first
    passage: Passage | None = None
    note: str = ""

    def __repr__(self) -> str:
        return f"<Suggestion {self.tag!r}: {self._verdict()}>"

    def _repr_html_(self) -> str:
        where = [(self.passage.lit(), self.passage.score)] if self.passage else []
        moved = [(f"{piece.kind}: {shortened(piece.text)}", piece.share) for piece in self.evidence]
        shares = (
            f"<details><summary>{WHAT_MOVED}</summary>{html_table('', ['part', 'share'], moved)}</details>"
        )
        return html_table(f"{self.tag}: {self._verdict()}", [WHERE, "score"], where) + shares * bool(moved)

    def _verdict(self) -> str:
        chance = "" if self.probability is None else f"{self.probability:.0%}, "
        return f"{chance}score {self.score:.2f}, {'' if self.chosen else 'not '}chosen. {self.note}".strip(
            ". "
        )


def explain(model: Model, page: Sections, scores: Floats, columns: Sequence[int]) -> list[Suggestion]:
    """Suggestions for some of the model's tags, given one page and its row of scores."""
    return next(explain_each(model, page, scores[None], np.array([columns], dtype=int)))


def explain_each(
    model: Model, sections: Sections, scores: Floats, columns: Ints
) -> Iterator[list[Suggestion]]:
    """The same for many pages, each with its own row of `scores` and of `columns`."""
    known, chosen, fitted = model.known(sections), model.chosen(sections, scores), model.fitted
    located = model.locate_each(sections, columns, scores) if model.settings.kind.text else iter(())
    for page, evidence in enumerate(fitted.evidence_each(sections, columns)):
        own, found, suggestions = columns[page].tolist(), next(located, None), []
        for column, pieces in zip(own, evidence, strict=True):
            tag, score = model.tags[column], float(scores[page, column])
            suggestion = Suggestion(
                tag,
                score,
                float(expit(score)) if fitted.probabilistic else None,
                bool(chosen[page, column]),
                score - sum(piece.share for piece in pieces),
                sorted(pieces, key=lambda piece: -piece.share),
                found.best(tag) if found and known[page] else None,
                NAME_ONLY * (tag in model.name_only) if known[page] else NO_KNOWN_WORD,
            )
            suggestions.append(suggestion)
        yield suggestions


class _NotFitted(InputError, NotFittedError):  # type: ignore[misc]
    pass


class Tagger(BaseEstimator):  # type: ignore[misc]
    """Learns tags from a corpus and suggests them for new pages. A setting of None is the method's default.

    >>> import mimlviz
    >>> tagger = Tagger().fit(mimlviz.load("sample"))
    >>> tagger.suggest("Through the telescope we saw the moon, a planet and faint stars.")[0].tag
    'astronomy'
    """

    # scikit-learn takes any argument not called X or y for metadata.
    __metadata_request__fit = {"corpus": UNUSED}
    __metadata_request__score = __metadata_request__decision_function = {"pages": UNUSED}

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

    def fit(
        self,
        corpus: Corpus | BagSet | Iterable[Page | str],
        y: object = None,
        *,
        tag_list: TagList | None = None,
    ) -> Self:
        """Learn from the pages' own tags; `y` is ignored. Every tag is kept, unless `min_tag_pages` is set.

        `tag_list` is names, or a mapping of name to description. Those tags need no page, and untagged pages
        then help. Without it they are passed over, unless there is only one tag: then they are its negatives.
        """
        settings = Settings(**self.get_params(deep=False) | {"method": self._method()})
        pages, listed = Corpus(as_pages(corpus)).pages, descriptions_of(() if tag_list is None else tag_list)
        tags = tags_of(pages, settings.min_tag_pages or 1)
        if not listed and len(tags_of(pages)) != 1:
            pages = [page for page in pages if page.tags]
        if not (tags or listed) and pages:
            raise InputError(f"No tag is on {settings.min_tag_pages} pages or more. Lower min_tag_pages.")
        check_size(len(pages), len(tags))
        for note in settings.ignored():
            warnings.warn(note, stacklevel=2)
        batch = Batch.of(pages, settings.language)
        model = fit_model(batch, tags, settings, listed)
        if model.fitted.probabilistic and isinstance(settings.method, str) and not listed:
            model.fitted.left_out = model.fitted.left_out or held_out(batch, model)
        self._model = model
        return self

    @property
    def classes_(self) -> list[str]:
        """The tags, in the order of `decision_function`'s columns."""
        return list(self._fitted().tags)

    def decision_function(self, pages: Corpus | Iterable[Page | str]) -> Floats:
        """Every tag's score for each page or text."""
        model, given = self._fitted(), as_pages(pages)
        return model.fitted.scores(model.read(given)) if given else np.empty((0, len(model.tags)))

    def score(self, pages: Corpus | Iterable[Page], y: object = None, sample_weight: Any = None) -> float:
        """Average precision on the tagged pages, where a tag never learnt ranks last. With one tag, accuracy.

        It is NaN where it could not be wrong, as when every page has every tag.
        """
        model, given = self._fitted(), Corpus(as_pages(pages)).pages
        unseen = {tag.casefold() for tag in tags_of(given)} - {tag.casefold() for tag in model.tags}
        tags = [*model.tags, *sorted(unseen)] if len(model.tags) > 1 else model.tags
        truth = tag_matrix(given, tags)
        if not len(rows := np.flatnonzero(truth.any(axis=1) | (len(tags) == 1))):
            raise InputError("No page has a tag, so there is nothing to score against.")
        sections, truth = model.read([given[row] for row in rows.tolist()]), truth[rows]
        scores = model.scores(sections, tags)
        if len(tags) == 1:
            each = (model.chosen(sections, scores) == truth)[:, 0] * 1.0
        else:
            each = metrics.average_precisions(metrics.ranked_hits(truth, scores))
        weights = None if sample_weight is None else np.asarray(sample_weight)[rows]
        return np.nan if truth.all() else float(np.average(each, weights=weights))

    def suggest(
        self, page: Page | str, *, top: int = 5, min_probability: float | None = None
    ) -> list[Suggestion]:
        """The `top` tags for a page or a text, best first, less any under `min_probability`."""
        return next(self.suggest_each([page], top=top, min_probability=min_probability))

    def suggest_each(
        self, pages: Corpus | Iterable[Page | str], *, top: int = 5, min_probability: float | None = None
    ) -> Iterator[list[Suggestion]]:
        """`suggest` for each page in turn, several times as fast."""
        model, given, top = self._fitted(), as_pages(pages), whole_number("top", top, 1)
        least = 0 if min_probability is None else self._threshold(min_probability)

        def each() -> Iterator[list[Suggestion]]:
            for start in range(0, len(given), _PAGES_AT_ONCE):
                sections = model.read(given[start : start + _PAGES_AT_ONCE])
                scores = model.fitted.scores(sections)
                best = np.argsort(-scores, kind="stable")[:, :top]
                for found in explain_each(model, sections, scores, best):
                    yield [one for one in found if (one.probability or 0) >= least]

        return each()

    def expected_precision(self, min_probability: float, *, top: int = 5) -> float | None:
        """The share of such suggestions that were right, on training pages scored as if they were new.

        None if there were too few of them, or the model holds no such scores.
        """
        least, left_out = self._threshold(min_probability), self._fitted().fitted.left_out
        return left_out.precision(least, whole_number("top", top, 1)) if left_out else None

    def locate(self, page: Page | str, *, spans: str | Iterable[Span] = "sentences") -> Located:
        """How much each passage is about each tag. `spans` may also be "sections", or (start, end) pairs."""
        model = self._fitted()
        return model.locate(model.read(as_pages([page])), spans)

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

    def _threshold(self, min_probability: object) -> float:
        if not (model := self._fitted()).fitted.probabilistic:
            raise InputError(
                f"The method {part_name(model.settings.method)} ranks tags but gives no probabilities, so a "
                f"least probability cannot be applied. Train with {DEFAULT_METHOD}, which does."
            )
        if not 0 <= (least := finite_number("min_probability", min_probability)) <= 1:
            raise InputError(f"min_probability must be from 0 to 1, such as 0.5, not {min_probability!r}.")
        return least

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


def model_of(tagger: Tagger) -> Model:
    return tagger._fitted()
