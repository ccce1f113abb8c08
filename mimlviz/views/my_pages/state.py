"""The state of the My pages view, and the slow work behind it: reading, fetching and training."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mimlviz.core.classroom import in_class, refuse_in_class
from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus
from mimlviz.data.fetch.bookmark_pages import fetch_pages
from mimlviz.data.pages.fields import UnclearFields
from mimlviz.evaluation.protocol import tagged_rows
from mimlviz.review.cursor import THRESHOLD, Cursor
from mimlviz.review.decisions import Review
from mimlviz.review.predictions import Predictions, predict
from mimlviz.review.source import Source
from mimlviz.study.inspection import Inspection, inspect
from mimlviz.study.study import Study
from mimlviz.ui.store import Status, Store, describe
from mimlviz.ui.worker import Publish
from mimlviz.views.datasets import Datasets
from mimlviz.views.session import Session

TAB = "My pages"
READING, FETCHING = "reading", "fetching"


@dataclass(eq=False)
class Loaded:
    """One set of pages and its review, which bags do not have."""

    source: Source
    inspection: Inspection
    review: Review | None
    cursor: Cursor | None = None
    language: str | None = None  # that of the cursor's models

    @classmethod
    def of(cls, source: Source, study: Study) -> "Loaded":
        return cls(source, inspect(study.corpus), Review(study.corpus) if study.kind.text else None)


@dataclass(kw_only=True)
class MyPagesState(Status):
    loaded: Loaded | None = None
    refused: Source | None = None  # a file that other fields may make readable
    training: bool = False
    problem: str | None = None  # why there is no cursor, and none coming
    threshold: float = THRESHOLD
    changes: int = 0  # counts whatever alters the review or the cursor, which change in place


class MyPages(Store[MyPagesState]):
    """It follows the session's data, and gives the session whatever is uploaded, fetched or retrained on."""

    def __init__(self, session: Session, datasets: Datasets) -> None:
        super().__init__(MyPagesState())
        self.session, self._datasets, self.lock = session, datasets, session.lock
        self._loaded: dict[str, Loaded] = {}  # by the data's name
        self._reader = session.worker(READING)
        self.fetcher = session.worker(FETCHING)
        self._trainer = session.worker("review", lambda e: self.update(training=False, problem=describe(e)))

    @property
    def cursor(self) -> Cursor | None:
        return self.state.loaded.cursor if self.state.loaded else None

    def fail(self, error: Exception) -> None:
        self.session.fail(error)

    def changed(self) -> None:
        self.update(changes=self.state.changes + 1)

    def follow(self) -> None:
        state, study = self.session.state, self.session.study
        if state.tab != TAB:
            return
        name = study.corpus.name
        if name not in self._loaded:
            # A guest gets the pages but not the file, whose other fields and members were not served.
            source = None if in_class() else study.source
            path = Path(source) if source and os.path.exists(source) else None  # noqa: PTH110
            self._loaded[name] = Loaded.of(Source(name, path, data=study.corpus), study)
        loaded = self._loaded[name]
        if loaded is not self.state.loaded:
            if self.state.loaded and self.state.training:
                self.state.loaded.language = None  # so that it is trained on coming back
            self._trainer.cancel()
            self.fetcher.cancel()
            self.update(loaded=loaded, refused=None, training=False, problem=None)
        if loaded.language != state.settings.language:
            self._train(loaded)

    def open(self, source: Source) -> None:
        """Read a file, and turn every view to it."""

        def job(publish: Publish) -> None:
            try:
                read = source.read()
                assert read.data is not None
                study = Study(read.data)
            except InputError as error:
                refused = replace(source, unclear=error.names) if isinstance(error, UnclearFields) else source
                publish(lambda: self.update(refused=refused if refused.unclear else None))
                raise
            loaded = Loaded.of(read, study)
            publish(lambda: self._adopt(loaded, study))

        self.session.update(error=None)
        self._reader.submit(job, f"Reading {source.name}")

    def choose_fields(self, named: Mapping[str, str]) -> None:
        if source := self.state.refused or (self.state.loaded and self.state.loaded.source):
            chosen = {part: name for part, name in {**source.named, **named}.items() if name}
            self.open(replace(source, named=chosen, data=None, unclear=source.choices))

    def fetch(self, *, allow_private: bool) -> None:
        refuse_in_class("fetch addresses")
        loaded = self.state.loaded
        if loaded is None or not isinstance(bookmarks := loaded.source.data, Corpus):
            return

        def job(publish: Publish) -> None:
            study = Study(fetch_pages(bookmarks, allow_private=allow_private))
            fetched = Loaded.of(loaded.source, study)
            publish(lambda: self._adopt(fetched, study))

        self.fetcher.submit(job, "Fetching bookmarks")

    def set_threshold(self, threshold: float) -> None:
        for loaded in self._loaded.values():
            if loaded.cursor:
                loaded.cursor.set_threshold(threshold)
        self.update(threshold=threshold, changes=self.state.changes + 1)

    def retrain(self) -> None:
        """Learn from the decisions so far, here and in the other views."""
        if (loaded := self.state.loaded) and loaded.review:
            loaded.review.catch_up()
            self._datasets.put(Study(loaded.review.for_learning()))
            self._train(loaded)

    def _adopt(self, loaded: Loaded, study: Study) -> None:
        if loaded.review and (loaded.review.decided or loaded.review.merges):
            study = Study(loaded.review.for_learning())
        self._loaded[study.corpus.name] = loaded
        self._datasets.put(study)

    def _train(self, loaded: Loaded) -> None:
        loaded.language = language = self.session.state.settings.language
        if (review := loaded.review) is None:
            return
        corpus = review.for_learning()

        def trained(result: Predictions) -> None:
            earlier, loaded.cursor = loaded.cursor, Cursor(review, result, self.state.threshold)
            if earlier:
                loaded.cursor.show(earlier.which)
            self.update(training=False, changes=self.state.changes + 1)

        def job(publish: Publish) -> None:
            result = predict(corpus, language, tagged_rows(review.corpus.pages))
            publish(lambda: trained(result))

        self.update(training=True, problem=None)
        self._trainer.submit(job, "Preparing the review")
