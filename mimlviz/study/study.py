"""One corpus, split once, and the models tried on it."""

import time
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from mimlviz.bags.sections import Batch, Sections
from mimlviz.bags.terms import Idf
from mimlviz.core.arrays import Ints
from mimlviz.core.bagset import BagSet
from mimlviz.core.cache import Stages
from mimlviz.core.errors import InputError
from mimlviz.core.progress import report
from mimlviz.core.records import Corpus, Page, tag_matrix, tags_of
from mimlviz.core.settings import MIN_TAG_PAGES, Settings
from mimlviz.data.bagsets.bag_pages import as_corpus, kind_of
from mimlviz.evaluation.outcome import Outcome
from mimlviz.evaluation.protocol import Split
from mimlviz.pipeline import Model, Pipeline, fit_key, fit_model

MIN_TAGGED_PAGES = 5


def trial_key(settings: Settings) -> Hashable:
    """Equal for settings that give the same outcome on the same pages."""
    return fit_key(settings), settings.min_tag_pages


class Study:
    """Models see the training pages alone. `source` is what `load` was given, where that is known.

    A study with a source, or one that is `lasting`, keeps its costly stages on disk.
    """

    def __init__(self, data: Corpus | BagSet, source: str | None = None, *, lasting: bool = False) -> None:
        corpus, self.kind = as_corpus(data), kind_of(data)
        if not corpus.pages:
            raise InputError("The corpus holds no pages.")
        self.corpus = corpus
        self.source = source
        self.pages = corpus.pages
        self.split = Split.of(self.pages)
        self.tags = tags_of(self.pages)
        self._pipeline = Pipeline(self.pages, lasting=lasting or source is not None)
        self._rows = {id(page): row for row, page in enumerate(self.pages)}
        # These are small and must never be evicted: a view asks for them while the user waits.
        self._idfs: dict[str, Idf] = {}
        self._outcomes: dict[Hashable, Outcome] = {}
        self._timed: dict[Hashable, tuple[Outcome, float]] = {}

    @cached_property
    def missing(self) -> str | None:
        """What the corpus lacks for learning, if anything."""
        tagged, say = [page for page in self.pages if page.tags], self.kind.say
        n_tagged = self.split.n_distinct
        needs = say("Learning needs {n} {tagged} {pages} and two different {tags}.", n=MIN_TAGGED_PAGES)
        if not n_tagged:
            return say("No {page} has a {tag}. ") + needs
        if n_tagged < MIN_TAGGED_PAGES:
            have = say("1 {page} has {tags}" if n_tagged == 1 else "{n} {pages} have {tags}", n=n_tagged)
            return f"Only {have}{', duplicates aside' * (n_tagged < len(tagged))}. {needs}"
        if len(self.tags) == 1:
            return say(
                "The only {tag} is “{it}”. Learning needs a second {tag} to tell it from.", it=self.tags[0]
            )
        if len({frozenset(self.pages[row].tags) for row in self.split.training}) == 1:
            return say(
                "Every training {page} has the same {tags}. Learning needs more {pages} whose {tags} differ."
            )
        return None

    def row_of(self, page: Page) -> int | None:
        row = self._rows.get(id(page))
        return (
            row if row is not None else next((at for at, own in enumerate(self.pages) if own == page), None)
        )

    def role_of(self, row: int | None) -> str:
        """One of training, validation, test, untagged and new."""
        if row is None:
            return "new"
        parts = ("training", "validation", "test")
        return next((name for name in parts if row in getattr(self.split, name)), "untagged")

    def search(self, query: str, most: int) -> list[int]:
        """Rows whose title, id or tags hold every word of the query, then rows whose text does."""
        words = query.casefold().split()
        found: dict[int, None] = {}
        for field in (lambda p: p.title, lambda p: f"{p.title} {p.id} {' '.join(p.tags)}", lambda p: p.text):
            for row, page in enumerate(self.pages):
                if len(found) == most:
                    return list(found)
                text = field(page).casefold()
                if all(word in text for word in words):
                    found[row] = None
        return list(found)

    def showcases(self, most: int) -> list[int]:
        """Held-out pages of a size and shape worth looking at. How well they are tagged plays no part."""

        frequency = Counter(tag for row in self.split.training for tag in self.pages[row].tags)

        def awkwardness(row: int) -> tuple[int, int]:
            page = self.pages[row]
            shapely = (
                2 <= len(page.section_starts or ()) <= 6,
                2 <= len(page.tags) <= 3,
                3000 < len(page.text) < 5000,
            )
            return -sum(shapely), -min((frequency[tag] for tag in page.tags), default=0)

        return sorted(self.split.validation.tolist() or range(len(self.pages)), key=awkwardness)[:most]

    @property
    def opening_page(self) -> Page:
        return self.pages[self.showcases(1)[0]]

    def batch(self, rows: Ints, language: str) -> Batch:
        return self._pipeline.batch(rows, self.split.training, language)

    def idf(self, language: str) -> Idf | None:
        """TextTiling's idf, or None if there is nothing to learn it from."""
        if self.missing:
            return None
        if language not in self._idfs:
            self._idfs[language] = self.batch(self.split.training, language).idf()
        return self._idfs[language]

    def known_idf(self, language: str) -> Idf | None:
        """The idf if it is at hand. Counting every page's words can take seconds."""
        return self._idfs.get(language)

    def model(self, settings: Settings) -> Model:
        if self.missing:
            raise InputError(self.missing)
        return self._pipeline.model(self.split.training, settings)

    def sections(self, model: Model, rows: Ints) -> Sections:
        return model.reader.read(self.batch(rows, model.settings.language))

    @cached_property
    def others(self) -> Ints:
        """The rows that are neither trained on nor tuned by."""
        return np.setdiff1d(np.arange(len(self.pages)), np.append(self.split.training, self.split.validation))

    def scored_tags(self, settings: Settings) -> tuple[Sequence[str], int]:
        """The tags that count towards quality, and the least number of pages that they are on."""
        least = settings.min_tag_pages or MIN_TAG_PAGES
        tags = tags_of(self.pages, least)
        if settings.min_tag_pages is None and (
            len(tags) < 2 or not self._truth(self.split.validation, tags).any()
        ):
            return self.tags, 1
        return tags, least

    def outcome(self, settings: Settings, part: str = "validation") -> Outcome:
        """Score the validation pages or, only when the user asks, the "test" pages."""
        key = trial_key(settings), part
        if key not in self._outcomes:
            self._outcomes[key] = self._judge(self.model(settings), settings, getattr(self.split, part))
        return replace(self._outcomes[key], settings=settings)

    def knows(self, settings: Settings) -> bool:
        """Whether the validation outcome is at hand."""
        return (trial_key(settings), "validation") in self._outcomes

    def remember(self, outcome: Outcome) -> None:
        """Keep a validation outcome that was computed elsewhere."""
        self._outcomes.setdefault((trial_key(outcome.settings), "validation"), outcome)

    def timed_outcome(self, settings: Settings) -> tuple[Outcome, float]:
        """The validation outcome, and the seconds of a fit that reused nothing but the counted words."""
        if self.missing:
            raise InputError(self.missing)
        key = trial_key(settings)
        if key not in self._timed:
            batch = replace(self.batch(self.split.training, settings.language), stages=Stages())
            start = time.perf_counter()
            model = fit_model(batch, tags_of(batch.pages), settings)
            seconds = time.perf_counter() - start
            self._timed[key] = self._judge(model, settings, self.split.validation, cached=False), seconds
        return self._timed[key]

    def _judge(self, model: Model, settings: Settings, rows: Ints, *, cached: bool = True) -> Outcome:
        report(self.kind.say("Scoring held-out {pages}"))
        tags, least = self.scored_tags(settings)
        truth = self._truth(rows, tags)
        kept = truth.any(axis=1)
        if not kept.any():
            raise InputError(
                self.kind.say(
                    "No held-out {page} has a {tag} that is on {n} {pages} or more. Lower min_tag_pages.",
                    n=least,
                )
            )
        batch = self.batch(rows, settings.language)
        scores = model.scores(model.reader.read(batch if cached else replace(batch, stages=Stages())), tags)
        return Outcome(settings, rows[kept], tags, truth[kept], scores[kept], model.fitted.probabilistic)

    def _truth(self, rows: Ints, tags: Sequence[str]) -> np.ndarray:
        return tag_matrix([self.pages[row] for row in rows], tags)
