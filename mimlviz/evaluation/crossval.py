"""Fitting several methods to the same parts of the pages, and scoring the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from mimlviz.core.cache import Stages
from mimlviz.core.settings import Settings
from mimlviz.evaluation.outcome import Outcome, pooled
from mimlviz.evaluation.plan import Plan, make_plan
from mimlviz.evaluation.protocol import Part
from mimlviz.evaluation.result import Evaluation
from mimlviz.evaluation.runners.choice import InTurn, Runner
from mimlviz.evaluation.runners.trials import Trials, without_pictures
from mimlviz.pipeline import Pipeline


def run_plan(plan: Plan, candidates: Mapping[str, Settings], runner: Runner) -> Evaluation:
    calls, labels = [], []
    for fold, part in enumerate(plan.parts):
        for name, settings in candidates.items():
            calls.append(partial(score_part, part, plan.tags, settings))
            labels.append(f"Fold {fold + 1} of {len(plan.parts)}, {name}" if len(plan.parts) > 1 else name)
    trials = Trials(calls, labels, Pipeline(plan.pages), partial(Pipeline, without_pictures(plan.pages)))
    done = [outcome for _, outcome in sorted(dict(runner.run(trials)).items())]
    named = enumerate(candidates.items())
    return Evaluation(plan, {name: pooled(done[at :: len(candidates)], s) for at, (name, s) in named})


def cross_validate(pages: Any, candidates: Sequence[Settings]) -> Any:
    """For callers that have yet to move to `evaluate`."""
    named = {str(at): settings for at, settings in enumerate(candidates)}
    result = run_plan(make_plan(pages, candidates[0].kind), named, InTurn())
    return SimpleNamespace(truth=result.first.truth, scores=[one.scores for one in result.outcomes.values()])


def score_part(part: Part, tags: Sequence[str], settings: Settings, pipeline: Pipeline) -> Outcome:
    training, held = part
    model = pipeline.model(training, settings)
    batch = replace(pipeline.batch(held, training, settings.language), stages=Stages())
    # A user's part must not travel back: unpickling a notebook's class would overwrite its methods.
    return Outcome.of(model, Settings(kind=settings.kind), model.reader.read(batch), held, tags)
