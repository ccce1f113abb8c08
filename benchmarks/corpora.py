"""Larger corpora made from the real ones."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from mimlviz import Page

_600_WORDS = re.compile(r"\s*+(?:\S++\s*+){600}")


def pieces(pages: Sequence[Page]) -> list[Page]:
    """Every whole run of 600 words, with its article's title and tags. An article's pieces stay together."""
    cut = []
    for page in random.Random(0).sample(list(pages), len(pages)):
        at = 0
        while piece := _600_WORDS.match(page.text, at):
            cut.append(replace(page, id=f"{page.id}@{at}", text=piece[0], section_starts=None))
            at = piece.end()
    return cut
