"""The review's cards: the page with its suggestions, the queue, and what a threshold gives."""

from collections.abc import Sequence

from markupsafe import Markup

from mimlviz.core.records import Page
from mimlviz.review.cursor import INCOMPLETE, UNTAGGED, Desk, Line
from mimlviz.review.decisions import ACCEPTED, REJECTED
from mimlviz.review.queue import Expectation, Passage
from mimlviz.tagger import DEFAULT_METHOD
from mimlviz.ui.html import button, clip, count, el, flag, join, title_of

_QUEUES = {UNTAGGED: "Untagged", INCOMPLETE: "May miss a tag"}
_VERDICTS = {ACCEPTED: ("✓", "Accept"), REJECTED: ("✕", "Reject")}
_KEYS = {"↑↓": "tag", "A": "accept", "R": "reject", "T": "type", "U": "undo", "←→": "page"}
_BEHIND, _AHEAD = 2, 10  # pages of the queue that are listed
_MOST_TEXT = 20_000  # characters of a page shown on each side of its passage


def _percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"  # a model is never certain


def sheet(desk: Desk, lines: Sequence[Line]) -> Markup:
    queues = [
        button(
            "mv-button",
            "queue",
            which,
            f"{name} ",
            el("b", f"{len(desk.queue(which)):,}"),
            aria_pressed=flag(which == desk.which),
        )
        for which, name in _QUEUES.items()
    ]
    undo = button("mv-button", "undo", None, "Undo", disabled=None if desk.review.can_undo else "")
    head = el("div.mv-head", el("h2", el("span.mv-step", 2), "Review"), el("span.mv-buttons", queues), undo)
    if desk.row is None:
        nothing = "Every page has a tag."
        if desk.which == INCOMPLETE:
            nothing = (
                desk.forecast.missing or "No tagged page seems to miss a tag. A lower threshold shows more."
            )
        return join(head, el("p.mv-nothing", nothing))
    page, rows = desk.review.corpus.pages[desk.row], desk.queue(desk.which)
    place = rows.index(desk.row) + 1 if desk.row in rows else 0
    turning = el(
        "span.mv-buttons.mv-turning",
        place > 0 and el("small", f"{place:,} of {len(rows):,}"),
        button("mv-button", "turn", -1, "←", aria_label="Previous page", disabled="" if place == 1 else None),
        button(
            "mv-button", "turn", 1, "→", aria_label="Next page", disabled="" if place == len(rows) else None
        ),
    )
    own = el("div.mv-has", el("small", "has"), [el("span.mv-role", tag) for tag in page.tags])
    offers = [_line(page, line, desk.threshold, at == desk.cursor) for at, line in enumerate(lines)]
    missing = desk.forecast.missing
    keys = _KEYS | {"Enter": f"accept {desk.threshold:.0%} and over, go on"}
    return join(
        head,
        el("div.mv-head", el("h3.mv-clip", title_of(page), title=page.id), turning),
        own if page.tags else el("p.mv-has.mv-hint", el("span.mv-clip", page.url or page.id)),
        el(
            "div.mv-offers",
            offers,
            missing and el("p.mv-verdict", f"{missing} Type some tags, then retrain."),
        ),
        el("p.mv-hint.mv-keys", [el("span", el("kbd", key), does) for key, does in keys.items()]),
    )


def _line(page: Page, line: Line, threshold: float, current: bool) -> Markup:
    chance = line.probability
    look = line.verdict or ("over" if chance is not None and chance >= threshold else "under")
    judging = [
        button(
            f"mv-button.mv-to-{verdict}",
            "toggle",
            [line.tag, verdict],
            sign,
            aria_label=f"{verb} {line.tag}",
            aria_pressed=flag(line.verdict == verdict),
        )
        for verdict, (sign, verb) in _VERDICTS.items()
    ]
    odds = chance is not None and join(_gauge(chance), el("span.mv-number", _percent(chance)))
    return el(
        f"div.mv-suggested.mv-is-{look}",
        button(
            "mv-pointing",
            "point",
            line.tag,
            el("span.mv-named", el("b.mv-clip", line.tag, title=line.tag), el("span.mv-odds", odds)),
            el("span.mv-quote", _quote(page, line.passage) if line.passage else "Added by you." * (not odds)),
        ),
        el("span.mv-buttons", judging),
        aria_current=flag(current),
    )


def _gauge(share: float) -> Markup:
    return el("span.mv-gauge", el("i", style=f"width:{share:.0%}"))


def _quote(page: Page, passage: Passage) -> Markup:
    before, name, after = passage.quote(page, 240)
    in_title = passage.source.kind == "title" and not name
    return join(in_title and el("i", "The title: "), before, bool(name) and el("mark", name), after)


def whole_text(page: Page, passage: Passage | None) -> Markup:
    """The page, with a tag's passage set off and its name marked."""
    text = page.text
    if passage is None or (start := passage.source.start) is None or (end := passage.source.end) is None:
        return join(text[:_MOST_TEXT], "…" * (len(text) > _MOST_TEXT))
    lit, name = join(text[start:end].strip()), passage.name
    if name and name.start is not None and name.end is not None and start <= name.start < name.end <= end:
        lit = join(text[start : name.start].lstrip(), el("mark", name.text), text[name.end : end].rstrip())
    return join(
        "…" * (start > _MOST_TEXT),
        text[max(start - _MOST_TEXT, 0) : start].rstrip(),
        el("div.mv-source", lit),
        text[end : end + _MOST_TEXT].lstrip(),
        "…" * (len(text) > end + _MOST_TEXT),
    )


def queue_card(desk: Desk) -> Markup:
    rows, review = desk.queue(desk.which), desk.review
    first = max(rows.index(desk.row) - _BEHIND, 0) if desk.row in rows else 0
    listed = [
        button(
            "mv-row",
            "go",
            row,
            el("span.mv-clip", clip(title_of(review.corpus.pages[row]), 80)),
            el("span.mv-number.mv-for", "✓ done")
            if row in review.decided
            else bool(desk.forecast.tags) and el("span.mv-number", _percent(desk.confidence[row])),
            aria_pressed=flag(row == desk.row),
            tabindex=-1,
        )
        for row in rows[first : first + _BEHIND + _AHEAD]
    ]
    done = sum(row in review.decided for row in rows)
    return join(el("h3", "Most confident first", el("small", f"{done:,} of {len(rows):,} done")), listed)


def expectation_card(expected: Expectation | None, n_confident: int) -> Markup:
    if expected is None:
        return el("p.mv-hint", "Precision and recall show once there is a model.")

    def measure(name: str, share: float | None, meaning: str) -> Markup:
        figure = el("b.mv-number", "–" if share is None else f"{share:.0%}")
        return el("div.mv-expect", el("span", name), _gauge(share or 0), figure, el("small", meaning))

    right = f"{expected.n_right:,} of"
    return join(
        measure(
            "precision", expected.precision, f"{right} {count(expected.n_offered, 'suggestion')} were right"
        ),
        measure("recall", expected.recall, f"{right} {count(expected.n_true, 'true tag')} were found"),
        el("p.mv-hint", f"{DEFAULT_METHOD} on {count(expected.n_pages, 'tagged page')}, held out in turn"),
        n_confident > 0
        and button("mv-button", "accept_all", None, f"Accept all {n_confident:,} on untagged pages"),
    )
