"""The commands that measure methods."""

import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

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
from mimlviz.core.registry import BAG_METHODS, DEFAULT_METHOD, TEXT_METHODS
from mimlviz.core.settings import MIN_TAG_PAGES, Settings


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
    test: Annotated[
        str | None,
        typer.Option(metavar="newest|DATA", help="Score the newest fifth, or other data, not five folds."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every measure, as JSON.")] = False,
    scheduler: Scheduler = None,
    text: Field = None,
    title: Field = None,
    tags: Field = None,
    fetch: Fetch = False,
    allow_private: AllowPrivate = False,
) -> None:
    """Score methods on the same held-out pages."""
    from mimlviz.evaluation.evaluate import evaluate
    from mimlviz.evaluation.plan import DASHBOARD, NEWEST

    reading = partial(read, fetch=fetch, allow_private=allow_private, text=text, title=title, tags=tags)
    given, loaded = settings_in(settings), reading(data)
    other = test if test is None or test in (NEWEST, DASHBOARD) else reading(test)
    with progress():
        result = evaluate(
            loaded,
            methods=method or None,
            test=other,
            settings=given,
            min_tag_pages=min_tag_pages,
            hold_out=hold_out,
            scheduler=scheduler,
        )
    say(result.summary)
    if as_json:  # NaN is not JSON
        print(json.dumps(json.loads(json.dumps(dict(result)), parse_constant=lambda _: None), indent=2))
    elif result.columns:
        print(result)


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
