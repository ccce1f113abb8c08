"""How an evaluation divides the pages, and what it leaves out."""

import datetime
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
    every = np.arange(len(pages))
    rows = every if n_tags == 1 else tagged_rows(pages)
    untagged, learnt, tags = np.setdiff1d(every, rows), pages, telling_tags(pages, least)

    if test == DASHBOARD:
        split = Split.of(pages)
        tags, least = scored_tags(pages, split.validation, min_tag_pages)
        part, how, unseen = (split.training, split.validation), "kept for validation", untagged
    elif isinstance(test, Corpus):
        part = _without_copies(pages, (rows[rows < n_own], rows[rows >= n_own]), kind, notes)
        how, unseen, untagged = f"of “{test.name}”", untagged[untagged >= n_own], untagged[untagged < n_own]
    elif test is not None:
        first, part = _by_date(pages, rows, kind, notes)
        part, how, unseen = _without_copies(pages, part, kind, notes), f"dated {first} or later", untagged[:0]
        untagged = untagged[[(pages[row].date or datetime.date.min) < first for row in untagged]]
    if not tags:
        raise InputError(
            kind.say("No {tag} is on {n} {pages} or more. Lower the limit with --min-tag-pages.", n=least)
        )
    if len(tags) > 1 and test != DASHBOARD:  # as in Shen et al., rare tags go before training
        scored = set(tags)
        learnt = [replace(page, tags=[tag for tag in page.tags if tag in scored]) for page in pages]
        rows = tagged_rows(learnt)

    judged = np.flatnonzero([bool(page.passages) for page in pages])
    if test is None:
        parts = folds(rows, hold_out, pages=learnt, kind=kind, tags=tags)
        how = "held out at random" if hold_out else f"in {N_FOLDS} folds"
        n_unseen, judging = _unseen_uses(pages, parts)[0], _judging(pages, rows, judged)
    else:
        training, held = (np.intersect1d(side, rows) for side in part)
        if not len(held) or not (len(training) or tag_list):
            needs = "Training and testing each need a {page} with a {tag} that is on {n} {pages} or more."
            raise InputError(kind.say(needs, n=least))
        parts, (n_unseen, n_uses) = [(training, held)], _unseen_uses(pages, [part])
        judging = [(training, np.intersect1d(judged, np.append(part[1], unseen)))]
        if n_unseen or test != DASHBOARD:
            new = "Training never saw the {tag} in {n:,} of the {all:,} uses there ({share:.0%})."
            notes.insert(0, kind.say(new, n=n_unseen, all=n_uses, share=n_unseen / max(n_uses, 1)))

    def helped(parts: Sequence[Part]) -> list[Part]:
        """With a list of tags, untagged pages help."""
        more = np.setdiff1d(untagged, judged) if tag_list else every[:0]
        return [(np.union1d(training, more), held) for training, held in parts if len(held)]

    n_untagged = len(pages) - len(rows)
    notes += _dropped(pages, tags, kind, least, n_untagged * (test != DASHBOARD))
    return Plan(
        pages, learnt, tags, helped(parts), helped(judging), tag_list, how, notes, n_untagged, n_unseen
    )


def _judging(pages: Sequence[Page], rows: Ints, judged: Ints) -> list[Part]:
    """Train on the pages with no judged passage or, where those are the fewer, in folds."""
    if not len(judged):
        return []
    first = np.array(originals(pages))
    groups = np.array_split(judged, 1 if 2 * np.isin(rows, judged).sum() <= len(rows) else N_FOLDS)
    return [(rows[~np.isin(first[rows], first[group])], group) for group in groups]


def _check_alike(pages: Sequence[Page], test: Corpus) -> None:
    def holds(page: Page) -> str:
        return f"bags of {count(page.bag.shape[1], 'feature')}" if isinstance(page, BagPage) else "text"

    if pages and test.pages and (ours := holds(pages[0])) != (theirs := holds(test.pages[0])):
        raise InputError(f"Cannot train on {ours} and test on {test.name}, which holds {theirs}.")


def _by_date(pages: Sequence[Page], rows: Ints, kind: Kind, notes: list[str]) -> tuple[datetime.date, Part]:
    """A day's pages stay together, so that no training page is as new as a test page."""
    dates = {row: date for row in rows.tolist() if (date := pages[row].date)}
    if len(dates) < N_FOLDS:
        raise InputError(
            kind.say(
                "Testing on the newest needs {n} {tagged} {pages} with a date; there are {have}. "
                "A date is read from front matter, a date column or the file's name.",
                n=N_FOLDS,
                have=len(dates),
            )
        )
    days = sorted(dates.values())
    if not (later := [day for day in days[-round(len(days) / 5) :] if day > days[0]]):
        raise InputError(kind.say("Every {page} has the date {day}, so none is the newest.", day=days[0]))
    if undated := len(rows) - len(dates):
        notes.append(f"Trained also on {count(undated, kind.page)} with no date, which may be newer.")
    held = np.array([row for row, date in dates.items() if date >= later[0]])
    return later[0], (np.setdiff1d(rows, held), held)


def _without_copies(pages: Sequence[Page], part: Part, kind: Kind, notes: list[str]) -> Part:
    training, held = part
    copied = np.array(originals([pages[row] for row in np.concatenate(part)])[len(training) :]) < len(
        training
    )
    if not len(held):
        raise InputError(kind.say("No test {page} has a {tag}, so there is nothing to score."))
    if copied.all():
        raise InputError(kind.say("Every test {page} is also a training {page}. Test on other data."))
    if copied.any():
        notes.append(
            f"Left out {count(copied.sum(), 'test ' + kind.page)} with the text of a training {kind.page}."
        )
    return training, held[~copied]


def _unseen_uses(pages: Sequence[Page], parts: Sequence[Part]) -> tuple[int, int]:
    unseen = []
    for training, held in parts:
        seen = set(tags_of(pages[row] for row in training))
        unseen += [tag not in seen for row in held for tag in pages[row].tags]
    return sum(unseen), len(unseen)


def _dropped(
    pages: Sequence[Page], tags: Sequence[str], kind: Kind, least: int, n_untagged: int
) -> list[str]:
    common = tags_of(pages, least)
    rare = f"{count(len(tags_of(pages)) - len(common), kind.tag)} on fewer than {count(least, kind.page)}"
    bare = f", and {count(n_untagged, kind.page)} with no {kind.tag} left" if n_untagged else ""
    everywhere = sorted(set(common) - set(tags))
    return [f"Dropped {rare}{bare}."] * bool(bare or len(common) < len(tags_of(pages))) + [
        kind.say("“{it}” is on every {page}, so it is not scored.", it=tag) for tag in everywhere
    ]
