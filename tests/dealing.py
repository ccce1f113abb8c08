"""Pages whose paragraphs have known tags, dealt from two real pages. The benchmarks use them too."""

import random
import re
from collections.abc import Sequence

from mimlviz.core.arrays import offsets_of
from mimlviz.core.records import JudgedPassage, Page

N_DEALT = 5  # paragraphs from each of two pages
_LEAST_WORDS = 10  # fewer make a heading or a caption, not a paragraph


def dealt_pages(pages: Sequence[Page], seed: int = 0) -> list[Page]:
    """Shuffle paragraphs of each page with those of one that shares no tag. Each keeps its page's tags."""
    chance, dealt = random.Random(seed), []
    split = [(page, [part for part in re.split(r"\n\s*\n", page.text) if _is_long(part)]) for page in pages]
    usable = [(page.tags, parts) for page, parts in split if page.tags and len(parts) >= N_DEALT]
    for own in usable:
        if not (others := [other for other in usable if set(own[0]).isdisjoint(other[0])]):
            continue
        pair = own, chance.choice(others)
        hand = [(part, tags) for tags, parts in pair for part in chance.sample(parts, N_DEALT)]
        chance.shuffle(hand)
        starts = offsets_of([len(part) + 2 for part, _ in hand]).tolist()
        passages = [
            JudgedPassage(at, at + len(part), tags) for at, (part, tags) in zip(starts, hand, strict=False)
        ]
        text = "\n\n".join(part for part, _ in hand)
        dealt.append(Page(text, tags=[*pair[0][0], *pair[1][0]], passages=passages))
    return dealt


def _is_long(paragraph: str) -> bool:
    return len(paragraph.split()) >= _LEAST_WORDS or len(paragraph) >= 8 * _LEAST_WORDS
