"""Bags of numbers in the pipeline, where scaling takes the place of cutting and counting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mimlviz.bags.patches import SHAPE, patches
from mimlviz.bags.sections import Batch, Sections
from mimlviz.core.arrays import Bag, Floats, compact, dense
from mimlviz.core.errors import InputError
from mimlviz.core.examples import BagPage
from mimlviz.core.progress import tracked
from mimlviz.core.records import Page
from mimlviz.core.settings import Settings
from mimlviz.core.stack import Stack, squarable, stacked


def bag_of(page: Page, settings: Settings | None = None) -> Bag:
    """The bag as it was given or, if the settings ask, its picture's patches."""
    if not isinstance(page, BagPage):
        raise InputError("This data is bags of numbers, so a text cannot be classified by it.")
    if settings is None or not _patched(settings):
        return page.bag
    if "patches" not in page.remade and page.picture:
        page.remade["patches"] = patches(page.picture())
    return page.remade["patches"]


def without_pictures(pages: Sequence[Page], candidates: Sequence[Settings]) -> list[Page]:
    """Pages for another process, with the bags that these settings need. Pictures are only at hand here."""
    for settings in filter(_patched, candidates):
        _bags(pages, settings)
    return [replace(page, picture=None) if isinstance(page, BagPage) else page for page in pages]


def _patched(settings: Settings) -> bool:
    return settings.kind.sbn and settings.picture_bags == "patches"


def _bags(pages: Sequence[Page], settings: Settings) -> Stack:
    each = tracked("Cutting pictures into patches", pages)
    return stacked([bag_of(page, settings) for page in each])


@dataclass(frozen=True, eq=False)
class Scaler:
    """What reading a bag takes from the training bags: each feature's least value and its spread."""

    settings: Settings
    low: Floats
    spread: Floats

    @classmethod
    def of(cls, training: Batch, settings: Settings) -> "Scaler":
        """Features run from 0 to 1 or, if the method asks, share a total variance of 1 equally."""
        values, standard = _unscaled(training, settings).instances, settings.recipe.standardised
        low, high = (dense(extreme).ravel() for extreme in (values.min(axis=0), values.max(axis=0)))
        spread = np.sqrt(_variances(values) * len(low)) if standard else high - low
        return cls(settings, low, np.where(high > low, spread, 1))

    def read(self, batch: Batch) -> Sections:
        stages = batch.stages.under("scaled", self.settings.recipe.standardised, _patched(self.settings))

        def instances() -> Sections:
            raw = _unscaled(batch, self.settings)
            if sparse.issparse(raw.instances):  # shifting would fill the matrix, and moves no distance
                values = compact(raw.instances.multiply(1 / self.spread).tocsr())
            else:
                values = (raw.instances - self.low) / self.spread
            return Sections(batch, Stack(values, raw.offsets), stages)

        return stages.get("sections", (), instances)


def _unscaled(batch: Batch, settings: Settings) -> Stack:
    if _patched(settings):
        values = batch.stages.kept("patches", (), lambda: _bags(batch.pages, settings).instances)
        return Stack(values, np.arange(0, len(values) + 1, SHAPE[0]))
    return batch.stages.get("unscaled", (), lambda: squarable(stacked(map(bag_of, batch.pages))))


def _variances(values: Bag) -> Floats:
    if not sparse.issparse(values):
        return np.asarray(values.var(axis=0))
    return np.asarray(np.maximum(values.power(2).mean(axis=0) - values.mean(axis=0) ** 2, 1e-300))
