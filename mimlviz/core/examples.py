"""A bag of numbers among a study's examples."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from mimlviz.core.arrays import Bag
from mimlviz.core.records import Page


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BagPage(Page):
    """A bag, unscaled, with its classes as tags. `picture` opens the picture that sbn made it from."""

    bag: Bag
    picture: Callable[[], Image.Image] | None = None

    # Two bags may agree in all that pages are compared by.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __repr__(self) -> str:
        return f"<Bag {self.id!r}: {self.bag.shape[0]:,} instances, classes {list(self.tags)}>"
