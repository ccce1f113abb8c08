"""The commands that measure methods."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from mimlviz.cli.common import (
    AllowPrivate,
    Data,
    Fetch,
    Field,
    Scheduler,
    SettingsFile,
    progress,
    read,
    say,
    settings_in,
    spare,
)
from mimlviz.core.errors import one_of
from mimlviz.core.kinds import count
from mimlviz.core.registry import BAG_METHODS, DEFAULT_METHOD, TEXT_METHODS
from mimlviz.core.settings import MIN_TAG_PAGES, Settings

_COLUMNS = {
    "average_precision": "average\nprecision",
    "one_error": "one-\nerror",
    "coverage": "coverage",
    "ranking_loss": "ranking\nloss",
    "hamming_loss": "Hamming\nloss",
}


def evaluate(
    data: Data,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help=f"For text: {', '.join(TEXT_METHODS)}. For bags: {', '.join(BAG_METHODS)}. May be repeated."
        ),
    ] = None,
    settings: SettingsFile = None,
    min_tag_pages: Annotated[
        int | None, typer.Option(min=1, help=f"Drop rarer tags ({MIN_TAG_PAGES}).")
    ] = None,
    hold_out: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Score N random pages, not five folds.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every measure, as JSON.")] = False,
    scheduler: Scheduler = None,
    text: Field = None,
    title: Field = None,
    tags: Field = None,
    fetch: Fetch = False,
    allow_private: AllowPrivate = False,
) -> None:
    """Score methods by cross-validation, all on the same folds."""
    from rich.console import Console
    from rich.table import Table

    from mimlviz.core.metrics import score
    from mimlviz.data.bagsets.bag_pages import as_corpus, kind_of
    from mimlviz.evaluation.crossval import cross_validate
    from mimlviz.evaluation.protocol import N_FOLDS
    from mimlviz.evaluation.runners.choice import choose_runner

    given, loaded = settings_in(settings), read(data, fetch, allow_private, text=text, title=title, tags=tags)
    base = Settings(kind=kind_of(loaded), method=DEFAULT_METHOD) | given
    candidates = [base | {"method": name} for name in dict.fromkeys(method or [base.method])]
    least = min_tag_pages or base.min_tag_pages or MIN_TAG_PAGES
    with progress():
        held = cross_validate(
            as_corpus(loaded).pages,
            candidates,
            min_tag_pages=least,
            hold_out=hold_out,
            runner=choose_runner(scheduler),
        )
    how = "held out at random" if hold_out else f"in {N_FOLDS} folds"
    kind = base.kind
    say(
        f"Scored {count(len(held.truth), kind.page)} {how} on {count(len(held.tags), kind.tag)}. "
        f"Dropped {count(held.n_dropped_tags, kind.tag)} on fewer than {count(least, kind.page)}, "
        f"and {count(held.n_untagged, kind.page)} with no {kind.tag} left."
    )
    results: dict[str, dict[str, Any]] = {
        candidate.method: score(held.truth, scores) | {"n_unlabelled": held.n_untagged}
        for candidate, scores in zip(candidates, held.scores, strict=True)
    }
    if as_json:
        print(json.dumps(results, indent=2))
        return
    table = Table("method", box=None, pad_edge=False)
    for name in ("precision\nat 1", *_COLUMNS.values()):
        table.add_column(name, justify="right")
    for name, result in results.items():
        table.add_row(
            name, *(f"{value:.3f}" for value in (result["precision"][0], *map(result.get, _COLUMNS)))
        )
    Console(highlight=False).print(table)


def report(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="Where to write it.")],
    settings: SettingsFile = None,
    text: Field = None,
    title: Field = None,
    tags: Field = None,
    fetch: Fetch = False,
    allow_private: AllowPrivate = False,
) -> None:
    """Write the comparison of methods and a few explained pages as one self-contained HTML file."""
    from mimlviz.storage.writing import replacing
    from mimlviz.study.study import Study
    from mimlviz.views.report.document import report_page

    given, study = (
        settings_in(settings),
        Study(read(data, fetch, allow_private, text=text, title=title, tags=tags)),
    )
    chosen = Settings(kind=study.kind, method=DEFAULT_METHOD) | given
    spare(output, data)
    with replacing(output) as draft, progress():
        draft.write_text(report_page(study, chosen), encoding="utf-8")
    print(output)


def reproduce(
    experiment: Annotated[str, typer.Argument(metavar="scene", help="The only experiment.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The set's files, if not where fetch puts them.")
    ] = None,
    labels: Annotated[
        str, typer.Option(metavar="published|corrected", help="217 bags were published mislabelled.")
    ] = "published",
    as_json: Annotated[bool, typer.Option("--json", help="Print every fold's figures, as JSON.")] = False,
    scheduler: Scheduler = None,
) -> None:
    """Rerun Zhou and Zhang's Tables 3 to 8, and print them beside the paper's. Takes a few minutes."""
    from mimlviz.evaluation.scene_paper.printing import as_text
    from mimlviz.evaluation.scene_paper.reproduce import reproduce_scene

    one_of("The experiment", experiment, ["scene"])
    with progress():
        result = reproduce_scene(folder, labels, scheduler)
    print(json.dumps(asdict(result), indent=2) if as_json else as_text(result))
