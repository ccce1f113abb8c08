"""The valleys lesson's page, and the two readings of equation 3."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mimlviz.bags.sections import Batch
from mimlviz.core.arrays import Floats
from mimlviz.core.records import Page
from mimlviz.core.settings import Settings
from mimlviz.study.page import Cutting, cut_page

# Model-written: five sentences each on bread, bees and comets.
TEXT = (
    "Bread starts as flour, water and yeast. Knead the flour and water into dough. "
    "The yeast makes the dough rise. Bake the dough in a hot oven. The oven turns dough into warm bread.\n\n"
    "Bees leave the hive on warm days. The bees gather nectar from flowers. In the hive, nectar becomes "
    "honey. Honey feeds the bees in winter. Bees guard the honey in their hive.\n\n"
    "A comet may cross the night sky. The comet is a ball of ice and dust. The sun boils the comet's ice. "
    "Dust streams out as a long tail. The comet's tail points away from the sun."
)


@lru_cache(maxsize=16)
def cut_text(text: str, window: int, cutoff: float) -> Cutting:
    """Blank lines mark the author's breaks, so that an edited text has them too. TextTiling ignores them."""
    starts = [match.end() for match in re.finditer(r"\S[^\S\n]*\n\s*\n\s*(?=\S)", text)]
    batch = Batch.of([Page(text, section_starts=tuple(starts))], "en")
    return cut_page(batch, None, Settings(window=window, cutoff=cutoff))


@dataclass(frozen=True, eq=False)
class Threshold:
    """Equation 3: the depths that it averages, its result, and the page as that cuts it."""

    depths: Floats
    value: float | None
    cutting: Cutting


def over_valleys(cutting: Cutting) -> Threshold:
    return Threshold(cutting.curve.valleys.depths, cutting.curve.valleys.threshold, cutting)


def over_all_gaps(cutting: Cutting) -> Threshold:
    """As printed: gaps that are not valleys count as depth 0, and any gap deeper than the result is cut."""
    curve = cutting.curve
    depths = np.zeros_like(curve.similarity)
    depths[curve.valleys.gaps] = curve.valleys.depths
    if not len(depths):
        return Threshold(depths, None, cutting)
    value = float(depths.mean() + curve.settings.cutoff * depths.std())
    boundaries = (np.flatnonzero(depths > value) + 1).tolist()
    return Threshold(depths, value, replace(cutting, boundaries=boundaries))
