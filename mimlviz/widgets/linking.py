"""The dashboard's state, to and from a link."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from mimlviz.errors import InputError
from mimlviz.experiment.page import N_NEIGHBOURS
from mimlviz.experiment.study import Study
from mimlviz.figures.html import clip
from mimlviz.parts import part_name
from mimlviz.records import Page
from mimlviz.settings import Settings
from mimlviz.widgets.session import Session, State
from mimlviz.widgets.text import MAX_PASTED
from mimlviz.widgets.tune import TOOLS

LINKED = ("study", "settings", "tab", "page", "asked_tag", "neighbour", "colouring", "tool")


def capture(state: State) -> dict[str, Any]:
    """Of a user's own part a link can hold only the name, so opening it says that the part is missing."""
    where = {"text": state.page.text[:MAX_PASTED]} if state.row is None else {"page": state.page.id}
    shown = {"tag": state.asked_tag, "neighbour": state.neighbour, "colouring": state.colouring or None}
    shown["tool"] = state.tool or None
    captured = {"view": state.tab, "data": state.study.corpus.name} | where | shown | dict(state.settings)
    return {
        name: value if isinstance(value, str | int | float) else part_name(value)
        for name, value in captured.items()
        if value is not None
    }


def restore(
    session: Session,
    given: dict[str, Any],
    offered: Mapping[str, Callable[[], Study]],
    tabs: Collection[str],
    opening: Settings,
) -> list[str]:
    """Apply what can be applied, and list the rest. Data is looked up by name, never read from a path."""
    left_out: list[str] = []

    def take(name: str, allowed: Collection[Any], complaint: str) -> Any:
        value = given.pop(name, None)
        if value is None or (type(value) in (str, int) and value in allowed):
            return value
        left_out.append(complaint.format(f"“{clip(str(value), 40)}”"))
        return None

    tab = take("view", tabs, "there is no view {}")
    study = offered[take("data", offered, "this server does not offer the data {}") or next(iter(offered))]()
    by_id = {page.id: page for page in reversed(study.pages)}
    page = by_id.get(take("page", by_id, "there is no page {}"), study.opening_page)
    if isinstance(text := given.pop("text", None), str):
        page = Page(text[:MAX_PASTED], id="pasted")
    tag = take("tag", study.tags, "there is no tag {}")
    neighbour = take("neighbour", range(N_NEIGHBOURS), "there is no neighbour {}")
    colouring = take("colouring", range(len(study.tags) + 2), "there is no colouring {}")
    tool = take("tool", range(len(TOOLS)), "there is no tool {}")
    settings = Settings() if given else opening
    for name, value in given.items():
        try:
            settings |= {name: value}
        except InputError as error:
            left_out.append(clip(str(error), 160).rstrip("."))
    if study is session.study:
        session.change(settings)
    else:
        session.switch(study, settings)
    session.open(page, tag)
    session.update(tab=tab or "Explore", neighbour=neighbour, colouring=colouring or 0, tool=tool or 0)
    return left_out
