"""The command line. Results go to standard output and progress to standard error."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table

from mimlviz.bagset import BagSet
from mimlviz.data import load
from mimlviz.data.bag_pages import as_corpus, kind_of
from mimlviz.data.catalogue import PUBLIC_SETS, public_set
from mimlviz.data.writing import replacing
from mimlviz.errors import InputError, one_of
from mimlviz.evaluate.crossval import cross_validate
from mimlviz.evaluate.protocol import MIN_TAG_PAGES, N_FOLDS
from mimlviz.evaluate.reproduce import reproduce_scene
from mimlviz.evaluate.scene_text import as_text
from mimlviz.experiment.study import Study
from mimlviz.figures.html import count
from mimlviz.figures.report import report_page
from mimlviz.metrics import score
from mimlviz.records import Corpus
from mimlviz.settings import BAG_RECIPES, RECIPES, TEXT, Kind, Settings, read_settings
from mimlviz.tagger import DEFAULT_METHOD
from mimlviz.work import listening

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Data = Annotated[
    str,
    typer.Argument(metavar="DATA", help='A file, a folder of pictures, "sample", "digits" or a fetched set.'),
]
SettingsFile = Annotated[Path | None, typer.Option("--settings", metavar="FILE", help="Settings, as JSON.")]
Field = Annotated[str | None, typer.Option(metavar="FIELD", help="The field that holds this.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The first port to try; 0 takes any free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]

_COLUMNS = {
    "average_precision": "average\nprecision",
    "one_error": "one-\nerror",
    "coverage": "coverage",
    "ranking_loss": "ranking\nloss",
    "hamming_loss": "Hamming\nloss",
}


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    """See, and change, why a page gets its tags. With no command, opens the dashboard on the sample."""
    if context.invoked_subcommand is None:
        serve()


@app.command()
def serve(
    data: Data = "sample",
    settings: SettingsFile = None,
    text: Field = None,
    title: Field = None,
    tags: Field = None,
    port: Port = 8866,
    no_browser: NoBrowser = False,
) -> None:
    """Open the dashboard, on this machine only."""
    from mimlviz import serve as server

    given, columns = _settings(settings), {"text": text, "title": title, "tags": tags}
    # So that bad data or settings are refused here, not in a browser tab.
    Settings(kind=kind_of(_load(data, **columns)), **given)
    _say("Starting the dashboard. Ctrl+C stops it.")
    server.serve(data, columns, given, port=port, browser=not no_browser)


@app.command()
def lab(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("mimlviz-notebooks"),
    port: Port = 8888,
    no_browser: NoBrowser = False,
) -> None:
    """Copy the notebooks to a folder, overwriting none, and open JupyterLab there."""
    from mimlviz import serve as server

    server.lab(folder, port=port, browser=not no_browser)


@app.command()
def evaluate(
    data: Data,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help=f"For text: {', '.join(RECIPES)}. For bags: {', '.join(BAG_RECIPES)}. May be repeated."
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
    text: Field = None,
    title: Field = None,
    tags: Field = None,
) -> None:
    """Score methods by cross-validation, all on the same folds."""
    given, loaded = _settings(settings), _load(data, text=text, title=title, tags=tags)
    base = Settings(kind=kind_of(loaded), method=DEFAULT_METHOD) | given
    candidates = [base | {"method": name} for name in dict.fromkeys(method or [base.method])]
    least = min_tag_pages or base.min_tag_pages or MIN_TAG_PAGES
    with _progress(base.kind):
        held = cross_validate(as_corpus(loaded).pages, candidates, min_tag_pages=least, hold_out=hold_out)
    how = "held out at random" if hold_out else f"in {N_FOLDS} folds"
    summary = (
        f"Scored {count(len(held.truth), 'page')} {how} "
        f"on {count(len(held.tags), 'tag')}. Dropped {count(held.n_dropped_tags, 'tag')} on fewer than "
        f"{count(least, 'page')}, and {count(held.n_untagged, 'page')} with no tag left."
    )
    _say(base.kind.say(summary))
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


@app.command()
def report(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="Where to write it.")],
    settings: SettingsFile = None,
    text: Field = None,
    title: Field = None,
    tags: Field = None,
) -> None:
    """Write the comparison of methods and a few explained pages as one self-contained HTML file."""
    given, study = _settings(settings), Study(_load(data, text=text, title=title, tags=tags))
    chosen = Settings(kind=study.kind, method=DEFAULT_METHOD) | given
    if output.exists() and Path(data).exists() and output.samefile(data):
        raise InputError(f"The report would overwrite its own data, {data}. Name another file.")
    with replacing(output) as draft, _progress(study.kind):
        draft.write_text(report_page(study, chosen), encoding="utf-8")
    print(output)


@app.command()
def reproduce(
    experiment: Annotated[str, typer.Argument(metavar="scene", help="The only experiment.")],
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The set's files, if not where fetch puts them.")
    ] = None,
    labels: Annotated[
        str, typer.Option(metavar="published|corrected", help="217 bags were published mislabelled.")
    ] = "published",
    as_json: Annotated[bool, typer.Option("--json", help="Print every fold's figures, as JSON.")] = False,
) -> None:
    """Rerun Zhou and Zhang's Tables 3 to 8, and print them beside the paper's. Takes a few minutes."""
    one_of("The experiment", experiment, ["scene"])
    with _progress():
        result = reproduce_scene(folder, labels)
    print(json.dumps(asdict(result), indent=2) if as_json else as_text(result))


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of {', '.join(PUBLIC_SETS)}.")],
) -> None:
    """Show a public set's terms, download what is missing of it, and print its folder."""
    from mimlviz.data import fetching

    entry = public_set(name)
    _say(f"{entry.name}: {entry.summary}")
    _say(f"Terms: {entry.terms}")
    with _progress():
        place = fetching.fetch(name)
    print(place)


def _settings(path: Path | None) -> dict[str, Any]:
    return read_settings(path) if path else {}


def _load(data: str, **columns: str | None) -> Corpus | BagSet:
    corpus = load(data, **columns)
    for entry in corpus.skipped[:10]:
        _say(f"Skipped {entry.where}: {entry.reason}")
    if len(corpus.skipped) > 10:
        _say(f"Skipped {len(corpus.skipped) - 10:,} more.")
    if corpus.note and isinstance(corpus, BagSet):
        _say(f"{corpus.name}: {corpus.note}")
    elif corpus.note:
        _say(f"These pages are {corpus.note}; scores on them say nothing about real pages.")
    return corpus


def _say(message: str) -> None:
    """One line on standard error. Control characters in users' text must not reach the terminal."""
    print("".join(c if c.isprintable() else " " for c in message), file=sys.stderr, flush=True)


@contextmanager
def _progress(kind: Kind = TEXT) -> Iterator[None]:
    """A bar on a terminal; elsewhere, a line for each main step."""
    console = Console(stderr=True)
    said = set()
    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def listen(step: str, done: float) -> None:
            bar.update(task, description=kind.say(step), completed=done)
            if not console.is_terminal and (main := step.partition(":")[0]) not in said:
                said.add(main)
                _say(main)

        with listening(listen):
            yield


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows console may lack a tag's letters
    try:
        app()
    except InputError as error:
        _say(f"mimlviz: {error}")
        sys.exit(2)
