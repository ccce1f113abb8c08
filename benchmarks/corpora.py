"""The real corpora, and larger ones made from them."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mimlviz import Corpus, Page, load
from mimlviz.core.records import tags_of

DIGITALGOV, SCHOOLS = "text/digitalgov.jsonl.gz", "text/schools_wikipedia.jsonl.gz"
_600_WORDS = re.compile(r"\s*+(?:\S++\s*+){600}")


def digitalgov(data: Path) -> Corpus:
    return load(data / DIGITALGOV)


def schools(data: Path) -> Corpus:
    return load(data / SCHOOLS)


def with_more_tags(pages: Sequence[Page], n_tags: int) -> list[Page]:
    """Make up the number with tags for words that are on 10 to 60 pages. Only good for timing."""
    words = [set(re.findall(r"\b[a-z]{6,}\b", page.text)) for page in pages]
    real = {tag.casefold() for tag in tags_of(pages)}
    counts = Counter(word for own in words for word in own - real)
    fitting = sorted(word for word, count in counts.items() if 10 <= count <= 60)
    added = set(random.Random(0).sample(fitting, n_tags - len(real)))
    return [
        replace(page, tags=[*page.tags, *sorted(own & added)]) for page, own in zip(pages, words, strict=True)
    ]


def pieces(pages: Sequence[Page]) -> list[Page]:
    """Every whole run of 600 words, with its article's title and tags. An article's pieces stay together."""
    cut = []
    for page in random.Random(0).sample(list(pages), len(pages)):
        at = 0
        while piece := _600_WORDS.match(page.text, at):
            cut.append(replace(page, id=f"{page.id}@{at}", text=piece[0], section_starts=None))
            at = piece.end()
    return cut
