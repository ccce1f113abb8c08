"""The Tune view: every setting, and whether the last move helped."""

from collections.abc import Callable
from typing import get_args

import ipywidgets as w

from mimlviz.core.kinds import Kind
from mimlviz.core.settings import Step, of_step
from mimlviz.evaluation.comparison import compare
from mimlviz.study.sweep import same_trial
from mimlviz.ui.html import button, el, flag, join
from mimlviz.ui.widgets import Card, box, set_class
from mimlviz.ui.worker import Publish
from mimlviz.views.controls import Control
from mimlviz.views.datasets import Datasets
from mimlviz.views.panel import Panel, heading
from mimlviz.views.session import Session
from mimlviz.views.tune.cards import changes_card, comparison_card, final_card, history_card
from mimlviz.views.tune.export_panel import ExportTool
from mimlviz.views.tune.segmenters_panel import PLACE, SegmentersTool
from mimlviz.views.tune.sweep_panel import SweepTool

TOOLS: dict[str, Callable[[Session], w.Widget]] = {
    "Sweep": SweepTool,
    "Does the cutting matter?": SegmentersTool,
    "Export": ExportTool,
}


def tools_for(kind: Kind) -> dict[int, str]:
    """The tools by their places. Bags come ready cut."""
    return {at: name for at, name in enumerate(TOOLS) if kind.text or at != PLACE}


def tune_view(session: Session, datasets: Datasets) -> w.Box:
    groups = [box("mv-group", *(Control(session, name) for name in of_step(step))) for step in get_args(Step)]
    reset = Card(session, "mv-head").on(reset=lambda _: session.change(session.state.settings.reset()))
    reset.show(join(heading("Settings"), button("mv-button", "reset", None, "↺ Defaults")))
    settings = box("mv mv-panel mv-settings", reset, *groups)
    return box("mv-view mv-tune", settings, VerdictPanel(session), _tools(session), _history(session))


def _tools(session: Session) -> w.Box:
    tabs = Card(session, "mv-subtabs").on(tool=lambda at: session.update(tool=at))
    panel, opened = box("mv mv-panel mv-tools", tabs), dict[int, w.Widget]()

    def draw() -> None:
        now = session.state.tool
        tabs.show(
            join(
                button("mv-tab", "tool", at, name, aria_pressed=flag(at == now))
                for at, name in tools_for(session.study.kind).items()
            )
        )
        if now not in opened:
            opened[now] = list(TOOLS.values())[now](session)
            panel.children = [tabs, *opened.values()]
        for at, tool in opened.items():
            set_class(tool, "mv-hidden", at != now)

    session.watch(draw, "tool", "study")
    return panel


def _history(session: Session) -> w.Box:
    state = session.state
    card = Card(session, "mv-list").on(back=lambda at: session.change(state.tried[at].settings))
    session.watch(
        lambda: state.tab == "Tune" and card.show(history_card(state.tried, state.settings, state.pinned)),
        "tried",
        "settings",
        "pinned",
        "tab",
    )
    return box("mv mv-panel mv-history", card)


class VerdictPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "verdicts")
        self._comparer, self._tester = session.worker("compare with the pin"), session.worker("final score")
        self._shown = False
        head = Card(session, "mv-head").on(
            pin=lambda _: session.update(pinned=self._state.settings), back=self._back
        )
        pins = el(
            "span.mv-buttons",
            button("mv-button", "back", None, "Back to pin"),
            button("mv-button.mv-primary", "pin", None, "Pin these settings"),
        )
        head.show(join(heading("Did it help?"), pins))
        self._paired = Card(session, "mv-comparison")
        self._changes = Card(session, "mv-lists").on(visit=lambda target: session.visit(*target))
        self._final = Card(session, "mv-final").on(final=self._test)
        self.children = [head, self._veiled(self._paired, self._changes), self._final]
        session.watch(self._weigh, "fit", "fresh", "pinned", "problem", "tab")
        session.watch(self._draw_final, "looks", "settings", "study", "tab")

    def _back(self, _: object) -> None:
        if self._state.pinned is not None:
            self._session.change(self._state.pinned)

    def _weigh(self) -> None:
        state, study = self._state, self._session.study
        fit, pinned = state.fit, state.pinned
        self._shown &= fit is not None
        self._show_freshness(empty=not self._shown, fresh=False)
        if state.tab != "Tune" or fit is None or pinned is None or not state.fresh:
            self._comparer.cancel()
            return

        def job(publish: Publish) -> None:
            # The pin is scored on today's tags, or the two would not be comparable.
            comparison = compare(
                fit.outcome, study.outcome(pinned | {"min_tag_pages": fit.outcome.settings.min_tag_pages})
            )

            def show() -> None:
                self._paired.show(comparison_card(comparison))
                self._changes.show(changes_card(comparison, study.pages))
                self._shown = True
                self._show_freshness(empty=False, fresh=True)

            publish(show)

        self._comparer.submit(job, "Comparing with the pin")

    def _test(self, _: object) -> None:
        state, study, settings = self._state, self._session.study, self._state.settings

        def job(publish: Publish) -> None:
            outcome = study.outcome(settings, "test")
            earlier = [look for look in state.looks if not same_trial(look.settings, settings)]
            publish(lambda: self._session.update(looks=[*earlier, outcome]) if state.study is study else None)

        self._tester.submit(job, self._session.say("Scoring the test {pages}"))

    def _draw_final(self) -> None:
        state = self._state
        if state.tab == "Tune":
            self._final.show(
                not state.study.missing
                and final_card(len(state.study.split.test), state.looks, state.settings)
            )
