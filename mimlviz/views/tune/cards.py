"""The Tune view's cards: now against the pin, the history, and the final score."""

from collections.abc import Sequence

from markupsafe import Markup

from mimlviz.core.records import Page
from mimlviz.core.settings import Settings
from mimlviz.evaluation.comparison import Change, Comparison, Estimate, estimate
from mimlviz.evaluation.outcome import MEASURES, Outcome
from mimlviz.study.sweep import same_trial
from mimlviz.ui.html import button, count, el, flag, join, signed, title_of
from mimlviz.ui.pictures import thumb
from mimlviz.ui.setting_text import describe_settings, differences

EXPLANATIONS = {
    "average_precision": "1 when every true {tag} ranks above every false one",
    "precision_at_1": "the share of {pages} whose top {tag} is right",
}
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


def verdict(comparison: Comparison) -> tuple[str, str]:
    """A word on the change in average precision, and its reason."""
    kind = comparison.new.settings.kind
    gain, pages = comparison.differences["average_precision"], count(len(comparison.new.rows), kind.page)
    if same_trial(comparison.new.settings, comparison.old.settings):
        return "Nothing has changed.", kind.say(
            "Move a setting, and it is compared with the pin, {page} by {page}."
        )
    if not gain.n_nonzero:
        return "No difference.", kind.say("All {these} rank their true {tags} as before.", these=pages)
    if not gain.sign:
        return "Within noise.", f"On {pages}, chance alone could move average precision this much."
    return (
        "Better." if gain.sign > 0 else "Worse.",
        f"On {pages}, the change in average precision is beyond chance.",
    )


def comparison_card(comparison: Comparison) -> Markup:
    new, old = comparison.new, comparison.old
    reach = 1.1 * max(0.01, *(max(-gain.low, gain.high) for gain in comparison.differences.values()))
    rows = [
        el(
            "tr",
            el("th", name, title=new.settings.kind.say(EXPLANATIONS[measure])),
            el("td", f"{old.mean(measure):.3f}"),
            el("td", el("b", f"{new.mean(measure):.3f}")),
            el("td", signed(gain.mean, 3), el("small", f"{signed(gain.low, 3)} to {signed(gain.high, 3)}")),
            el("td", interval_bar(gain, -reach, reach, zero=True)),
        )
        for (measure, name), gain in zip(MEASURES.items(), comparison.differences.values(), strict=True)
    ]
    word, reason = verdict(comparison)
    tone = {1: "mv-for", 0: "", -1: "mv-against"}[comparison.differences["average_precision"].sign]
    head = el(
        "tr", el("th"), el("th", "pin"), el("th", "now"), el("th", "change, with its 95% interval", colspan=2)
    )
    return join(
        el(
            "p.mv-setting",
            el("span.mv-label", "pin"),
            el("span.mv-clip", describe_settings(old.settings), title=describe_settings(old.settings)),
        ),
        el(
            "p.mv-setting",
            el("span.mv-label", "now"),
            el("b.mv-clip", differences(new.settings, old.settings) or "the same"),
        ),
        el("table.mv-table.mv-paired", el("thead", head), el("tbody", rows)),
        el("p.mv-verdict", el(f"b.{tone}", word), " ", reason, role="status"),
    )


def changes_card(comparison: Comparison, pages: Sequence[Page]) -> Markup:
    kind = comparison.new.settings.kind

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


def history_card(tried: Sequence[Outcome], now: Settings, pinned: Settings | None) -> Markup:
    """Newest first."""
    best = max(tried, key=lambda outcome: outcome.mean("average_precision"), default=None)
    rows = [
        button(
            "mv-row",
            "back",
            at,
            el("span.mv-label", at + 1),
            el("span.mv-clip", describe_settings(outcome.settings)),
            pinned is not None and same_trial(outcome.settings, pinned) and el("span.mv-role", "pin"),
            len(tried) > 1 and outcome is best and el("span.mv-role", "best"),
            [el("span.mv-number", f"{outcome.mean(measure):.3f}") for measure in MEASURES],
            aria_pressed=flag(same_trial(outcome.settings, now)),
            title=f"Go back to {describe_settings(outcome.settings)}",
        )
        for at, outcome in enumerate(tried)
    ]
    head = el(
        "div.mv-head",
        el("h2", "History ", el("small", "click to go back")),
        el("small", " · ".join(MEASURES.values())),
    )
    return join(head, el("div.mv-scroll", rows[::-1]))


def final_card(n_pages: int, looks: Sequence[Outcome], now: Settings) -> Markup:
    """`looks` holds every test score that the user has asked for."""
    test_page = f"test {now.kind.page}"
    shown = next((outcome for outcome in looks if same_trial(outcome.settings, now)), None)
    if shown is None:
        used = (
            f"You have seen them under {count(len(looks), 'other setting')}; each look makes them less fair."
        )
        hint = f"{count(n_pages, test_page)} have no part in this. " + (
            used if looks else "Ask when you have finished tuning."
        )
        return join(button("mv-button", "final", None, "Final score"), el("p.mv-hint", hint))
    values = {name: estimate(shown.per_page[measure]) for measure, name in MEASURES.items()}
    figures = [
        el("p", name, " ", el("b", f"{v.mean:.3f}"), el("small", f" {v.low:.3f} to {v.high:.3f}"))
        for name, v in values.items()
    ]
    look = f", look {looks.index(shown) + 1}" if len(looks) > 1 else ""
    return join(
        el(
            "p",
            el("b", "Final score"),
            el("br"),
            el("small", count(len(shown.rows), test_page) + look),
        ),
        el("div", figures),
    )
