"""Working a view with no browser."""

import json
from html.parser import HTMLParser

from mimlviz.ui.widgets import Card, descendants


def find(root, name):
    """The first widget with this CSS class."""
    return next(widget for widget in descendants(root) if name in widget._dom_classes)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.buttons, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if "data-act" in (given := dict(attributes)):
            self.buttons.append((given["data-act"], json.loads(given["data-value"])))

    def handle_data(self, data):
        self.text += data


def cards(root):
    return [widget for widget in dict.fromkeys(descendants(root)) if isinstance(widget, Card)]


def text_of(root):
    return " ".join(Parsed(card.html).text for card in cards(root))


def click(root, action, nth=0):
    """Press the nth button with this action, and return its value."""
    card, value = [
        (card, v) for card in cards(root) for act, v in Parsed(card.html).buttons if act == action
    ][nth]
    card.act(action, value)
    return value


def trace(plot, name):
    return next(one for one in [*plot.spec["data"], *plot.overlay] if one["name"] == name)


def go_to(view, tab):
    find(view, "mv-masthead").act("tab", tab)
    return find(view, f"mv-{tab.lower()}")
