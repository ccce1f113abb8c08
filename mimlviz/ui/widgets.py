"""The widgets that have a script of their own. Their traits hold the state; the scripts only draw."""

import gzip
import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Self

import ipywidgets as w
from anywidget import AnyWidget
from traitlets import Bool, Dict, Int, List, Unicode

from mimlviz.ui.assets import asset, plotly_js, stylesheet
from mimlviz.ui.store import Store


@cache
def _layout() -> w.Layout:
    """The style sheets do the laying out. A Layout for each widget would double those that a page loads."""
    return w.Layout()


class Part(AnyWidget):
    """A widget whose script sends messages of an action and a value."""

    def __init__(self, store: Store[Any], classes: str = "", **traits: Any) -> None:
        super().__init__(_dom_classes=classes.split(), layout=_layout(), **traits)
        self._store = store
        self._handlers: dict[str, Callable[[Any], None]] = {}
        self.on_msg(
            lambda _, sent, buffers: self.act(sent["act"], buffers[0] if buffers else sent.get("value"))
        )

    def on(self, **handlers: Callable[[Any], object]) -> Self:
        self._handlers |= {action: self._store.guard(handler) for action, handler in handlers.items()}
        return self

    def act(self, action: str, value: Any = None) -> None:
        if action in self._handlers:
            self._handlers[action](value)


class Card(Part):
    """HTML from `ui.html`, whose buttons send their actions."""

    _esm = asset("ui/table.js") + asset("ui/card.js")
    html = Unicode().tag(sync=True)

    def show(self, html: object) -> Self:
        self.html = str(html or "")
        return self

    def focus_on(self, action: str, value: object = None) -> None:
        """Give the keyboard's focus to one of the buttons."""
        self.send({"act": action, "value": json.dumps(value)})


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(plotly_js().encode(), compresslevel=4)


class Plot(Part):
    """A plotly figure, with overlaid traces and layout tweaks that can change without sending it again.

    It sends click, hover and leave with a point's customdata (or a cell's row and column), zoom, size,
    and arrow with the keys' direction, right and up, which is a step of ±1 unless it is handled.
    One copy of plotly.js serves the whole page; FigureWidget would send one a plot.
    """

    _esm = "".join(asset(f"ui/{name}.js") for name in ("dom", "draw", "save", "stills", "plot"))
    spec = Dict().tag(sync=True)
    overlay: "List[Any]" = List().tag(sync=True)
    tweaks = Dict().tag(sync=True)
    label = Unicode().tag(sync=True)
    title = Unicode().tag(sync=True)  # of the saved figure; by default the label's first sentence
    hovers = Bool().tag(sync=True)
    measures = Bool().tag(sync=True)  # whether it sends its size
    # The browser draws previews[at] in place of the spec. With `at` linked to a slider, it waits for nothing.
    previews = Dict().tag(sync=True)
    at = Int().tag(sync=True)

    def __init__(self, store: Store[Any], classes: str, label: str, **traits: bool) -> None:
        super().__init__(store, f"mv-plot {classes}", label=label, **traits)
        self.on(arrow=lambda direction: self.act("step", direction[0] or -direction[1]))
        self.on(library=lambda _: self.send({"act": "library"}, [_packed_plotly()]))


class Search(Part):
    """A search box that asks `find` for triples of a value, a label and a detail."""

    _esm = asset("ui/dom.js") + asset("ui/search.js")
    placeholder = Unicode().tag(sync=True)

    def __init__(
        self,
        store: Store[Any],
        placeholder: str,
        find: Callable[[str], list[tuple[Any, str, str]]],
        pick: Callable[[Any], object],
    ) -> None:
        super().__init__(store, "mv-search", placeholder=placeholder)
        self.on(query=lambda query: self.send({"query": query, "found": find(query)}), pick=pick)


class PageText(Part):
    """A page's sentences. `marks` holds the boundaries and whatever is lit; it changes far more often."""

    _esm = asset("ui/dom.js") + asset("views/explore/text.js")
    sentences: "List[str]" = List().tag(sync=True)
    marks = Dict().tag(sync=True)


class Shell(Part):
    """Brings the style sheet and the theme. Every panel holds it, so that each works alone."""

    _esm = "".join(asset(f"ui/{name}.js") for name in ("patience", "theme", "enlarge", "shell"))
    _css = stylesheet()


def box(classes: str, *children: w.Widget) -> w.Box:
    return w.Box(children, _dom_classes=classes.split(), layout=_layout())


def set_class(widget: w.DOMWidget, name: str, on: bool) -> None:
    (widget.add_class if on else widget.remove_class)(name)


def descendants(widget: w.Widget) -> Iterator[w.Widget]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from descendants(child)
