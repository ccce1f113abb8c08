"""A BagSet as the pages that a study selects and splits."""

from collections.abc import Sequence
from functools import partial

from mimlviz.core.bagset import BagSet
from mimlviz.core.examples import BagPage
from mimlviz.core.records import Corpus, Page
from mimlviz.core.settings import BAG_RECIPES, JOINING, TEXT, Kind
from mimlviz.data.sets.digits import SIDE

SBN_SHAPE = (9, 15)


def kind_of(data: Corpus | BagSet) -> Kind:
    if isinstance(data, Corpus):
        return TEXT
    one_size = len({bag.shape[0] for bag in data.bags}) == 1
    recipes = {name: recipe for name, recipe in BAG_RECIPES.items() if one_size or name not in JOINING}
    if data.pictures is not None and all(bag.shape == SBN_SHAPE for bag in data.bags):
        return Kind(recipes, page="picture", section="patch", tag="class")
    if data.name == "digits" and data.note and data.bags[0].shape[1] == SIDE**2:
        return Kind(recipes, page="picture", section="digit", tag="class")
    return Kind(recipes, page="bag", section="instance", tag="class")


def as_corpus(data: Corpus | BagSet) -> Corpus:
    if isinstance(data, Corpus):
        return data
    noun, names = kind_of(data).page.capitalize(), _as_tags(data.label_names)
    pages = [
        BagPage(
            "",
            id=name,
            title=f"{noun} {name}" if name.isdigit() else name,
            tags=[tag for tag, has in zip(names, labels, strict=True) if has],
            bag=bag,
            picture=None if data.pictures is None else partial(data.pictures.__getitem__, at),
        )
        for at, (name, bag, labels) in enumerate(zip(data.ids, data.bags, data.labels, strict=True))
    ]
    return Corpus(pages, skipped=data.skipped, name=data.name, note=data.note, format="bags")


def _as_tags(names: Sequence[str]) -> list[str]:
    """Tags that differ only in case or spacing are one tag, but such classes must stay apart."""
    tags: dict[str, str] = {}
    for name in names:
        [tag] = Page("", tags=[name]).tags or ["(no name)"]
        while tag.casefold() in tags:
            tag += "′"
        tags[tag.casefold()] = tag
    return list(tags.values())
