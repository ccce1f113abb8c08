"""What the commands share: options, reading the data, messages and progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from mimlviz.bagset import BagSet
from mimlviz.data import load
from mimlviz.records import Corpus
from mimlviz.settings import TEXT, Kind, read_settings
from mimlviz.work import listening

Data = Annotated[
    str,
    typer.Argument(metavar="DATA", help='A file, a folder, "sample", "digits" or a fetched set.'),
]
SettingsFile = Annotated[Path | None, typer.Option("--settings", metavar="FILE", help="Settings, as JSON.")]
Field = Annotated[str | None, typer.Option(metavar="FIELD", help="The field that holds this.")]


def settings_in(path: Path | None) -> dict[str, Any]:
    return read_settings(path) if path else {}


def read(data: str, **columns: str | None) -> Corpus | BagSet:
    corpus = load(data, **columns)
    for entry in corpus.skipped[:10]:
        say(f"Skipped {entry.where}: {entry.reason}")
    if len(corpus.skipped) > 10:
        say(f"Skipped {len(corpus.skipped) - 10:,} more.")
    if corpus.note and isinstance(corpus, BagSet):
        say(f"{corpus.name}: {corpus.note}")
    elif corpus.note:
        say(f"These pages are {corpus.note}; scores on them say nothing about real pages.")
    return corpus


def say(message: str) -> None:
    """One line on standard error. Control characters in users' text must not reach the terminal."""
    print("".join(c if c.isprintable() else " " for c in message), file=sys.stderr, flush=True)


@contextmanager
def progress(kind: Kind = TEXT) -> Iterator[None]:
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
                say(main)

        with listening(listen):
            yield
