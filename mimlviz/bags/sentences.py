"""Sentences that, joined, give back the text."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sentencex import get_sentence_boundaries

from mimlviz.core.arrays import offsets_of


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Split a text into at least one sentence. White space stays with the sentence before it.

    >>> split_sentences("It rained.\\n\\nDr. Fox left.")
    ['It rained.\\n\\n', 'Dr. Fox left.']
    """
    # sentencex lists paragraph breaks as sentences and may drop white space, so only its offsets are used.
    starts = [
        entry["start_index"] + len(entry["text"]) - len(stripped)
        for entry in get_sentence_boundaries(language, text)
        if (stripped := entry["text"].lstrip())
    ]
    return [text[start:stop] for start, stop in pairwise([0, *starts[1:], len(text)])]


def boundaries_at(sentences: Sequence[str], offsets: Sequence[int]) -> list[int]:
    """Turn character offsets into boundaries, each at the nearest start of a sentence."""
    starts = offsets_of([len(sentence) for sentence in sentences])
    nearest = np.searchsorted((starts[:-1] + starts[1:]) / 2, offsets)
    return sorted(set(nearest.tolist()) - {0, len(sentences)})
