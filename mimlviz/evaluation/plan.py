"""How an evaluation divides the pages, and what it leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mimlviz.core.arrays import Ints
from mimlviz.core.errors import InputError
from mimlviz.core.examples import BagPage
from mimlviz.core.kinds import Kind, count
from mimlviz.core.records import Corpus, Page, originals, tags_of
from mimlviz.core.settings import MIN_TAG_PAGES
from mimlviz.evaluation.outcome import Outcome
from mimlviz.evaluation.protocol import N_FOLDS, Part, Split, folds, scored_tags, tagged_rows, telling_tags
from mimlviz.methods.tag_list import TagList

NEWEST, DASHBOARD = "newest", "dashboard"


@dataclass(frozen=True, eq=False)
class Plan:
    """The tags that are scored, and the rows of each fit."""

    pages: Sequence[Page]  # with those of any other data after them
    learnt: Sequence[Page]  # the same, as the models get them
    tags: Sequence[str]
    parts: Sequence[Part]
    judging: Sequence[Part]  # for the pages with judged passages, if there are any
    tag_list: TagList | None
    how: str  # the pages were held out
    notes: Sequence[str]  # on what was left out, or could not be learnt
    n_untagged: int  # pages left out because they had no tag, or only dropped ones
    n_unseen_uses: int  # on held-out pages, of tags that no training page has

    def scored(self, outcome: Outcome) -> str:
        kind = outcome.settings.kind
        return f"{count(len(outcome.rows), kind.page)} {self.how} on {count(len(self.tags), kind.tag)}"


def make_plan(
    pages: Sequence[Page],
    kind: Kind,
    *,
    test: str | Corpus | None = None,
    hold_out: int | None = None,
    min_tag_pages: int | None = None,
    tag_list: TagList | None = None,
) -> Plan:
    """`test` is NEWEST, DASHBOARD or other data. With none, the pages held out are random."""
    if hold_out is not None and test is not None:
        raise InputError(kind.say("Hold out random {pages} or name the test {pages}, not both."))
    n_own, least, notes = len(pages), min_tag_pages or MIN_TAG_PAGES, list[str]()
    if isinstance(test, Corpus):
        _check_alike(pages, test)
        pages = Corpus([*pages, *test.pages]).pages  # so that a tag has one spelling in both
    if not (n_tags := len(tags_of(pages))):
        raise InputError(kind.say("No {page} has a {tag}, so there is nothing to evaluate."))
    # As for a Tagger, the only tag has the untagged pages as its negatives.
    every: Ints = np.arange(len(pages))
    learnt = pages
    tagged = rows = every if n_tags == 1 else tagged_rows(pages)
    tags: Sequence[str] = telling_tags(pages, least)
    if split := Split.of(pages) if test == DASHBOARD else None:
        tags, least = scored_tags(pages, split.validation, min_tag_pages)
    if not tags:
        raise InputError(
            kind.say("No {tag} is on {n} {pages} or more. Lower the limit with --min-tag-pages.", n=least)
        )
    if len(tags) > 1 and not split:  # as in Shen et al., rare tags go before training
        scored = set(tags)
        learnt = [replace(page, tags=[tag for tag in page.tags if tag in scored]) for page in pages]
        rows = tagged_rows(learnt)
    n_untagged, judged = len(pages) - len(rows), np.flatnonzero([bool(page.passages) for page in pages])

    if test is None:
        old, how = every, "held out at random" if hold_out else f"in {N_FOLDS} folds"
        parts = given = folds(rows, hold_out, pages=learnt, kind=kind, tags=tags)
        judging = _judging(pages, rows, judged)
    else:
        if split:
            old, new, how = split.training, np.setdiff1d(every, split.test), "kept for validation"
        elif isinstance(test, Corpus):
            old, new, how = every[:n_own], every[n_own:], f"of “{test.name}”"
        else:
            old, new, how = _by_date(pages, tagged, kind, notes)
        new = _without_copies(pages, old, np.setdiff1d(new, old), kind, notes)
        training, held = np.intersect1d(old, rows), np.intersect1d(new, rows)
        if not len(held) or not (len(training) or tag_list):
            lacks = "No {side} {page} has a {tag} that is on {n} {pages} or more."
            raise InputError(kind.say(lacks, side="training" if len(held) else "test", n=least))
        parts, given, judging = [(training, held)], [(old, new)], [(training, np.intersect1d(new, judged))]

    unseen = _unseen_uses(pages, given)
    if test is not None and (any(unseen) or not split):
        never = "Training never saw the {tag} in {n:,} of the {all:,} uses there ({share:.0%})."
        notes.insert(0, kind.say(never, n=sum(unseen), all=len(unseen), share=np.mean(unseen)))
    notes += _dropped(pages, tags, kind, least, 0 if split else n_untagged)
    helping = (
        np.setdiff1d(old, [*tagged, *judged]) if tag_list else every[:0]
    )  # with a list, untagged pages help
    parts, judging = ([(np.union1d(a, helping), b) for a, b in some if len(b)] for some in (parts, judging))
    return Plan(pages, learnt, tags, parts, judging, tag_list, how, notes, n_untagged, sum(unseen))


def _judging(pages: Sequence[Page], rows: Ints, judged: Ints) -> list[Part]:
    """Train on the pages with no judged passage or, where those are the fewer, in folds."""
    first = np.array(originals(pages)) if len(judged) else np.arange(len(pages))
    groups = np.array_split(judged, 1 if 2 * np.isin(rows, judged).sum() <= len(rows) else N_FOLDS)
    return [(rows[~np.isin(first[rows], first[group])], group) for group in groups]


def _check_alike(pages: Sequence[Page], test: Corpus) -> None:
    def holds(page: Page) -> str:
        return f"bags of {count(page.bag.shape[1], 'feature')}" if isinstance(page, BagPage) else "text"

    if pages and test.pages and (ours := holds(pages[0])) != (theirs := holds(test.pages[0])):
        raise InputError(f"Cannot train on {ours} and test on {test.name}, which holds {theirs}.")


def _by_date(pages: Sequence[Page], rows: Ints, kind: Kind, notes: list[str]) -> tuple[Ints, Ints, str]:
    """A day's pages stay together, so that no training page is as new as a test page."""
    days = sorted(date for row in rows if (date := pages[row].date))
    if len(days) < N_FOLDS:
        raise InputError(
            kind.say(
                "Testing on the newest needs {n} {tagged} {pages} with a date; there are {have}. "
                "A date is read from front matter, a date column or the file's name.",
                n=N_FOLDS,
                have=len(days),
            )
        )
    if not (later := [day for day in days[-round(len(days) / 5) :] if day > days[0]]):
        raise InputError(kind.say("Every {page} has the date {day}, so none is the newest.", day=days[0]))
    if undated := len(rows) - len(days):
        notes.append(f"Trained also on {count(undated, kind.page)} with no date, which may be newer.")
    new = np.array([(page.date or days[0]) >= later[0] for page in pages])
    return np.flatnonzero(~new), np.flatnonzero(new), f"dated {later[0]} or later"


def _without_copies(pages: Sequence[Page], old: Ints, new: Ints, kind: Kind, notes: list[str]) -> Ints:
    first = np.array(originals([pages[row] for row in (*old, *new)])[len(old) :])
    if n_copies := int((first < len(old)).sum()):
        if n_copies == len(new):
            raise InputError(kind.say("Every test {page} is also a training {page}. Test on other data."))
        notes.append(f"Left out {count(n_copies, 'test page')} with the text of a training page.")
    return new[first >= len(old)]


def _unseen_uses(pages: Sequence[Page], parts: Sequence[Part]) -> list[bool]:
    """For each use of a tag on a held-out page, whether no training page has it."""
    unseen = []
    for training, held in parts:
        seen = set(tags_of(pages[row] for row in training))
        unseen += [tag not in seen for row in held for tag in pages[row].tags]
    return unseen


def _dropped(
    pages: Sequence[Page], tags: Sequence[str], kind: Kind, least: int, n_untagged: int
) -> list[str]:
    common = tags_of(pages, least)
    everywhere = sorted(set(common) - set(tags))
    notes = [kind.say("“{it}” is on every {page}, so it is not scored.", it=t) for t in everywhere]
    if (n_rare := len(tags_of(pages)) - len(common)) or n_untagged:
        bare = f", and {count(n_untagged, kind.page)} with no {kind.tag} left" if n_untagged else ""
        notes.append(f"Dropped {count(n_rare, kind.tag)} on fewer than {count(least, kind.page)}{bare}.")
    return notes
