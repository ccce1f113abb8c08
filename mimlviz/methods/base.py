"""What every method does: it learns, scores, shows its working, and is stored."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np
from scipy import sparse

from mimlviz.bags.sections import Sections
from mimlviz.core.arrays import Bools, Floats, Ints, Sparse, offsets_of, unit_rows
from mimlviz.core.errors import InputError
from mimlviz.core.progress import in_threads
from mimlviz.core.registry import Recipe
from mimlviz.core.settings import Settings
from mimlviz.core.stack import Stack
from mimlviz.learn.distances import instance_distances
from mimlviz.methods.left_out import LeftOut
from mimlviz.storage.model_zip import Stored

_ROWS_AT_ONCE = 512
Read = TypeVar("Read", bound=Sections)


@dataclass(frozen=True)
class Evidence:
    """A piece of a page and its share of a tag's score.

    `kind` is "section", "title" or "name" (the tag's name, where it occurs). `start` and `end` are offsets
    into the page's text, or None for what stands in the title.
    """

    kind: str
    text: str
    start: int | None
    end: int | None
    share: float


class Method(Recipe, ABC, Generic[Read]):
    """Subclasses give `summary`, `learn` and `scores`. An argument called `page` holds just one.

    A method that needs words reads `TextSections`. One that reads `Sections` also suits bags of numbers.
    """

    #: Whether scores are log-odds.
    probabilistic = False
    #: Whether shares are parts of a sum. If not, each is the score lost by leaving its section out.
    additive = False
    #: What a fit to many pages left out to stay fast, in words for the user.
    shortcut = ""
    #: Whether they are log-odds that were checked against left-out pages, and so can be taken at their word.
    calibrated = False
    #: Some training pages' best scores as if they were new, where the fit gives them for nothing.
    left_out: LeftOut | None = None

    def __init__(self, settings: Settings, tags: Sequence[str]) -> None:
        """`settings` are resolved. Either `fit` or `restore` comes next."""
        self.settings, self.tags = settings, tags

    def fit(self, training: Read, labels: Bools) -> Self:
        self.training = training
        self.pool: Ints = np.arange(len(training.pages))  # those that `distances` can measure to
        self.learn(training, labels)
        return self

    @abstractmethod
    def learn(self, training: Read, labels: Bools) -> None:
        """`labels` has a row per page and a column per tag. Every tag is on at least one page."""

    @abstractmethod
    def scores(self, sections: Read) -> Floats:
        """A row per page and a column per tag, finite, with the threshold at 0."""

    def evidence(self, page: Read, tags: Sequence[int]) -> list[list[Evidence]]:
        """For each of `tags`: the sections in page order, then anything else. Empty with no working."""
        return [[] for _ in tags]

    def evidence_each(self, sections: Read, tags: Ints) -> Iterator[list[list[Evidence]]]:
        """`evidence` for each page, for its own row of `tags`."""
        return (self.evidence(cast(Read, sections.only(page)), own) for page, own in enumerate(tags.tolist()))

    def known(self, sections: Read) -> Bools:
        """Which pages have a word that the method knows."""
        return sections.known(titles=self.titles)

    def saved(self) -> dict[str, Any]:
        """All that `scores` and `evidence` need, under the names in docs/reference/saved-models.md."""
        raise InputError(f"A tagger with the method {self.settings.method} cannot be saved.")

    def restore(self, stored: Stored) -> None:
        """Take what `saved` gave, in place of a fit. With no `training`, it has no pulls or distances."""
        raise NotImplementedError

    def pulls(self, page: Read, tag: int) -> Floats | None:
        """What each training page adds to the tag's score, where the score is such a sum."""
        return None

    @property
    def distance_key(self) -> Hashable:
        """Equal for two fits to the same sections when their `distances` are equal."""
        return "page vectors"

    def distances(self, sections: Read, among: Ints) -> Floats:
        """From each page to some training pages of the pool, as the method sees them."""
        vectors, others = self.page_vectors(sections), self.page_vectors(self.training)[among]
        runs = [slice(at, at + _ROWS_AT_ONCE) for at in range(0, vectors.shape[0], _ROWS_AT_ONCE)]
        return np.vstack(
            in_threads(
                self.settings.kind.say("Comparing {pages}"),
                lambda run: instance_distances(vectors[run], others),
                runs,
            )
        )

    def page_vectors(self, sections: Read) -> Sparse:
        return sections.stages.get("page vectors", (), lambda: unit_rows(sections.bags.sums()))


def method_for(settings: Settings, tags: Sequence[str]) -> Method[Sections]:
    """The method that resolved settings name, not yet fitted."""
    return cast(type[Method[Sections]], settings.recipe)(settings, tags)


def section_evidence(sections: Sections, shares: Floats, page: int = 0) -> list[Evidence]:
    text = sections.pages[page].text
    pieces = zip(sections.spans(page), shares.tolist(), strict=True)
    return [Evidence("section", text[start:end], start, end, share) for (start, end), share in pieces]


def instance_evidence(page: Sections, shares: Floats) -> list[Evidence]:
    """From a share per instance. A section with no terms is no instance, and adds nothing."""
    by_section = np.zeros(len(page.in_bag))
    by_section[page.in_bag] = shares
    return section_evidence(page, by_section)


def bags_without_each(bag: Any) -> Stack:
    """Bag i lacks instance i. A bag of one is left with a section that has no terms."""
    n = bag.shape[0]
    if n == 1:
        return Stack(sparse.csr_array(bag.shape), offsets_of([1]))
    return Stack(bag[np.nonzero(~np.eye(n, dtype=bool))[1]], offsets_of([n - 1] * n))
