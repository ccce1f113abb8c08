"""The embedded sample: model-written and model-labelled pages of two to four passages, a tag to each."""

import tomllib
from importlib.resources import files
from itertools import accumulate

from mimlviz.core.records import Corpus, Page

NOTE = "model-written and model-labelled"
_KINDS = ("advice", "diary", "letters", "newsletter")
_BREAK = "\n\n"


def read_sample() -> Corpus:
    """A page's tags are its passages' tags in order, and `section_starts` their true boundaries."""
    pages = []
    for kind in _KINDS:
        source = (files(__name__) / f"{kind}.toml").read_text(encoding="utf-8")
        for number, entry in enumerate(tomllib.loads(source)["page"], 1):
            texts = [passage["text"] for passage in entry["passage"]]
            pages.append(
                Page(
                    _BREAK.join(texts),
                    id=f"{kind}-{number}",
                    title=entry["title"],
                    tags=[passage["tag"] for passage in entry["passage"]],
                    section_starts=list(accumulate(len(text + _BREAK) for text in texts[:-1])),
                )
            )
    return Corpus(pages, name="sample", note=NOTE)
