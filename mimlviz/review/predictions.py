"""What to review: each page's tag probabilities, from a model that has not seen the page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.core.progress import part_of
from mimlviz.core.records import Corpus, Page, originals, tag_matrix, tags_of
from mimlviz.core.registry import DEFAULT_METHOD
from mimlviz.core.settings import Settings
from mimlviz.evaluation.protocol import N_FOLDS, folds, tagged_rows
from mimlviz.methods.base import Evidence
from mimlviz.pipeline import Model, Pipeline
from mimlviz.study.study import Study
from mimlviz.tagger import Suggestion, explain

_LEAD = 60  # characters quoted before the tag's name
_WHOLE_NAME = 0.7  # of a tag's length; one word of a longer name explains little


@dataclass(frozen=True)
class Passage:
    """Why a tag is suggested: the section that names it, or else its strongest section, or the title."""

    source: Evidence
    name: Evidence | None

    @classmethod
    def of(cls, suggestion: Suggestion) -> "Passage":
        sources = [piece for piece in suggestion.evidence if piece.kind != "name"]
        for name in suggestion.evidence:
            whole = len(name.text) >= _WHOLE_NAME * len(suggestion.tag)
            if name.kind == "name" and name.start is not None and name.share > 0 and whole:
                return cls(next(s for s in sources if (s.start or 0) <= name.start < (s.end or 0)), name)
        # The title is in view already, so any section that speaks for the tag says more.
        return cls(next((s for s in sources if s.kind == "section" and s.share > 0), sources[0]), None)

    def quote(self, page: Page, most: int) -> tuple[str, str, str]:
        """Words before the tag's name, the name, and words after it. With no name, the passage's start."""
        name = self.name
        if name is None or name.start is None or name.end is None:
            return "", "", self.source.text[:most]
        before = page.text[max(name.start - _LEAD, 0) : name.start]
        if name.start > _LEAD:
            before = "…" + before.split(" ", 1)[-1]
        return before, name.text, page.text[name.end : name.end + most]


@dataclass(frozen=True)
class Expectation:
    """Tags offered at a threshold to held-out pages, against the tags that those pages have."""

    n_pages: int
    n_true: int
    n_offered: int
    n_right: int


@dataclass(frozen=True, eq=False)
class Predictions:
    """`corpus` is the one learnt from. If too little is tagged, `missing` says so and there are no tags."""

    corpus: Corpus
    tags: Sequence[str]
    probabilities: Floats  # a row per page
    has: Bools
    models: dict[int, Model]  # by row
    measured: Ints  # the rows that `expect` is measured on
    missing: str | None = None

    def expect(self, threshold: float) -> Expectation | None:
        if self.missing:
            return None
        offered, true = self.probabilities[self.measured] >= threshold, self.has[self.measured]
        return Expectation(len(true), int(true.sum()), int(offered.sum()), int((offered & true).sum()))

    def offers(self, row: int, threshold: float, least: int = 0) -> list[tuple[str, float]]:
        """The tags that a page lacks, best first: all that reach the threshold, and `least` in any case."""
        chances = self.probabilities[row]
        order = np.argsort(-chances, kind="stable")
        order = order[~self.has[row, order]]
        kept = order[: max(least, int((chances[order] >= threshold).sum()))]
        return [(self.tags[column], float(chances[column])) for column in kept]

    def confidence(self) -> Floats:
        """For each page, the probability of the likeliest tag that it lacks."""
        return np.asarray(np.where(self.has, 0, self.probabilities).max(axis=1, initial=0))

    def passages(self, row: int, tags: Sequence[str]) -> dict[str, Passage]:
        """From the model that scored the page. A tag which that model never saw has none."""
        model = self.models.get(row)
        if model is None or not (columns := [model.tags.index(tag) for tag in tags if tag in model.tags]):
            return {}
        page = model.read([self.corpus.pages[row]])
        explained = explain(model, page, model.fitted.scores(page)[0], columns)
        return {suggestion.tag: Passage.of(suggestion) for suggestion in explained}


def predict(corpus: Corpus, language: str, came_tagged: Ints) -> Predictions:
    """Score the tagged pages out of fold, and the others by a model of all the tagged ones.

    Pages tagged in the review got the tags that a model offered, and would flatter it. So quality is
    measured on the rows in `came_tagged`, unless they are too few.
    """
    pages, rows = corpus.pages, tagged_rows(corpus.pages)
    missing = Study(corpus).missing
    if not missing and len(set(originals([pages[row] for row in rows]))) < N_FOLDS:
        missing = f"Learning needs {N_FOLDS} tagged pages that are not copies of each other."
    if missing:
        nothing = np.zeros((len(pages), 0))
        return Predictions(corpus, (), nothing, nothing > 0, {}, rows, missing)
    tags, settings = tags_of(pages), Settings(method=DEFAULT_METHOD, language=language)
    parts = folds(rows, pages=pages)
    if len(untagged := np.setdiff1d(np.arange(len(pages)), rows)):
        parts.append((rows, untagged))
    pipeline, probabilities = Pipeline(pages), np.zeros((len(pages), len(tags)))
    models: dict[int, Model] = {}
    column = {tag: at for at, tag in enumerate(tags)}
    for at, (training, held) in enumerate(parts):
        with part_of(f"Review model {at + 1} of {len(parts)}", at, len(parts)):
            model = pipeline.model(training, settings)
            scores = model.fitted.scores(model.reader.read(pipeline.batch(held, training, language)))
        probabilities[np.ix_(held, np.array([column[tag] for tag in model.tags]))] = expit(scores)
        models |= dict.fromkeys(held.tolist(), model)
    measured = came_tagged if len(came_tagged) >= N_FOLDS else rows
    return Predictions(corpus, tags, probabilities, tag_matrix(pages, tags), models, measured)
