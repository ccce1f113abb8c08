"""Settings as a file, and as a program that gives the view's numbers."""

import json
from typing import Any

from mimlviz.core.classroom import without_paths
from mimlviz.core.errors import InputError
from mimlviz.core.plugins import part_name
from mimlviz.core.settings import Settings
from mimlviz.evaluation.protocol import SPLIT_SEED
from mimlviz.methods.base import method_for
from mimlviz.study.study import Study

_PROGRAM = """\
from collections import Counter

import numpy as np

import mimlviz

{corpus}
tagger = mimlviz.Tagger(
{settings}
)

# The views' split of the tagged pages: a fifth to tune by, a fifth for the test, the rest to train on.
# Pages with the same text go wherever the first of them goes.
tagged = [page for page in corpus.pages if page.tags]
first = {{}}
leaders = [first.setdefault(" ".join(p.text.casefold().split()) or at, at) for at, p in enumerate(tagged)]
order = np.random.RandomState({seed}).permutation(list(first.values()))
fifth = round(len(order) / 5)
parts = [np.flatnonzero(np.isin(leaders, part)) for part in np.split(order, [fifth, 2 * fifth])]
validation, test, training = ([tagged[at] for at in part] for part in parts)
tagger.fit(training)

# Tags on {least} or more pages are scored. One that training never saw ranks last.
counts = Counter(tag for page in tagged for tag in page.tags)
tags = sorted(tag for tag in counts if counts[tag] >= {least})
rows = [dict(zip(tagger.classes_, row)) for row in tagger.decision_function(validation)]
scores = [[row.get(tag, -np.inf) for tag in tags] for row in rows]
result = mimlviz.score([[tag in page.tags for tag in tags] for page in validation], scores)
print(f"average precision {{result['average_precision']:.3f}}, precision at 1 {{result['precision'][0]:.3f}}")
"""

_BAG_PROGRAM = """\
import numpy as np
from scipy import sparse

import mimlviz

{data}

# The views' split of the labelled bags: a fifth to tune by, a fifth for the test, the rest to train on.
labelled = np.random.RandomState({seed}).permutation(np.flatnonzero(data.labels.any(axis=1)))
fifth = round(len(labelled) / 5)
validation, test, training = map(np.sort, np.split(labelled, [fifth, 2 * fifth]))

# Features are scaled by the training bags alone.
bags = [bag.toarray() if sparse.issparse(bag) else bag for bag in data.bags]
seen = np.vstack([bags[at] for at in training])
low, span = seen.min(axis=0), np.ptp(seen, axis=0)
spread = np.where(span > 0, {spread}, 1)
bags = [(bag - low) / spread for bag in bags]

# Classes on {least} or more bags are scored. One that training never saw ranks last.
learnt, scored = data.labels[training].any(axis=0), data.labels.sum(axis=0) >= {least}
scores = np.full((len(validation), len(learnt)), -np.inf)
{scoring}
result = mimlviz.score(data.labels[validation][:, scored], scores[:, scored])
print(f"average precision {{result['average_precision']:.3f}}, precision at 1 {{result['precision'][0]:.3f}}")
"""
_BAG_SCORING = """\
model = {learner}
model.fit([bags[at] for at in training], data.labels[training][:, learnt])
scores[:, learnt] = model.{scores}([bags[at] for at in validation])"""


def _is_own(value: Any) -> bool:
    return not isinstance(value, str | int | float | None)


def as_json(settings: Settings) -> str:
    """What `--settings` reads, and `Tagger(**...)` takes."""
    if own := [part_name(value) for value in settings.values() if _is_own(value)]:
        raise InputError(f"JSON cannot hold {own[0]}, which is your own code. The Python can.")
    return json.dumps(dict(settings), indent=2) + "\n"


def as_python(study: Study, settings: Settings) -> str:
    used = settings.resolved()
    if not study.kind.text:
        return _bags_as_python(study, used)
    lines = [
        f"    {name}={_source(value)}," + ("  # your own; define it first" if _is_own(value) else "")
        for name, value in used.items()
        if used.uses(name) and name != "min_tag_pages"
    ]
    corpus = (
        f"corpus = mimlviz.load({without_paths(study.source)!r})"
        if study.source
        else "# `corpus` is the Corpus that the view was given."
    )
    return _PROGRAM.format(
        corpus=corpus, settings="\n".join(lines), seed=SPLIT_SEED, least=study.scored_tags(settings)[1]
    )


def _bags_as_python(study: Study, used: Settings) -> str:
    scoring = "scores[:, learnt] = data.labels[training][:, learnt].mean(axis=0)"
    learner = used.method if _is_own(used.method) else getattr(method_for(used, ()), "learner", None)
    if learner is not None:
        scores = "decision_function" if hasattr(learner, "decision_function") else "predict_proba"
        scoring = _BAG_SCORING.format(learner=_source(learner), scores=scores)
    return _BAG_PROGRAM.format(
        data=f"data = mimlviz.load({without_paths(study.source)!r})"
        if study.source
        else "# `data` is the BagSet that the view was given.",
        seed=SPLIT_SEED,
        spread="seen.std(axis=0) * np.sqrt(len(span))" if used.recipe.standardised else "span",
        least=study.scored_tags(used)[1],
        scoring=scoring,
    )


def _source(value: Any) -> str:
    if not _is_own(value):
        return repr(value)
    if not hasattr(value, "get_params"):
        return value.__name__ if getattr(value, "__name__", "").isidentifier() else "..."
    arguments = ", ".join(f"{name}={_source(inner)}" for name, inner in value.get_params(deep=False).items())
    package = "mimlviz." if type(value).__module__.startswith("mimlviz.") else ""
    return f"{package}{part_name(value)}({arguments})"
