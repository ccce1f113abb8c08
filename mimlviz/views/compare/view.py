"""The Compare view: every method on the same pages, and one of them tag by tag."""

from functools import partial

import ipywidgets as w

from mimlviz.evaluation.diagnosis import mistakes, reliability, tag_records
from mimlviz.study.leaderboard import Leaderboard, rank_methods
from mimlviz.ui.html import button, el, join
from mimlviz.ui.widgets import Card, Plot, box, set_class
from mimlviz.ui.worker import Publish
from mimlviz.views.compare import diagnosis_figure as diagnosis
from mimlviz.views.compare.leaderboard_figure import (
    PAPER_FIGURES,
    figure_heading,
    paper_figure,
    standings_card,
)
from mimlviz.views.datasets import Datasets
from mimlviz.views.panel import heading
from mimlviz.views.session import Session


class CompareView(w.Box):  # type: ignore[misc]
    def __init__(self, session: Session, datasets: Datasets) -> None:
        self._session, self._state = session, session.state
        self._worker = session.worker("leaderboard")
        self._ranked: object = None  # the fit that the board belongs to
        self._board: Leaderboard | None = None
        self._method: str | None = None
        self._tag: str | None = None
        self._table = Card(session, "mv-standings").on(method=self._pick_method)
        self._plots = [Plot(session, "", "").on(click=self._pick_method) for f in PAPER_FIGURES]
        self._headings = [Card(session) for _ in PAPER_FIGURES]
        figures = [box("mv-figure", *parts) for parts in zip(self._headings, self._plots, strict=True)]
        self._tags = Card(session, "mv-list").on(tag=self._pick_tag)
        self._mistakes = Card(session, "mv-mistakes").on(tag=self._pick_tag, visit=self._visit)
        self._trust = Card(session).on(method=self._pick_method)
        self._reliability = Plot(
            session, "mv-reliability", "Reliability. The share right against the probability given."
        )
        panels = {
            "mv-ranking": [self._table],
            "mv-figures mv-results": figures,
            "mv-per-tag mv-results": [self._tags],
            "mv-errors mv-results": [self._mistakes],
            "mv-trust mv-results": [self._trust, self._reliability],
        }
        super().__init__(
            [box(f"mv mv-panel {name}", *parts) for name, parts in panels.items()],
            _dom_classes=["mv-view", "mv-compare"],
        )
        session.watch(self._draw_words, "study")
        session.watch(self._rank, "tab", "fresh", "corpus_map", "study", "problem")

    def _draw_words(self) -> None:
        for which, card, plot in zip(PAPER_FIGURES, self._headings, self._plots, strict=True):
            hint = self._session.say(which.hint)
            card.show(figure_heading(which.title, hint))
            plot.label = f"{which.title}. {hint}"

    def _rank(self) -> None:
        state, study, settings = self._state, self._session.study, self._state.settings
        fit = state.fit if state.fresh else None

        def job(publish: Publish) -> None:
            for board in rank_methods(study, settings):
                publish(partial(self._show, board))

        if fit is None or fit is not self._ranked:
            self._worker.cancel()
            self._ranked = self._board = self._method = None
            set_class(self, "mv-empty", True)
            waiting = el("p.mv-nothing", state.problem or "Fitting every method…")
            self._table.show(join(heading("Which method is best?"), waiting))
            # The fit times would suffer from sharing the machine with the map.
            if (
                fit is not None
                and state.tab == "Compare"
                and state.corpus_map is not None
                and state.corpus_map.fit is fit
            ):
                self._ranked = fit
                self._worker.submit(job)

    def _show(self, board: Leaderboard) -> None:
        first, self._board = self._board is None, board
        set_class(self, "mv-empty", False)
        self._draw_board(board)
        if first:
            self._draw_method(board)

    def _pick_method(self, name: str) -> None:
        if self._board:
            self._method = name
            self._draw_board(self._board)
            self._draw_method(self._board)

    def _pick_tag(self, tag: str) -> None:
        if self._board:
            self._tag, study = tag, self._session.study
            found = mistakes(self._board.entry(self._method).outcome, tag)
            self._mistakes.show(diagnosis.mistakes_card(found, study.pages, kind=study.kind))

    def _visit(self, row: int) -> None:
        """Show the mistake under the method that made it."""
        if self._board:
            settings = self._board.entry(self._method).outcome.settings
            self._session.visit(row, self._tag)
            self._session.change(settings)

    def _draw_board(self, board: Leaderboard) -> None:
        entry = board.entry(self._method)
        self._table.show(standings_card(self._session.study, board, entry))
        for which, plot in zip(PAPER_FIGURES, self._plots, strict=True):
            plot.spec = paper_figure(board, which, entry)

    def _draw_method(self, board: Leaderboard) -> None:
        entry = board.entry(self._method)
        outcome, records, kind = entry.outcome, tag_records(entry.outcome), board.settings.kind
        tag = (
            self._tag
            if self._tag is not None and self._tag in outcome.tags
            else diagnosis.by_size(records)[0].tag
        )
        self._tags.show(diagnosis.tags_card(entry.name, records, tag, kind))
        self._pick_tag(tag)
        self._reliability.spec = (
            diagnosis.reliability_figure(reliability(outcome)) if outcome.probabilistic else {}
        )
        probabilistic = "section-svm" if kind.text else "ml-knn"
        other = button("mv-link", "method", probabilistic, probabilistic)
        absent = el(
            "p.mv-nothing",
            f"{entry.name} gives scores, not probabilities. Choose a method that does, such as ",
            other,
            ".",
        )
        self._trust.show(join(figure_heading(*diagnosis.RELIABILITY), not outcome.probabilistic and absent))
