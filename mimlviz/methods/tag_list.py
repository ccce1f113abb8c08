"""Learning from a list of tags: their names and descriptions, untagged pages, and any tagged ones."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from mimlviz.bags.sections import TextSections
from mimlviz.bags.terms import Vocabulary, document_frequency, smooth_idf
from mimlviz.bags.tokens import columns_of
from mimlviz.core.arrays import Bools, Floats, Ints, dense, sample_of, unit_rows
from mimlviz.core.errors import InputError
from mimlviz.core.records import Page
from mimlviz.learn.least_squares import fit_least_squares
from mimlviz.learn.linear import kernel_times, products
from mimlviz.methods.weighted_sections import SPREAD, TAG_SPREAD, WeightedSections

TagList = Iterable[str] | Mapping[str, str | None]

# For section-svm's logistic model, as fitted to four sites with few tagged pages. Two features are added:
# the score from the pages that are like the name, and the kernel with the name itself.
PRIOR = np.array([2.0, 6.0, 1.0, -0.7, 0.3, 0.25, 0.2, 0.6, 0.8, 11.0])
_SPREADS = np.array([[*SPREAD, 0.4, 8.0], [*TAG_SPREAD, 0.0, 0.0]])
_SURE_PAGES = 100  # with so many tagged pages, the shared weights have half of their usual freedom
FADE = 10  # a tag with so many pages leans half as much on those two
TAGS_A_PAGE, PRIOR_PAGES = 2.5, 25  # what is assumed of how common a tag is, and how many pages that is worth
_SETTLED_PAGES = 400
_MOST_SEEDED = 3000
_SEED_C = 0.1


def descriptions_of(tag_list: Any) -> dict[str, str]:
    """Each listed tag, spelt as a page would spell it, with its description or else ""."""
    if isinstance(tag_list, str | bytes) or not isinstance(tag_list, Iterable):
        raise InputError("tag_list must be a list of names, or a mapping of each name to its description.")
    listed: dict[str, str] = {}
    for name, about in tag_list.items() if isinstance(tag_list, Mapping) else ((n, "") for n in tag_list):
        if not isinstance(about, str | None):
            raise InputError(f"The description of {name!r} must be a string, not {about!r}.")
        for tag in Page("", tags=[name]).tags:
            listed[tag] = about or listed.get(tag, "")
    return listed


def name_pages(tags: Sequence[str], descriptions: Mapping[str, str]) -> list[Page]:
    """A page for each tag, of its name and description. All come twice, as a term must be on two pages."""
    about = {tag.casefold(): text for tag, text in descriptions.items() if text}
    names = [(tag.replace("_", " "), about.get(tag.casefold(), "")) for tag in tags]
    return [Page(f"{name}: {text}", title=name) for name, text in names] * 2


class ListedSections(WeightedSections):
    """`section-svm`, on training pages that end in `name_pages`, and of which any may be untagged.

    All that it adds is linear in the kernel, so its scores, evidence and stored form are its parent's.
    """

    def learn(self, training: TextSections, labels: Bools) -> None:
        self.prepare(training, always=np.zeros(len(self.tags), dtype=bool))
        n_pages, tagged, counts = len(labels) - 2 * len(self.tags), labels.any(axis=1), labels.sum(axis=0)
        own, fade = n_pages + np.arange(len(self.tags)), FADE / (FADE + counts)
        seeded = sample_of(n_pages, _MOST_SEEDED)
        spread, like_name = self._spread_seeds(seeded, self._seeds(seeded, own, labels), n_pages)
        with_name = products(self.vectors[:n_pages], self.vectors[own])

        usual, n = min(TAGS_A_PAGE / len(self.tags), 0.3), tagged.sum()
        share = (counts + PRIOR_PAGES * usual) / (n + PRIOR_PAGES)
        # A tag that many tagged pages hardly use is more likely to be newer than they are than to be rare.
        share += usual * min(n / _SETTLED_PAGES, 1) * 0.3**counts
        priors = np.array([PRIOR, _SPREADS[0] * n / (n + _SURE_PAGES), _SPREADS[1]])
        mix = self.learn_from(
            np.flatnonzero(tagged), labels[tagged], share, priors, [like_name * fade, with_name * fade]
        )
        self.weights[seeded] += spread * fade * np.maximum(mix[:, 0], 0)
        self.weights[own, np.arange(len(own))] = fade * np.maximum(mix[:, 1], 0)

    def _seeds(self, rows: Ints, own: Ints, labels: Bools) -> Floats:
        """A first guess at some pages' tags, from the cosines of their stems with those of the names."""
        tokens = self.training.batch.tokens
        body, titles = tokens.stems.whole_pages, tokens.titles.stemmed(self.settings.language)
        stems = Vocabulary(body.terms, smooth_idf(len(labels), document_frequency(body.matrix)), log_tf=True)
        text, title = stems.vectors(body.matrix), stems.vectors(titles.over(columns_of(body.terms)))
        names = unit_rows(text[own] + title[own])
        cosines = dense((text[rows] + 0.05 * title[rows]) @ names.T)
        cosines[:, names.sum(axis=1) == 0] = 0.1
        named = self.names.features(self.training.batch, rows)[..., 0]
        cosines *= named + (names.sum(axis=1) > 0)  # a name with no stem, such as C++, counts only whole
        return np.asarray(unit_rows(unit_rows(cosines**2) + labels[rows]))

    def _spread_seeds(self, rows: Ints, seeds: Floats, n_pages: int) -> tuple[Floats, Floats]:
        """The weights of SVMs fitted to the guesses, and every page's score from them when left out."""
        if len(rows) < 2:
            return np.zeros(seeds.shape), np.zeros((n_pages, seeds.shape[1]))
        svms = fit_least_squares(products(self.vectors[rows], self.vectors[rows]), seeds, _SEED_C)
        scores = kernel_times(self.vectors[:n_pages], self.vectors[rows], svms.weights)
        scores[rows] = svms.left_out - (seeds.sum(axis=0) - seeds) / (len(rows) - 1)
        # A name of common words is like every page. Equal spreads stop its tag from leading everywhere.
        scale = len(rows) / (len(rows) + 10) / (scores.std(axis=0) + 0.1 * max(float(scores.std()), 0.02))
        return svms.weights * scale, scores * scale
