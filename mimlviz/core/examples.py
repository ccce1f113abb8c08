"""A bag of numbers among a study's examples."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PIL import Image

from mimlviz.core.arrays import Bag
from mimlviz.core.records import Page


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BagPage(Page):
    """A bag, unscaled, with its classes as tags. `picture` opens the picture that it was made from."""

    bag: Bag
    picture: Callable[[], Image.Image] | None = None
    true_tags: tuple[str, ...] | None = None  # where its tags are known to be wrong
    remade: dict[str, Bag] = field(default_factory=dict)  # other kinds of bag, once made from the picture

    # Two bags may agree in all that pages are compared by.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __repr__(self) -> str:
        return f"<Bag {self.id!r}: {self.bag.shape[0]:,} instances, classes {list(self.tags)}>"
