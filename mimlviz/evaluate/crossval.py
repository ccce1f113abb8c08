"""Cross-validation of several settings on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mimlviz.arrays import Bools, Floats
from mimlviz.cache import Stages
from mimlviz.errors import InputError
from mimlviz.evaluate.protocol import MIN_TAG_PAGES, folds, tagged_rows
from mimlviz.parts import part_name
from mimlviz.pipeline import Pipeline
from mimlviz.records import Page, tag_matrix, tags_of
from mimlviz.settings import Settings
from mimlviz.work import part_of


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
) -> HeldOut:
    """Drop the rare tags, then score every page out of fold, or only a held-out part."""
    least, say = min_tag_pages or MIN_TAG_PAGES, candidates[0].kind.say
    n_tags, tags = len(tags_of(pages)), tags_of(pages, least)
    if not n_tags:
        raise InputError(say("No page has a tag, so there is nothing to evaluate."))
    if not tags:
        raise InputError(say(f"No tag is on {least} pages or more. Lower the limit with --min-tag-pages."))
    kept = set(tags)
    pages = [replace(page, tags=[tag for tag in page.tags if tag in kept]) for page in pages]
    rows = tagged_rows(pages)
    try:
        parts = folds(rows, hold_out, pages=pages)
    except InputError as error:
        raise InputError(say(str(error))) from error
    pipeline = Pipeline(pages)
    scores: list[list[Floats]] = [[] for _ in candidates]
    for fold, (training, held) in enumerate(parts):
        for at, settings in enumerate(candidates):
            label = f"Fold {fold + 1} of {len(parts)}, {part_name(settings.method)}"
            with part_of(label, fold * len(candidates) + at, len(parts) * len(candidates)):
                model = pipeline.model(training, settings)
                batch = replace(pipeline.batch(held, training, settings.language), stages=Stages())
                scores[at].append(model.scores(model.reader.read(batch), tags))
    truth = tag_matrix([pages[row] for _, held in parts for row in held], tags)
    return HeldOut(tags, truth, [np.vstack(s) for s in scores], n_tags - len(tags), len(pages) - len(rows))
