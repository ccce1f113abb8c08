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
from mimlviz.evaluation.protocol import N_FOLDS, Part, Split, folds, scored_tags, tagged_rows, telling_tags

NEWEST, DASHBOARD = "newest", "dashboard"


@dataclass(frozen=True, eq=False)
class Plan:
    """The pages as the models get them, the tags that are scored, and the rows of each fit."""

    pages: Sequence[Page]
    tags: Sequence[str]
    parts: Sequence[Part]
    how: str  # the pages were held out
    notes: Sequence[str]  # on what was left out, or could not be learnt
    n_untagged: int  # pages left out because they had no tag, or only dropped ones
    n_unseen_uses: int  # on held-out pages, of tags that no training page has


def make_plan(
    pages: Sequence[Page],
    kind: Kind,
    *,
    test: str | Corpus | None = None,
    hold_out: int | None = None,
    min_tag_pages: int | None = None,
) -> Plan:
    """`test` is NEWEST, DASHBOARD or other data. With none, the pages held out are random."""
    if hold_out is not None and test is not None:
        raise InputError(kind.say("Hold out random {pages} or name the test {pages}, not both."))
    if not tags_of(pages):
        raise InputError(kind.say("No {page} has a {tag}, so there is nothing to evaluate."))
    if test == DASHBOARD:
        return views_plan(pages, kind, min_tag_pages)
    n_own, least = len(pages), min_tag_pages or MIN_TAG_PAGES
    if isinstance(test, Corpus):
        _check_alike(pages[0], test)
        pages = Corpus([*pages, *test.pages]).pages  # so that a tag has one spelling in both
    if not (tags := telling_tags(pages, least)):
        raise InputError(
            kind.say("No {tag} is on {n} {pages} or more. Lower the limit with --min-tag-pages.", n=least)
        )
    # As in Shen et al., rare tags go before training. A lone tag needs the others' pages as its negatives.
    scored = set(tags)
    kept = [replace(p, tags=[t for t in p.tags if t in scored]) for p in pages] if len(tags) > 1 else pages
    rows, notes = tagged_rows(kept), list[str]()
    if test is None:
        parts = given = folds(rows, hold_out, pages=kept, kind=kind, tags=tags)
        how = "held out at random" if hold_out else f"in {N_FOLDS} folds"
    else:
        every = tagged_rows(pages)
        if isinstance(test, Corpus):
            part, how = (every[every < n_own], every[every >= n_own]), f"of {test.name}"
        else:
            part, how = _by_date(pages, every, kind, notes)
        given = [_without_copies(pages, part, kind, notes)]
        parts = [(np.intersect1d(given[0][0], rows), np.intersect1d(given[0][1], rows))]
        if not all(map(len, parts[0])):
            raise InputError(
                kind.say(
                    "Training and testing each need a {page} with a {tag} that is on {n} {pages} or more.",
                    n=least,
                )
            )
    n_unseen, n_uses = _unseen_uses(pages, given)
    if test is not None:
        unseen = "Training never saw the {tag} in {n:,} of {all:,} uses on the test {pages} ({share:.0%})."
        notes.append(kind.say(unseen, n=n_unseen, all=n_uses, share=n_unseen / max(n_uses, 1)))
    n_untagged = len(pages) - len(rows)
    return Plan(
        kept, tags, parts, how, _dropped(pages, tags, kind, least, n_untagged) + notes, n_untagged, n_unseen
    )


def views_plan(pages: Sequence[Page], kind: Kind, min_tag_pages: int | None) -> Plan:
    split = Split.of(pages)
    if not len(split.validation):
        raise InputError(kind.say("There are too few {tagged} {pages} to hold out a fifth."))
    tags, least = scored_tags(pages, split.validation, min_tag_pages)
    parts, n_untagged = [(split.training, split.validation)], len(pages) - len(tagged_rows(pages))
    notes = _dropped(pages, tags, kind, least, 0) if len(tags) < len(tags_of(pages)) else []
    return Plan(pages, tags, parts, "kept for validation", notes, n_untagged, _unseen_uses(pages, parts)[0])


def _check_alike(page: Page, test: Corpus) -> None:
    def holds(page: Page) -> str:
        return f"bags of {count(page.bag.shape[1], 'feature')}" if isinstance(page, BagPage) else "text"

    if test.pages and holds(page) != holds(test.pages[0]):
        raise InputError(
            f"Cannot train on {holds(page)} and test on {test.name}, which holds {holds(test.pages[0])}."
        )


def _by_date(pages: Sequence[Page], rows: Ints, kind: Kind, notes: list[str]) -> tuple[Part, str]:
    """A day's pages stay together, so that all the training pages are older than all the others."""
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
        notes.append(f"Left out {count(undated, kind.page)} with no date.")
    dated, new = np.array(list(dates)), np.array([date >= later[0] for date in dates.values()])
    return (dated[~new], dated[new]), f"dated {later[0]} or later"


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
