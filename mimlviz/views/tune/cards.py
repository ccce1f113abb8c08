"""The Tune view's cards: now against the pin, in all and page by page."""

from collections.abc import Sequence

from markupsafe import Markup

from mimlviz.core.records import Page
from mimlviz.evaluation.comparison import Change, Comparison, Estimate
from mimlviz.evaluation.outcome import EXPLANATIONS, NO_RESULT
from mimlviz.study.study import same_trial
from mimlviz.ui.html import button, count, el, join, signed, title_of
from mimlviz.ui.pictures import thumb

_N_CHANGES = 40


def interval_bar(value: Estimate, low: float, high: float, *, zero: bool = False) -> Markup:
    """A dot on its interval, on a scale from `low` to `high`."""
    start, middle, end = (100 * (at - low) / (high - low) for at in (value.low, value.mean, value.high))
    return el(
        f"span.mv-interval{'.mv-zeroed' if zero else ''}",
        el("i", style=f"left:{start:.1f}%;width:{end - start:.1f}%"),
        el("b", style=f"left:{middle:.1f}%"),
    )


def in_words(gain: Estimate) -> str:
    return f"{signed(gain.mean, 3)} (95% interval {signed(gain.low, 3)} to {signed(gain.high, 3)})"


def _verdict(comparison: Comparison) -> Markup:
    """A word on the change in the leading measure, and its reason."""
    new, kind = comparison.new, comparison.new.settings.kind
    (measure, name), *_ = new.measures.items()
    gain, pages = comparison.differences[measure], count(len(new.rows), f"validation {kind.page}")
    if same_trial(new.settings, comparison.old.settings):
        word, reason = el("b", "Nothing has changed."), "Move a setting to compare it with the pin."
    elif not gain.n_nonzero:
        word, reason = el("b", "No difference."), f"All {pages} fare as before."
    elif not gain.sign:
        word, reason = el("b", "Within noise."), f"On {pages}, chance could do this."
    else:
        word = el("b.mv-for", "Better.") if gain.sign > 0 else el("b.mv-against", "Worse.")
        reason = f"On {pages}, that is beyond chance."
    return el("p.mv-verdict", word, " ", reason, role="status", title=f"Judged by {name}")


def comparison_card(comparison: Comparison) -> Markup:
    new, old, gains = comparison.new, comparison.old, comparison.differences
    if not new.measures:
        return el("p.mv-verdict", new.settings.kind.say(NO_RESULT))
    reach = 1.1 * max(0.01, *(max(-gain.low, gain.high) for gain in gains.values()))
    rows = [
        el(
            "tr",
            el("th", new.measures[measure], title=new.settings.kind.say(EXPLANATIONS[measure])),
            el("td", f"{old.mean(measure):.3f}"),
            el("td", el("b", f"{new.mean(measure):.3f}")),
            el("td", signed(gain.mean, 3), el("small", f"{signed(gain.low, 3)} to {signed(gain.high, 3)}")),
            el("td", interval_bar(gain, -reach, reach, zero=True)),
        )
        for measure, gain in gains.items()
    ]
    head = el("tr", el("th"), el("th", "pin"), el("th", "now"), el("th", "change, 95% interval"), el("th"))
    return join(_verdict(comparison), el("table.mv-table.mv-paired", el("thead", head), el("tbody", rows)))


def changes_card(comparison: Comparison, pages: Sequence[Page]) -> Markup:
    kind = comparison.new.settings.kind
    if not comparison.pages:
        return el("p.mv-hint", kind.say("No validation {page} fares differently from the pin."))

    def column(noun: str, changes: Sequence[Change], sign: int) -> Markup:
        listed = [change for change in changes[::sign] if sign * change.gain > 0]
        rows = [
            button(
                "mv-row",
                "visit",
                [change.row, change.tag],
                noun == "page" and thumb(pages[change.row], kind),
                el(
                    "span.mv-clip.mv-link",
                    name := title_of(pages[change.row]) if noun == "page" else change.tag,
                ),
                el(f"span.mv-number.{'mv-for' if sign > 0 else 'mv-against'}", signed(change.gain)),
                title=f"{name}: open in {kind.view}",
            )
            for change in listed[:_N_CHANGES]
        ]
        return el(
            "div.mv-list",
            el("h3", f"{count(len(listed), getattr(kind, noun))} {'better' if sign > 0 else 'worse'}"),
            el("div.mv-scroll", rows),
        )

    return join(
        column(noun, changes, sign)
        for noun, changes in (("page", comparison.pages), ("tag", comparison.tags))
        for sign in (1, -1)
    )
