"""Pages read into bags of section vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from mimlviz.bags.segmenters import cut_pages
from mimlviz.bags.terms import Idf, Vocabulary, fit_vocabulary
from mimlviz.bags.tokens import Tokens, tokenise
from mimlviz.core.arrays import Bools, Floats, Ints, Sparse, offsets_of, sum_rows
from mimlviz.core.cache import Stages
from mimlviz.core.errors import InputError
from mimlviz.core.examples import NO_TEXT, are_bags
from mimlviz.core.records import Page
from mimlviz.core.settings import CUTTING, Settings
from mimlviz.core.stack import Stack


@dataclass(frozen=True, eq=False)
class Batch:
    """Pages with their words, and the place where anything computed from them is cached."""

    pages: Sequence[Page]
    counted: Tokens | None  # None for bags of numbers
    stages: Stages

    @classmethod
    def of(cls, pages: Sequence[Page], language: str, stop_words: frozenset[str] | None = None) -> "Batch":
        """A batch that caches nothing."""
        if are_bags(pages):
            return cls(pages, None, Stages())
        tokens = tokenise([p.text for p in pages], [p.title for p in pages], language, stop_words)
        return cls(pages, tokens, Stages())

    @property
    def tokens(self) -> Tokens:
        if self.counted is None:
            raise InputError(NO_TEXT)
        return self.counted

    @property
    def sentences(self) -> Iterator[list[str]]:
        return self.tokens.sentences(self.pages)

    def take(self, pages: Ints) -> "Batch":
        return Batch([self.pages[at] for at in pages], self.counted and self.counted.take(pages), Stages())

    def joined(self, other: "Batch") -> "Batch":
        a, b = self.tokens, other.tokens
        counts = a.words.joined(b.words), a.stems.joined(b.stems), a.titles.joined(b.titles)
        return Batch([*self.pages, *other.pages], Tokens([*a.lengths, *b.lengths], *counts), Stages())

    def idf(self) -> Idf:
        """The idf of stems that TextTiling uses, when these are the training pages."""
        stems = self.tokens.stems
        return self.stages.get("idf", (), lambda: Idf.fit(stems.whole_pages.matrix, stems.terms))


@dataclass(frozen=True, eq=False)
class Sections:
    """What any method is given: a bag of rows for each page. Bags of numbers have no more than this."""

    batch: Batch
    bags: Stack  # a row per section
    stages: Stages

    @property
    def pages(self) -> Sequence[Page]:
        return self.batch.pages

    @cached_property
    def measured(self) -> dict[object, Floats]:
        """Where there is no cache, a method may keep here what it is asked several times about one page."""
        return {}

    @cached_property
    def in_bag(self) -> Bools:
        """Which sections are instances."""
        return np.ones(self.bags.offsets[-1], dtype=bool)

    @cached_property
    def instances(self) -> Stack:
        """The bags between which distances are measured."""
        if self.in_bag.all():
            return self.bags
        return Stack(
            self.bags.instances[np.flatnonzero(self.in_bag)], offsets_of(self.in_bag)[self.bags.offsets]
        )

    def only(self, page: int) -> "Sections":
        """One of the pages by itself."""
        return Sections(self.batch.take(one := np.array([page])), self.bags.take(one), Stages())

    def known(self, *, titles: bool) -> Bools:
        """Which pages hold something that the model knows."""
        return np.ones(len(self.pages), dtype=bool)

    def instance_sections(self, page: int) -> Ints:
        """The section that each instance of the page's bag comes from."""
        return np.flatnonzero(self.in_bag[self.bags.offsets[page] : self.bags.offsets[page + 1]])

    def spans(self, page: int) -> list[tuple[int, int]]:
        """Where each section starts and ends in the page's text. A row of numbers covers none."""
        return [(0, 0)] * int(self.bags.sizes[page])

    def texts(self, page: int) -> list[str]:
        return [self.pages[page].text[start:end] for start, end in self.spans(page)]


@dataclass(frozen=True, eq=False)
class TextSections(Sections):
    """Those of text, with the cuts and the counts behind the rows."""

    boundaries: Sequence[Sequence[int]]
    vocabulary: Vocabulary
    counts: Sparse  # a row of term counts per section
    title_counts: Sparse  # and one per page

    @cached_property
    def in_bag(self) -> Bools:
        """The sections with a term or, on a page with no term at all, the first.

        A row of zeros lies nearer to every section than most sections lie to each other. Any page with one
        would be every other page's neighbour.
        """
        kept = np.diff(self.counts.indptr) > 0
        starts = self.bags.offsets[:-1]
        kept[starts] |= ~np.logical_or.reduceat(kept, starts)
        return np.asarray(kept)

    def only(self, page: int) -> "TextSections":
        if len(self.pages) == 1:
            return self
        one, rows = np.array([page]), slice(*self.bags.offsets[page : page + 2])
        cut = [self.boundaries[page]], self.vocabulary, self.counts[rows], self.title_counts[one]
        return TextSections(self.batch.take(one), self.bags.take(one), Stages(), *cut)

    def known(self, *, titles: bool) -> Bools:
        telling = self.vocabulary.telling
        in_text = np.add.reduceat(self.counts @ telling, self.bags.offsets[:-1])
        return np.asarray(in_text + titles * (self.title_counts @ telling) > 0)

    def spans(self, page: int) -> list[tuple[int, int]]:
        starts = [0, *accumulate(self.batch.tokens.lengths[page])]
        return list(pairwise([0, *map(starts.__getitem__, self.boundaries[page]), starts[-1]]))


@dataclass(frozen=True, eq=False)
class Reader:
    """What reading a page takes from the training pages: idf for the cuts, and the vocabulary."""

    settings: Settings
    idf: Idf
    vocabulary: Vocabulary
    key: tuple[int | str, bool, bool]

    @classmethod
    def fit(cls, training: Batch, settings: Settings, *, log_tf: bool, titles: bool) -> "Reader":
        key = (settings.n_terms, log_tf, titles)
        vocabulary = training.stages.get(
            "vocabulary",
            key,
            lambda: fit_vocabulary(training.tokens, settings.n_terms, log_tf=log_tf, titles=titles),
        )
        return cls(settings, training.idf(), vocabulary, key)

    def read(self, batch: Batch) -> TextSections:
        cutting = self.settings.key(*CUTTING)
        stages = batch.stages.under(cutting, self.key)

        def sections() -> TextSections:
            boundaries = batch.stages.kept(
                "cuts",
                cutting,
                lambda: cut_pages(batch.pages, batch.tokens, self.idf, self.settings, batch.stages),
            )
            pages = batch.tokens.words.offsets
            offsets = offsets_of([len(cuts) + 1 for cuts in boundaries])
            firsts = np.array([first for cuts in boundaries for first in (0, *cuts)], dtype=np.int64)
            edges = np.append(firsts + np.repeat(pages[:-1], np.diff(offsets)), pages[-1])
            counts = sum_rows(self.vocabulary.count(batch.tokens.words), edges[:-1], edges[1:])
            counts.sort_indices()
            titles = self.vocabulary.count(batch.tokens.titles)
            bags = Stack(self.vocabulary.vectors(counts), offsets)
            return TextSections(batch, bags, stages, boundaries, self.vocabulary, counts, titles)

        return stages.get("sections", (), sections)
