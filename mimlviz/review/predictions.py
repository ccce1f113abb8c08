"""What to review: each page's tag probabilities, from a model that has not seen the page's tags."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.core.progress import part_of
from mimlviz.core.records import Corpus, originals, tag_matrix, tags_of
from mimlviz.core.registry import DEFAULT_METHOD
from mimlviz.core.settings import Settings
from mimlviz.evaluation.protocol import N_FOLDS, folds, tagged_rows
from mimlviz.pipeline import Model, Pipeline
from mimlviz.study.study import Study
from mimlviz.tagger import Suggestion, explain


@dataclass(frozen=True)
class Expectation:
    """Tags offered at a threshold to held-out pages, against the tags that those pages have."""

    n_pages: int
    n_true: int
    n_offered: int
    n_right: int


@dataclass(frozen=True, eq=False)
class Predictions:
    """`corpus` is the one learnt from. If too little is known, `missing` says so and there are no tags."""

    corpus: Corpus
    tags: Sequence[str]
    probabilities: Floats  # a row per page; all 0 for one with no word that its model knows
    has: Bools
    models: dict[int, Model]  # by row
    measured: Ints  # the rows that `expect` is measured on
    missing: str | None = None

    def expect(self, threshold: float) -> Expectation | None:
        if not len(self.measured):
            return None
        offered, true = self.probabilities[self.measured] >= threshold, self.has[self.measured]
        return Expectation(len(true), int(true.sum()), int(offered.sum()), int((offered & true).sum()))

    def ranking(self, row: int, least: float = 0) -> list[tuple[str, float]]:
        """The tags that the page's model could score, best first, down to the probability `least`."""
        chances = self.probabilities[row]
        kept = np.flatnonzero((chances >= least) & (chances > 0))
        return [(self.tags[at], float(chances[at])) for at in kept[np.argsort(-chances[kept], kind="stable")]]

    def confidence(self) -> Floats:
        """For each page, the probability of the likeliest tag that it lacks."""
        return np.asarray(np.where(self.has, 0, self.probabilities).max(axis=1, initial=0))

    def reasons(self, row: int, tags: Sequence[str]) -> dict[str, Suggestion]:
        """From the model that scored the page. A tag which that model never saw has none."""
        model = self.models.get(row)
        if model is None or not (columns := [model.tags.index(tag) for tag in tags if tag in model.tags]):
            return {}
        page = model.read([self.corpus.pages[row]])
        return {one.tag: one for one in explain(model, page, model.fitted.scores(page)[0], columns)}


def predict(corpus: Corpus, language: str, came_tagged: Ints, tag_list: Mapping[str, str]) -> Predictions:
    """Score the tagged pages out of fold, and the others by a model of all the tagged ones.

    With too few for folds, one model learns from them and the list, and nothing is measured. Pages tagged in
    the review got the tags that a model offered, and would flatter it. So quality is measured on the rows in
    `came_tagged`, unless they are too few.
    """
    pages, rows = corpus.pages, tagged_rows(corpus.pages)
    everything, missing = np.arange(len(pages)), Study(corpus).missing
    if not missing and len(set(originals([pages[row] for row in rows]))) < N_FOLDS:
        missing = f"Learning needs {N_FOLDS} tagged pages that are not copies of each other."
    tags = sorted({tag.casefold(): tag for tag in [*tag_list, *tags_of(pages)]}.values())
    if missing and (not tag_list or len(tags) < 2):
        nothing = np.zeros((len(pages), 0))
        return Predictions(corpus, (), nothing, nothing > 0, {}, rows[:0], missing)
    parts, untagged = [] if missing else folds(rows, pages=pages), np.setdiff1d(everything, rows)
    if missing or len(untagged):
        parts.append((rows, everything if missing else untagged))
    settings = Settings(method=DEFAULT_METHOD, language=language)
    pipeline, probabilities = Pipeline(pages), np.zeros((len(pages), len(tags)))
    models: dict[int, Model] = {}
    column = {tag.casefold(): at for at, tag in enumerate(tags)}
    listed = {tags[column[tag.casefold()]]: description for tag, description in tag_list.items()}
    for at, (tagged, held) in enumerate(parts):
        with part_of(f"Review model {at + 1} of {len(parts)}", at, len(parts)):
            training = np.union1d(tagged, untagged) if listed else tagged
            model = pipeline.model(training, settings, listed)
            sections = model.reader.read(pipeline.batch(held, training, language))
            chances = expit(model.fitted.scores(sections)) * model.known(sections)[:, None]
        probabilities[np.ix_(held, np.array([column[tag.casefold()] for tag in model.tags]))] = chances
        models |= dict.fromkeys(held.tolist(), model)
    measured = rows[:0] if missing else came_tagged if len(came_tagged) >= N_FOLDS else rows
    return Predictions(corpus, tags, probabilities, tag_matrix(pages, tags), models, measured)
