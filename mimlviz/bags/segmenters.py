"""Every way to cut pages, behind the one `segmenter` setting."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any

from mimlviz.bags.optimal import optimal_boundaries
from mimlviz.bags.sentences import boundaries_at
from mimlviz.bags.terms import Idf
from mimlviz.bags.tokens import Tokens
from mimlviz.bags.valleys import cut_curves, similarity_curves
from mimlviz.core.cache import Stages
from mimlviz.core.errors import InputError
from mimlviz.core.plugins import part_name, running
from mimlviz.core.progress import tracked
from mimlviz.core.records import Page
from mimlviz.core.settings import Settings

_STEP = "Cutting pages"


def cut_pages(
    pages: Sequence[Page], tokens: Tokens, idf: Idf, settings: Settings, stages: Stages
) -> list[list[int]]:
    """Each page's boundaries."""
    stems, block = tokens.stems, 2 * settings.window
    match settings.segmenter:
        case "texttiling":
            curves = stages.get(
                "curves",
                settings.window,
                lambda: similarity_curves(idf.weigh(stems), stems.offsets, settings.window),
            )
            return cut_curves(curves, settings.depth, settings.cutoff)
        case "headings":
            both = zip(tokens.sentences(pages), pages, strict=True)
            return [boundaries_at(sentences, page.section_starts or ()) for sentences, page in both]
        case "blocks":
            return [list(range(block, len(lengths), block)) for lengths in tokens.lengths]
        case "whole":
            return [[] for _ in pages]
        case "optimal":
            rows = list(pairwise(stems.offsets))
            return [optimal_boundaries(stems.matrix[start:stop]) for start, stop in tracked(_STEP, rows)]
        case own:
            return [_ask(own, sentences) for sentences in tracked(_STEP, list(tokens.sentences(pages)))]


def _ask(segmenter: Callable[[list[str]], Any], sentences: Sequence[str]) -> list[int]:
    with running(segmenter):
        boundaries = list(segmenter(list(sentences)))
    for at in boundaries:
        if isinstance(at, bool) or not isinstance(at, Integral) or not 0 <= int(at) <= len(sentences):
            raise InputError(
                f"{part_name(segmenter)} gave the boundary {at!r} for a page of {len(sentences)} sentences. "
                "A boundary is the index of a section's first sentence."
            )
    return sorted({int(at) for at in boundaries} - {0, len(sentences)})
