"""A passage cut to fit, around the words that speak for its tag."""

import re

from mimlviz.passages.located import Passage


def excerpt(passage: Passage, most: int) -> list[tuple[str, bool]]:
    """Runs of its text, each with whether it is such a word. The strongest is always among them."""
    text, spans = passage.text, [(w.start - passage.start, w.end - passage.start) for w in passage.words]
    start = max(min(spans[0][0] - most // 3, len(text) - most), 0)
    if start:
        start = text.find(" ", start, spans[0][0]) + 1 or start
    stop, runs = start + most, [("…" * bool(start), False)]
    if stop < len(text):
        stop = max(text.rfind(" ", max(stop - 20, spans[0][1]), stop), 0) or stop
    for first, last in sorted(spans):
        if start <= first and last <= stop:
            runs += (text[start:first], False), (text[first:last], True)
            start = last
    runs.append((text[start:stop] + "…" * (stop < len(text)), False))
    return [(re.sub(r"\s+", " ", run), is_word) for run, is_word in runs]
