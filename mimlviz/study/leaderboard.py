"""Every method on the same held-out pages."""

import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from mimlviz.bags.sections import Batch
from mimlviz.core.arrays import Ints
from mimlviz.core.bagset import BagSet
from mimlviz.core.cache import Stages
from mimlviz.core.errors import InputError
from mimlviz.core.plugins import part_name
from mimlviz.core.progress import part_of
from mimlviz.core.records import Corpus, tags_of
from mimlviz.core.settings import Settings
from mimlviz.data.bagsets.bag_pages import as_corpus
from mimlviz.evaluation.comparison import Estimate, interval
from mimlviz.evaluation.outcome import Outcome
from mimlviz.evaluation.passages import judged_scores, passage_measures
from mimlviz.evaluation.plan import DASHBOARD, Plan, make_plan
from mimlviz.pipeline import Model, Pipeline, fit_key, fit_model
from mimlviz.study.study import Study


@dataclass(frozen=True, eq=False)
class Entry:
    outcome: Outcome
    seconds: float | None = None  # of a fit that reused nothing but the counted words

    @property
    def name(self) -> str:
        return part_name(self.outcome.settings.method)

    @property
    def baseline(self) -> bool:
        """Whether the method does without bags."""
        return not self.outcome.settings.recipe.cuts

    @property
    def tuned(self) -> bool:
        settings = self.outcome.settings
        return fit_key(settings) != fit_key(settings.reset())

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        return {measure: interval(self.outcome, measure) for measure in self.outcome.with_intervals}


@dataclass(frozen=True, eq=False)
class Leaderboard:
    plan: Plan
    current: Entry  # that of the view's own settings
    entries: Sequence[Entry]  # best first
    complete: bool
    refusals: Mapping[str, str] = field(default_factory=dict)  # by the methods that cannot take this data

    def entry(self, name: str | None) -> Entry:
        return next((entry for entry in self.entries if entry.name == name), self.current)


class Contest:
    """One choice of test pages for a study, and what each method has scored on them."""

    def __init__(self, study: Study, test: str | Corpus | BagSet, min_tag_pages: int | None) -> None:
        if study.missing:
            raise InputError(study.missing)
        self._study, self._own_split = study, test == DASHBOARD
        self._test = test  # an upload's pictures last only as long as their BagSet
        held = test if isinstance(test, str) else as_corpus(test)
        self._plan = make_plan(study.pages, study.kind, test=held, min_tag_pages=min_tag_pages)
        [(self._training, self._held)] = self._plan.parts
        self._pipeline = Pipeline(self._plan.learnt)
        self._entries: dict[Hashable, Entry] = {}

    def rank(self, settings: Settings, others: Sequence[Settings]) -> Iterator[Leaderboard]:
        """Yield the board again each time a method joins it. The baselines, being quick, come early."""
        field = [settings, *sorted(others, key=lambda other: other.recipe.cuts)]
        entries, refusals = dict[int, Entry](), dict[str, str]()
        if self._own_split:  # the view has this model, so it shows at once, and is timed last
            entries[0] = self._entry(self._study.model(settings), settings)
            yield Leaderboard(self._plan, entries[0], [entries[0]], False)
        turns = [*range(len(entries), len(field)), *entries]
        for turn, at in enumerate(turns):
            name = part_name(field[at].method)
            try:
                with part_of(f"Fitting {name}", turn, len(turns)):
                    entries[at] = self._timed(field[at])
            except InputError as error:
                if not at:
                    raise
                refusals[name] = str(error)
            main = entries[0].outcome.main
            ranked = sorted(entries.values(), key=lambda one: (-one.outcome.mean(main), not one.baseline))
            complete = len(entries) + len(refusals) >= len(field)
            yield Leaderboard(self._plan, entries[0], ranked, complete, dict(refusals))

    def _timed(self, settings: Settings) -> Entry:
        if (key := fit_key(settings)) not in self._entries:
            batch = self._batch(self._training, settings)
            start = time.perf_counter()
            model = fit_model(batch, tags_of(batch.pages), settings)
            self._entries[key] = self._entry(model, settings, time.perf_counter() - start)
        return self._entries[key]

    def _entry(self, model: Model, settings: Settings, seconds: float | None = None) -> Entry:
        sections = model.reader.read(self._batch(self._held, settings))
        outcome = Outcome.of(model, settings, sections, self._held, self._plan.tags)
        judged = [self._plan.pages[row] for _, rows in self._plan.judging for row in rows]
        return Entry(
            replace(outcome, passages=passage_measures(judged_scores(model, judged, self._plan.tags))),
            seconds,
        )

    def _batch(self, rows: Ints, settings: Settings) -> Batch:
        """Nothing made from it is cached: that would flatter later fits, and push out the view's own."""
        if self._own_split:
            return replace(self._study.batch(rows, settings.language), stages=Stages())
        return replace(self._pipeline.batch(rows, self._training, settings.language), stages=Stages())
