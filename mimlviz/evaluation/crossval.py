"""Cross-validation of several settings on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mimlviz.core.arrays import Bools, Floats, Ints
from mimlviz.core.cache import Stages
from mimlviz.core.errors import InputError
from mimlviz.core.plugins import part_name
from mimlviz.core.records import Page, tag_matrix, tags_of
from mimlviz.core.settings import MIN_TAG_PAGES, Settings
from mimlviz.evaluation.protocol import folds, tagged_rows
from mimlviz.evaluation.runners.choice import Runner, choose_runner
from mimlviz.evaluation.runners.trials import Trials, without_pictures
from mimlviz.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Scores that each page got from models which had not seen it."""

    tags: Sequence[str]
    truth: Bools
    scores: list[Floats]  # one matrix for each of the settings
    n_dropped_tags: int
    n_untagged: int  # pages left out because they had no tag, or only dropped ones


def cross_validate(
    pages: Sequence[Page],
    candidates: Sequence[Settings],
    *,
    min_tag_pages: int | None = None,
    hold_out: int | None = None,
    runner: Runner | None = None,
) -> HeldOut:
    """Drop the rare tags, then score every page out of fold, or only a held-out part."""
    least, say = min_tag_pages or MIN_TAG_PAGES, candidates[0].kind.say
    n_tags, tags = len(tags_of(pages)), tags_of(pages, least)
    if not n_tags:
        raise InputError(say("No {page} has a {tag}, so there is nothing to evaluate."))
    if not tags:
        raise InputError(
            say("No {tag} is on {n} {pages} or more. Lower the limit with --min-tag-pages.", n=least)
        )
    kept = set(tags)
    pages = [replace(page, tags=[tag for tag in page.tags if tag in kept]) for page in pages]
    rows = tagged_rows(pages)
    parts = folds(rows, hold_out, pages=pages, kind=candidates[0].kind)
    calls, labels = [], []
    for fold, (training, held) in enumerate(parts):
        for settings in candidates:
            calls.append(partial(_score_fold, training, held, tags, settings))
            labels.append(f"Fold {fold + 1} of {len(parts)}, {part_name(settings.method)}")
    trials = Trials(calls, labels, Pipeline(pages), partial(Pipeline, without_pictures(pages)))
    scored = dict((runner or choose_runner()).run(trials))
    n = len(candidates)
    scores = [np.vstack([scored[fold * n + at] for fold in range(len(parts))]) for at in range(n)]
    truth = tag_matrix([pages[row] for _, held in parts for row in held], tags)
    return HeldOut(tags, truth, scores, n_tags - len(tags), len(pages) - len(rows))


def _score_fold(
    training: Ints, held: Ints, tags: Sequence[str], settings: Settings, pipeline: Pipeline
) -> Floats:
    model = pipeline.model(training, settings)
    batch = replace(pipeline.batch(held, training, settings.language), stages=Stages())
    return model.scores(model.reader.read(batch), tags)
