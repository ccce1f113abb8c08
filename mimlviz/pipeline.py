"""Pages and settings in, fitted models out, with each stage cached by the settings it depends on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from mimlviz.bags.instances import Scaler
from mimlviz.bags.sections import Batch, Reader, Sections
from mimlviz.bags.tokens import Tokens, stop_words_of
from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.cache import MEMORY_BOUND, Cache, Stages
from mimlviz.core.classroom import in_class
from mimlviz.core.errors import InputError
from mimlviz.core.plugins import part_key, part_name
from mimlviz.core.records import Page, tag_matrix, tags_of
from mimlviz.core.settings import Settings
from mimlviz.learn.base import rank_constant_tags
from mimlviz.methods.base import Method, method_for
from mimlviz.storage.disk_cache import DiskCache


@dataclass(frozen=True, eq=False)
class Model:
    """Everything learnt from the training pages."""

    settings: Settings  # resolved
    reader: Reader
    fitted: Method
    tags: Sequence[str]
    stop_words: frozenset[str] = frozenset()

    def read(self, pages: Sequence[Page]) -> Sections:
        return self.reader.read(Batch.of(pages, self.settings.language, self.stop_words))

    def scores(self, sections: Sections, tags: Sequence[str]) -> Floats:
        """Scores for any list of tags. One that the model never saw ranks last."""
        column = {tag: at for at, tag in enumerate(self.tags)}
        columns = np.array([column.get(tag, -1) for tag in tags])
        scores = self.fitted.scores(sections)[:, columns]
        return rank_constant_tags(scores, never=columns < 0, always=np.zeros(len(tags), dtype=bool))


def fit_model(training: Batch, tags: Sequence[str], settings: Settings) -> Model:
    settings = settings.resolved()
    if not tags:
        raise InputError("No page has a tag, so there is nothing to learn from.")
    recipe = settings.recipe
    if settings.kind.text:
        reader = Reader.fit(training, settings, log_tf=recipe.log_tf, titles=recipe.titles)
    else:
        reader = Scaler.of(training, settings)
    fitted = method_for(settings, tags).fit(reader.read(training), tag_matrix(training.pages, tags))
    return Model(settings, reader, fitted, tags, stop_words_of(settings.language))


class Pipeline:
    """Fits models to parts of one list of pages, which it tokenises once.

    With `lasting`, its costly stages are also kept on disk, for other processes and other days.
    """

    def __init__(self, pages: Sequence[Page], *, lasting: bool = False) -> None:
        self.pages = pages
        self._cache = Cache(_memory_bound(pages), DiskCache(pages).get if lasting else None)
        self._own_parts: dict[tuple[str, str], object] = {}

    def batch(self, rows: Ints, training: Ints, language: str) -> Batch:
        """The pages in `rows`, for a model of the pages in `training`."""
        stages = Stages(self._cache, (language, training.tobytes(), rows.tobytes()))

        def take() -> Tokens:
            whole = self._cache.kept((language, "tokens"), lambda: Batch.of(self.pages, language).tokens)
            return whole.take(rows)

        return stages.get(
            "batch",
            (),
            lambda: Batch([self.pages[row] for row in rows], stages.kept("tokens", (), take), stages),
        )

    def model(self, training: Ints, settings: Settings) -> Model:
        """The model of every tag on the training pages. It has seen nothing of any other page."""
        self._drop_redefined(settings)
        batch = self.batch(training, training, settings.language)
        return batch.stages.get(
            "model", fit_key(settings), lambda: fit_model(batch, tags_of(batch.pages), settings)
        )

    def _drop_redefined(self, settings: Settings) -> None:
        for name in ("method", "segmenter", "distance"):
            if isinstance(part := settings[name], str | None):
                continue
            definition = type(part) if name == "method" else part
            earlier = self._own_parts.setdefault((name, part_name(part)), definition)
            if earlier is not definition:
                self._cache.drop(part_key(earlier))
                self._own_parts[name, part_name(part)] = definition


def _memory_bound(pages: Sequence[Page]) -> int:
    """A class's many kernels each keep little more than one fit needs, and lean on the disk."""
    one_fit = 8 * sum(len(page.text) for page in pages)
    return min(max(one_fit, 64 * 2**20), MEMORY_BOUND) if in_class() else MEMORY_BOUND


def fit_key(settings: Settings) -> Hashable:
    """Equal for settings that give the same model of the same pages and tags."""
    return settings.resolved().key(*(name for name in settings if name != "min_tag_pages"))
