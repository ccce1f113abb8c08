"""Sentences that, joined, give back the text."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sentencex import segment

from mimlviz.core.arrays import offsets_of

# sentencex panics on a capital, a space of several bytes and a full stop, as French typography can give.
_WIDE_SPACE = r"[^\S\x00-\x7f]"
_STOP_AFTER_WIDE_SPACE = re.compile(rf"\.(?<=[A-Z\s]{_WIDE_SPACE}\.)")


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Split a text into at least one sentence. White space stays with the sentence before it.

    >>> split_sentences("It rained.\\n\\nDr. Fox left.")
    ['It rained.\\n\\n', 'Dr. Fox left.']
    """
    plain = re.sub(_WIDE_SPACE, " ", text) if _STOP_AFTER_WIDE_SPACE.search(text) else text
    # sentencex lists paragraph breaks as sentences and may drop white space, so only the starts are used.
    starts, at = [], 0
    for sentence in filter(None, map(str.strip, segment(language, plain))):
        starts.append(at := plain.index(sentence, at))
        at += len(sentence)
    return [text[start:stop] for start, stop in pairwise([0, *starts[1:], len(text)])]


def boundaries_at(sentences: Sequence[str], offsets: Sequence[int]) -> list[int]:
    """Turn character offsets into boundaries, each at the nearest start of a sentence."""
    starts = offsets_of([len(sentence) for sentence in sentences])
    nearest = np.searchsorted((starts[:-1] + starts[1:]) / 2, offsets)
    return sorted(set(nearest.tolist()) - {0, len(sentences)})
