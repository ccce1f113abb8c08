"""The part of a link after its #, which holds a view's state."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from mimlviz.core.errors import InputError

VERSION = 1
MAX_LENGTH = 2_000_000  # what Chromium allows an address


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def encode(state: Mapping[str, Any]) -> str:
    """Values are JSON, but a string that cannot be mistaken for JSON goes bare.

    The version comes last, so that a link which was cut short shows it.

    >>> encode({"page": "12", "depth": "peaks", "window": 4})
    'page=%2212%22&depth=peaks&window=4&v=1'
    """
    pairs = {
        name: value
        if isinstance(value, str) and _parsed(value) is value
        else json.dumps(value, separators=(",", ":"))
        for name, value in state.items()
    }
    return urlencode(pairs | {"v": VERSION}, safe="/,:")


def decode(link: str) -> dict[str, Any]:
    state = {name: _parsed(text) for name, text in parse_qsl(link[:MAX_LENGTH], keep_blank_values=True)}
    if "v" not in state:
        raise InputError("it is damaged or was cut short")
    if state.pop("v") != VERSION:
        raise InputError("it was made by another version of mimlviz")
    return state
