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
from mimlviz.cli.common import Data, Field, SettingsFile, progress, read, say, settings_in
from mimlviz.cli.measuring import evaluate, report, reproduce
from mimlviz.cli.serving import lab, serve
from mimlviz.cli.sources import fetch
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
for _command in (serve, lab, evaluate, report, reproduce, fetch):
    app.command()(_command)


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    """See, and change, why a page gets its tags. With no command, opens the dashboard on the sample."""
    if context.invoked_subcommand is None:
        serve()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows console may lack a tag's letters
    try:
        app()
    except InputError as error:
        say(f"mimlviz: {error}")
        sys.exit(2)
