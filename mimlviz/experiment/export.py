"""Settings as a file, and as a program that gives the view's numbers."""

import json
from typing import Any

from mimlviz.errors import InputError
from mimlviz.evaluate.protocol import SPLIT_SEED
from mimlviz.experiment.study import Study
from mimlviz.parts import part_name
from mimlviz.settings import Settings

_PROGRAM = """\
from collections import Counter

import numpy as np

import mimlviz

{corpus}
tagger = mimlviz.Tagger(
{settings}
)

# The views' split of the tagged pages: a fifth to tune by, a fifth for the test, the rest to train on.
tagged = [page for page in corpus.pages if page.tags]
order = np.random.RandomState({seed}).permutation(len(tagged))
fifth = round(len(tagged) / 5)
parts = np.split(order, [fifth, 2 * fifth])
validation, test, training = ([tagged[at] for at in sorted(part)] for part in parts)
tagger.fit(training)

# Tags on {least} or more pages are scored. One that training never saw ranks last.
counts = Counter(tag for page in tagged for tag in page.tags)
tags = sorted(tag for tag in counts if counts[tag] >= {least})
rows = [dict(zip(tagger.classes_, row)) for row in tagger.decision_function(validation)]
scores = [[row.get(tag, -np.inf) for tag in tags] for row in rows]
result = mimlviz.score([[tag in page.tags for tag in tags] for page in validation], scores)
print(f"average precision {{result['average_precision']:.3f}}, precision at 1 {{result['precision'][0]:.3f}}")
"""


def _is_own(value: Any) -> bool:
    return not isinstance(value, str | int | float | None)


def as_json(settings: Settings) -> str:
    """What `--settings` reads, and `Tagger(**...)` takes."""
    if own := [part_name(value) for value in settings.values() if _is_own(value)]:
        raise InputError(f"JSON cannot hold {own[0]}, which is your own code. The Python can.")
    return json.dumps(dict(settings), indent=2) + "\n"


def as_python(study: Study, settings: Settings) -> str:
    used = settings.resolved()
    lines = [
        f"    {name}={_source(value)}," + ("  # your own; define it first" if _is_own(value) else "")
        for name, value in used.items()
        if used.uses(name) and name != "min_tag_pages"
    ]
    corpus = (
        f"corpus = mimlviz.load({study.source!r})"
        if study.source
        else "# `corpus` is the Corpus that the view was given."
    )
    return _PROGRAM.format(
        corpus=corpus, settings="\n".join(lines), seed=SPLIT_SEED, least=study.scored_tags(settings)[1]
    )


def _source(value: Any) -> str:
    if not _is_own(value):
        return repr(value)
    if not hasattr(value, "get_params"):
        return value.__name__ if getattr(value, "__name__", "").isidentifier() else "..."
    arguments = ", ".join(f"{name}={_source(inner)}" for name, inner in value.get_params(deep=False).items())
    package = "mimlviz." if type(value).__module__.startswith("mimlviz.") else ""
    return f"{package}{part_name(value)}({arguments})"
