"""The scores panel: which tags, and why?"""

from typing import Any

from mimlviz.ui.html import clip, el, join, signed
from mimlviz.ui.widgets import Card, Plot, Search, box
from mimlviz.views.controls import controls
from mimlviz.views.explore.scores_figure import bars_figure, bars_key, shown_tags, why_card
from mimlviz.views.explore.text import ROLES
from mimlviz.views.panel import Panel, heading
from mimlviz.views.session import Session

_N_FOUND = 60


class ScoresPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "scores")
        self._about = Card(session, "mv-about")
        self._bars = Plot(session, "mv-bars", "")
        self._bars.on(click=self._pick, step=self._step)
        self._why = Card(session, "mv-results mv-reasons")
        self._why.on(
            section=lambda section: session.update(section=section if self._state.fresh else None, gap=None),
            training=lambda at: session.open(
                session.study.pages[session.study.split.training[at]], self._state.tag
            ),
        )
        self._title, self._search = Card(session), Search(session, "", self._find, session.explain)
        self._fill(
            box("mv-head", self._title, self._search),
            self._veiled(self._about, self._bars),
            controls(session, "gamma", "C"),
            self._why,
        )
        session.watch(self._draw_words, "study")
        session.watch(self._draw, "reading", "tag")
        self._follow_fit()

    def _draw_words(self) -> None:
        say, numbered = self._session.say, self._session.study.kind.text
        self._title.show(heading(say("Which {tags}?"), 3 if numbered else None))
        self._search.placeholder = say("Find a {tag}…")
        self._bars.label = say("A score for each {tag}. The arrow keys choose the {tag} to explain.")

    def _find(self, query: str) -> list[tuple[Any, str, str]]:
        if (reading := self._state.reading) is None:
            return []
        ranked = [
            (reading.model.tags[tag], place + 1, reading.scores[tag])
            for place, tag in enumerate(reading.ranking)
        ]
        wanted = query.strip().casefold()
        found = sorted(
            (entry for entry in ranked if wanted in entry[0].casefold()),
            key=lambda e: e[0].casefold() != wanted,
        )
        return [
            (name, name, f"place {place}, score {signed(score)}") for name, place, score in found[:_N_FOUND]
        ]

    def _pick(self, tag: int) -> None:
        if reading := self._state.reading:
            self._session.explain(reading.model.tags[tag])

    def _step(self, by: int) -> None:
        if (reading := self._state.reading) and self._state.tag:
            selected = reading.model.tags.index(self._state.tag)
            tags = shown_tags(reading, selected)
            self._pick(tags[(tags.index(selected) + by) % len(tags)])

    def _draw(self) -> None:
        state, reading = self._state, self._state.reading
        if reading is None or state.tag is None:
            return
        tag, role = reading.model.tags.index(state.tag), self._session.study.role_of(state.row)
        unlearnt = clip(", ".join(reading.unlearnt), 120)
        kind = self._session.study.kind
        about = "not trained on: your photo" if role == "new" and not kind.text else kind.say(ROLES[role])
        self._about.show(
            join(
                el(f"span.mv-role.mv-role-{role}", about),
                bars_key(reading),
                bool(unlearnt) and el("p.mv-hint", f"Missed, as no training {kind.page} has it: {unlearnt}"),
            )
        )
        self._bars.spec = bars_figure(reading, tag)
        self._why.show(why_card(reading, tag, state.evidence))
