"""What a page with no kernel is built from: every state is drawn beforehand, and switches choose."""

import json

from markupsafe import Markup

from mimlviz.ui.html import el
from mimlviz.ui.theme import Figure


def embedded(value: object) -> Markup:
    """Data for the element that holds it."""
    packed = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return el("script", Markup(packed), type="application/json")


def plot(classes: str, spec: Figure, label: str, **switches: str) -> Markup:
    """`switches` names the one that a click or a hover sets to a point's customdata."""
    return el(f"div.mv-plot.{classes}", embedded(spec), data_label=label, data_sets=json.dumps(switches))


def when(switch: str, value: object, now: object, *children: object, classes: str = "") -> Markup:
    """Content that shows while a switch has this value. It starts at `now`."""
    hidden = None if value == now else ""
    return el(f"div.{classes}", *children, data_switch=switch, data_when=json.dumps(value), hidden=hidden)
