"""Programs written against a release keep working.

`released/*.json` each hold what `interface()` gave at a release. To add one, run this file there:
`uv run python tests/test_released.py > tests/released/COMMIT.json`.
"""

import dataclasses
import inspect
import json
import re
from pathlib import Path

import pytest
import typer

import mimlviz
from mimlviz.cli import app
from mimlviz.serve.installed import notebooks


def parameters(function):
    """As they would be written, with no annotation, and with only plain defaults spelt out."""
    found = []
    for one in inspect.signature(function).parameters.values():
        plain = one.default is one.empty or isinstance(one.default, str | int | float | tuple | None)
        found.append(one.replace(annotation=one.empty, default=one.default if plain else ...))
    return [("*," if one.kind is one.KEYWORD_ONLY else "") + str(one) for one in found if one.name[0] != "_"]


def members(name, thing):
    found = {name: parameters(thing) if callable(thing) else []}
    if inspect.ismodule(thing):
        for inner in thing.__all__:
            found |= members(f"{name}.{inner}", getattr(thing, inner))
    elif inspect.isclass(thing):
        own = {
            attribute
            for base in thing.__mro__
            if base.__module__.startswith("mimlviz")
            for attribute in [*vars(base), *getattr(base, "__annotations__", ())]
            if not re.match("_|set_.*_request", attribute)
        }
        for attribute in sorted(own):
            value = getattr(thing, attribute, None)
            found[f"{name}.{attribute}"] = parameters(value) if inspect.isroutine(value) else []
    return found


def interface():
    found = {}
    for name in mimlviz.__all__:
        thing = getattr(mimlviz, name)
        found |= {name: []} if name == "InputError" else members(name, thing)
    sample = mimlviz.load("sample")
    [suggestion] = mimlviz.Tagger().fit(sample).suggest(sample.pages[0], top=1)
    results = [suggestion, suggestion.evidence[0], mimlviz.TextTiling().segment(sample.pages[0].text)]
    for name, result in zip(["a suggestion", "evidence", "a segmentation"], results, strict=True):
        names = {*dir(result), *(field.name for field in dataclasses.fields(result))}
        found |= {f"{name}.{attribute}": [] for attribute in sorted(names) if attribute[0] != "_"}
    for name, command in typer.main.get_command(app).commands.items():
        found[f"mimlviz {name}"] = [
            (f"*,{flag}" if flag[0] == "-" else "ARGUMENT") + "=" * (not one.required)
            for one in command.params
            for flag in one.opts
        ]
    return found | {f"/voila/render/{path.name}": [] for path in sorted(notebooks().glob("*.ipynb"))}


def breaks(old, new):
    """Whether a call that suited the old parameters may not suit the new."""
    by_place = [[one for one in each if not one.startswith("*")] for each in (old, new)]
    by_name = {one.removeprefix("*,") for one in new}
    return (
        by_place[1][: len(by_place[0])] != by_place[0]
        or any(one.removeprefix("*,") not in by_name for one in old)
        or any("=" not in one and one not in old for one in new if not re.match(r"\*+\w", one))
    )


def test_what_counts_as_a_break():
    old = ["a", "b=1", "*,c=2"]
    assert not any(breaks(old, new) for new in (old, [*old, "*,d=3"], ["a", "b=1", "d=3", "c=2"]))
    broken = (
        ["a", "b=1"],
        ["a", "b=2", "*,c=2"],
        ["a", "*,b=1", "*,c=2"],
        [*old, "*,d"],
        ["b=1", "a", "*,c=2"],
    )
    assert all(breaks(old, new) for new in broken)


@pytest.mark.parametrize(
    "release", sorted((Path(__file__).parent / "released").glob("*.json")), ids=lambda p: p.stem
)
def test_names_arguments_flags_and_routes_are_kept(release):
    old, new = json.loads(release.read_text(encoding="utf-8")), interface()
    assert [name for name in old if name not in new] == []
    assert {name: new[name] for name in old if breaks(old[name], new[name])} == {}


if __name__ == "__main__":
    lines = [f" {json.dumps(name)}: {json.dumps(given)}" for name, given in interface().items()]
    print("{\n" + ",\n".join(lines) + "\n}")
