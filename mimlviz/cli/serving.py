"""The commands that open a browser."""

import os
from pathlib import Path
from typing import Annotated

import typer

from mimlviz.cli.common import Data, Field, Scheduler, SettingsFile, read, say, settings_in
from mimlviz.data.bag_pages import kind_of
from mimlviz.evaluate.runners import SCHEDULER_VARIABLE, AtScheduler
from mimlviz.settings import Settings

Port = Annotated[int, typer.Option(min=0, max=65535, help="The first port to try; 0 takes any free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


def serve(
    data: Data = "sample",
    settings: SettingsFile = None,
    text: Field = None,
    title: Field = None,
    tags: Field = None,
    scheduler: Scheduler = None,
    port: Port = 8866,
    no_browser: NoBrowser = False,
) -> None:
    """Open the dashboard, on this machine only."""
    from mimlviz import serve as server

    given, columns = settings_in(settings), {"text": text, "title": title, "tags": tags}
    # So that bad data or settings are refused here, not in a browser tab.
    Settings(kind=kind_of(read(data, text=text, title=title, tags=tags)), **given)
    if scheduler is not None:
        AtScheduler(scheduler).check()
        os.environ[SCHEDULER_VARIABLE] = scheduler
    say("Starting the dashboard. Ctrl+C stops it.")
    server.serve(data, columns, given, port=port, browser=not no_browser)


def lab(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("mimlviz-notebooks"),
    port: Port = 8888,
    no_browser: NoBrowser = False,
) -> None:
    """Copy the notebooks to a folder, overwriting none, and open JupyterLab there."""
    from mimlviz import serve as server

    server.lab(folder, port=port, browser=not no_browser)
