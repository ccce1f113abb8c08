"""What was read from a user's file: the counts, and lists of tags, texts, skips and duplicates."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from mimlviz.study.inspection import Inspection
from mimlviz.ui.html import button, count, el, flag, join

LISTS = ("Tags", "Preview", "Skipped", "Duplicates")
_MOST_LISTED = 200


def summary_card(found: Inspection) -> Markup:
    counts = [
        count(found.n_pages, "page"),
        f"{found.n_untagged:,} untagged",
        count(len(found.tag_counts), "tag"),
    ]
    return join(
        el("h3", el("span.mv-clip", found.name, title=found.name), el("small", found.format)),
        el("p", ", ".join(counts)),
    )


def lists_card(found: Inspection, shown: str, merges: Mapping[str, str]) -> Markup:
    sizes = {"Skipped": len(found.skipped), "Duplicates": sum(len(ids) - 1 for ids in found.duplicates)}
    tabs = [
        button(
            "mv-tab",
            "list",
            name,
            name,
            name in sizes and f" {sizes[name]:,}",
            aria_pressed=flag(name == shown),
        )
        for name in LISTS
    ]
    if shown == "Tags":
        body = join(_merging(found, merges), _frequencies(found.tag_counts))
    elif shown == "Preview":
        body = _entries([(one.title or one.id, one.text) for one in found.previews], "")
    elif shown == "Skipped":
        body = _entries([(one.where, one.reason) for one in found.skipped], "Nothing was skipped.")
    else:
        copies = [(ids[0], "has the same text as " + ", ".join(ids[1:11])) for ids in found.duplicates]
        note = el("p.mv-hint", "Copies are kept, and never fall on both sides of a split.")
        body = join(bool(copies) and note, _entries(copies, "No two pages have the same text."))
    return join(el("nav", tabs), el("div.mv-scroll", body, tabindex=0))


def _merging(found: Inspection, merges: Mapping[str, str]) -> Markup:
    def row(tags: Sequence[str], into: str, action: Markup) -> Markup:
        return el("div.mv-merging", el("span", ", ".join(tags), " → ", el("b", into)), action)

    offers = [
        row(apart, into, button("mv-button", "merge", [apart, into], "Merge"))
        for into, *others in found.similar_tags
        if into not in merges and (apart := [tag for tag in others if tag not in merges])
    ]
    made = [
        row(
            [tag],
            into,
            button("mv-button", "merge", [[tag], None], "Merged ✓", aria_pressed="true", title="Part them"),
        )
        for tag, into in merges.items()
    ]
    return join(
        bool(offers or made) and el("p.mv-hint", "These look like one tag"), made, offers[:_MOST_LISTED]
    )


def _frequencies(counts: Mapping[str, int]) -> Markup:
    most = max(counts.values(), default=1)
    rows = [
        el(
            "div.mv-row",
            el("span.mv-clip", tag, title=tag),
            el("span.mv-gauge", el("i", style=f"width:{n / most:.0%}")),
            el("span.mv-number", f"{n:,}"),
        )
        for tag, n in list(counts.items())[:_MOST_LISTED]
    ]
    return join(
        el("p.mv-hint", "Pages with each tag" if rows else "No page has a tag."), rows, _rest(len(counts))
    )


def _entries(entries: Sequence[tuple[str, str]], nothing: str) -> Markup:
    listed = [el("p.mv-listed", el("b", name), text) for name, text in entries[:_MOST_LISTED]]
    return join(listed or el("p.mv-hint", nothing), _rest(len(entries)))


def _rest(n: int) -> Markup | None:
    return el("p.mv-hint", f"and {n - _MOST_LISTED:,} more") if n > _MOST_LISTED else None
