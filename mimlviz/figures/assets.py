"""The scripts and style sheets that ship with the package."""

from importlib.resources import files
from pathlib import Path

PLOTLY_JS = Path(str(files("plotly")), "package_data", "plotly.min.js")
_FIRST_SHEETS = ("base.css", "controls.css")


def asset(name: str) -> str:
    return (files("mimlviz") / "static" / name).read_text(encoding="utf-8")


def stylesheet() -> str:
    names = sorted(
        file.name for file in (files("mimlviz") / "static").iterdir() if file.name.endswith(".css")
    )
    return "\n".join(map(asset, dict.fromkeys([*_FIRST_SHEETS, *names])))


def plotly_js() -> str:
    return PLOTLY_JS.read_text(encoding="utf-8")
