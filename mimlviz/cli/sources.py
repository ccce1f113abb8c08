"""The commands that get data and look at it."""

from typing import Annotated

import typer

from mimlviz.cli.common import progress, say
from mimlviz.data.sets.catalogue import PUBLIC_SETS, public_set


def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of {', '.join(PUBLIC_SETS)}.")],
) -> None:
    """Show a public set's terms, download what is missing of it, and print its folder."""
    from mimlviz.data.fetch import public_sets as fetching

    entry = public_set(name)
    say(f"{entry.name}: {entry.summary}")
    say(f"Terms: {entry.terms}")
    with progress():
        place = fetching.fetch(name)
    print(place)
