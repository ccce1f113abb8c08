"""Where pages name a tag."""

from collections.abc import Sequence

from mimlviz.arrays import Floats, dense
from mimlviz.bags.sections import Batch
from mimlviz.bags.tokens import count_words


class Names:
    def __init__(self, tags: Sequence[str], language: str) -> None:
        self._tags, self._language = tuple(tags), language
        self._stems = count_words([tags], language).stemmed(language)

    def count(self, batch: Batch) -> tuple[Floats, Floats]:
        """The sentences of each page's text that name each tag, and whether its title does."""
        needed = (self._stems.matrix > 0).astype(float)
        found = []
        for counts in (batch.tokens.stems, batch.tokens.titles.stemmed(self._language)):
            present = (counts.renamed(counts.terms, self._stems.terms).matrix > 0).astype(float) @ needed.T
            present.data = (present.data == needed.sum(axis=1)[present.indices]).astype(float)
            found.append(dense(type(counts)(present, (), counts.offsets).by_page()))
        return found[0], found[1]
