"""The panels of My pages that work on the review: the suggestions, the threshold and the exports."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w
from traitlets import List, Unicode

from mimlviz.core.classroom import without_paths
from mimlviz.review.cursor import UNTAGGED, Desk
from mimlviz.review.exports import Export, export, formats
from mimlviz.ui.assets import asset
from mimlviz.ui.html import button, clip, count, el, join
from mimlviz.ui.transfer import Download
from mimlviz.ui.widgets import Card, Part, box, set_class
from mimlviz.ui.worker import Publish
from mimlviz.views.my_pages.review_cards import expectation_card, queue_card, sheet, whole_text
from mimlviz.views.my_pages.state import OwnPages
from mimlviz.views.panel import heading

_DRAWN_ON = ("held", "refused", "changes", "training", "problem")
_FORMATS = {
    "zip": ("Zip", "The same zip, with the new tags in each file's front matter"),
    "csv": ("CSV", "Each page's id and tags, for a spreadsheet or for mimlviz apply"),
    "jsonl": ("JSON Lines", "Each page's id and tags, for a program or for mimlviz apply"),
    "html": ("Bookmarks", "Bookmark HTML with tags, for a browser or a bookmarking service"),
}


class Reviewer(Part):
    """The sheet of suggestions, a box for typing that completes `tags`, and the page's text."""

    _esm = asset("ui/dom.js") + asset("views/my_pages/review.js")
    html = Unicode().tag(sync=True)
    text = Unicode().tag(sync=True)
    tags: "List[str]" = List().tag(sync=True)


def _desk(own: OwnPages) -> Desk | None:
    return own.state.held.desk if own.state.held else None


def _on_desk(own: OwnPages, action: Callable[[Desk, Any], object]) -> Callable[[Any], None]:
    def handle(value: Any) -> None:
        if (desk := _desk(own)) and not own.state.refused:  # the veiled pages are not the file named
            action(desk, value)
            own.changed()

    return handle


class ReviewPanel(w.Box):  # type: ignore[misc]
    def __init__(self, own: OwnPages) -> None:
        self._own, self._shown = own, _desk(own)
        actions: dict[str, Callable[[Desk, Any], object]] = {
            "queue": Desk.show,
            "turn": Desk.turn,
            "move": Desk.move,
            "point": Desk.point_at,
            "judge": Desk.judge,
            "type_in": Desk.type_in,
            "toggle": lambda desk, value: desk.toggle(*value),
            "accept_page": lambda desk, _: desk.accept_page(),
            "undo": lambda desk, _: desk.undo(),
        }
        self._reviewer = Reviewer(own, "mv-reviewer mv-results")
        self._reviewer.on(**{name: _on_desk(own, action) for name, action in actions.items()})
        self._veil = Card(own, "mv-veil")
        super().__init__([self._reviewer, self._veil], _dom_classes=["mv", "mv-panel", "mv-review"])
        own.watch(self._draw, *_DRAWN_ON)

    def _draw(self) -> None:
        state, desk, reviewer = self._own.state, _desk(self._own), self._reviewer
        unread = state.refused and f"Choose the fields of {clip(state.refused.name, 40)} to review it."
        waiting = state.training and ("Retraining…" if desk else "Learning from your tagged pages…")
        bags = (
            state.held
            and not state.held.review
            and "These are bags of numbers. The review is for pages of text."
        )
        self._veil.show((words := unread or waiting or state.problem or bags) and el("p", words))
        set_class(self, "mv-stale", bool(words))
        set_class(self, "mv-empty", desk is None)
        if desk is None:
            return
        lines = desk.lines()
        with reviewer.hold_sync():
            reviewer.html, reviewer.tags = str(sheet(desk, lines)), desk.review.tags()
            if desk.row is not None:
                passage = lines[desk.cursor].passage if desk.cursor < len(lines) else None
                reviewer.text = str(whole_text(desk.review.corpus.pages[desk.row], passage))
        if desk is not self._shown:
            self._shown = desk
            reviewer.send({"act": "focus"})


class ThresholdPanel(w.Box):  # type: ignore[misc]
    def __init__(self, own: OwnPages) -> None:
        self._own = own
        slider = w.FloatSlider(
            own.state.threshold,
            min=0.05,
            max=0.95,
            step=0.05,
            description="threshold",
            readout_format=".0%",
            _dom_classes=["mv-threshold"],
        )
        slider.observe(own.guard(self._slide), "value")
        self._expected = Card(own, "mv-expected").on(
            accept_all=_on_desk(own, lambda desk, _: desk.accept_all())
        )
        self._queue = Card(own, "mv-queue").on(go=_on_desk(own, Desk.go))
        results = box("mv-results", self._expected, self._queue)
        children = [Card(own).show(heading("How sure must it be?")), slider, results]
        super().__init__(children, _dom_classes=["mv", "mv-panel", "mv-sureness"])
        own.watch(self._draw, *_DRAWN_ON)

    def _slide(self, change: Any) -> None:
        self._own.set_threshold(round(change.new, 2))

    def _draw(self) -> None:
        desk = _desk(self._own)
        set_class(self, "mv-stale", self._own.state.training or bool(self._own.state.refused))
        self._queue.show(desk and desk.row is not None and queue_card(desk))
        self._expected.show(
            expectation_card(desk.forecast.expect(desk.threshold), len(desk.confident(desk.queue(UNTAGGED))))
            if desk
            else expectation_card(None, 0)
        )


class ExportPanel(w.Box):  # type: ignore[misc]
    def __init__(self, own: OwnPages) -> None:
        self._own, self._worker = own, own.session.worker("export")
        self._warned: str | None = None
        self._card = Card(own, "mv-leaving").on(export=self._export, retrain=lambda _: own.retrain())
        self._download = Download(own, "mv-hidden")
        super().__init__([self._card, self._download], _dom_classes=["mv", "mv-panel", "mv-take"])
        own.watch(self._draw, *_DRAWN_ON)

    def _draw(self) -> None:
        held, title = self._own.state.held, heading("Export", 3)
        if held is None or (review := held.review) is None or self._own.state.refused:
            self._card.show(title)
            return
        accepted, rejected = review.counts()
        busy = "" if self._own.state.training else None
        retrain = button(
            "mv-button",
            "retrain",
            None,
            "Retrain",
            disabled=busy,
            title="Learn from your decisions, in every view",
        )
        buttons = [
            button(
                "mv-button" + ".mv-primary" * (at == 0),
                "export",
                ending,
                _FORMATS[ending][0],
                title=_FORMATS[ending][1],
            )
            for at, ending in enumerate(formats(held.source))
        ]
        kept = review.file.path and el("small", "saved ✓", title=without_paths(str(review.file.path)))
        self._card.show(
            join(
                el("div.mv-head", title, retrain),
                el("p.mv-decided", f"{count(accepted, 'tag')} accepted, {rejected:,} rejected ", kept),
                el("div.mv-buttons", buttons),
            )
        )
        if review.file.warning not in (None, self._warned):
            self._warned = review.file.warning
            self._own.session.update(notice=self._warned)

    def _export(self, ending: str) -> None:
        held = self._own.state.held
        if held is None or (review := held.review) is None:
            return
        review.catch_up()
        added = [review.added(row) for row in range(len(review.corpus))]

        def job(publish: Publish) -> None:
            made = export(held.source, added, ending)
            publish(lambda: self._hand_over(made))

        self._own.changed()
        self._worker.submit(job, "Exporting")

    def _hand_over(self, made: Export) -> None:
        self._download.save(made.name, made.content)
        if made.left:
            examples = "; ".join(f"{clip(one.where, 60)}: {one.reason}" for one in made.left[:3])
            lacking = f"{made.name} lacks the new tags of {count(len(made.left), 'page')}"
            self._own.session.update(notice=f"{lacking} ({examples}). The CSV has them all.")
