"""The Tune view's sweep: a curve over one setting, or a heat map over two."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial
from typing import Any

import ipywidgets as w

from mimlviz.core.plugins import part_key
from mimlviz.core.settings import SETTINGS, Settings
from mimlviz.study.sweep import Sweep, run_sweep
from mimlviz.ui.html import button, el, join
from mimlviz.ui.widgets import Card, Plot, box, set_class
from mimlviz.ui.worker import Publish
from mimlviz.views.session import Session
from mimlviz.views.tune.sweep_figure import sweep_figure

_JOB = "sweep"
_NOTHING = "nothing"
# Compare covers the methods, and a change of the scored tags would make the cells incomparable.
_SWEPT = (
    "gamma",
    "C",
    "n_medoids",
    "distance",
    "n_terms",
    "window",
    "cutoff",
    "depth",
    "segmenter",
    "random_state",
)


def _values(name: str, settings: Settings) -> Sequence[Any]:
    """The setting's usual values, and the one in force."""
    setting, now = SETTINGS[name], settings.resolved()[name]
    values = list(setting.sweep or setting.values)
    return values if part_key(now) in map(part_key, values) else setting.arranged([*values, now])


class SweepTool(w.Box):  # type: ignore[misc]
    def __init__(self, session: Session) -> None:
        self._session, self._state = session, session.state
        self._worker = session.worker(_JOB)
        self._sweep: Sweep | None = None
        self._offered: list[str] = []
        self._listing = False
        self._menus = [
            w.Dropdown(description=label, _dom_classes=["mv-inline", f"mv-sweep-{axis}"])
            for label, axis in (("vary", "x"), ("and", "y"))
        ]
        self._action = Card(session, "mv-buttons").on(
            start=self._start, cancel=lambda _: self._worker.cancel()
        )
        self._plot = Plot(
            session,
            "mv-results",
            "Validation quality over the swept settings. The arrow keys adopt the next result.",
        )
        self._plot.on(click=lambda cell: self._adopt(tuple(cell)), step=self._step)
        self._caption = Card(session, "mv-sweep-note")
        super().__init__(
            [box("mv-sweep-bar", *self._menus, self._action), self._plot, self._caption],
            _dom_classes=["mv-tool", "mv-sweep"],
        )
        for menu in self._menus:
            menu.observe(session.guard(lambda _: None if self._listing else self._forget()), "value")
        session.watch(self._forget, "study")
        session.watch(self._draw, "settings", "tab")
        session.watch(self._draw_status, "progress")

    def _planned(self) -> Sweep | None:
        settings = self._state.settings
        names = dict.fromkeys(menu.value for menu in self._menus if menu.value in self._offered)
        return Sweep(settings, {name: _values(name, settings) for name in names}) if names else None

    def _forget(self) -> None:
        self._sweep = None
        self._worker.cancel()
        self._draw()

    def _start(self, _: object) -> None:
        study, planned = self._session.study, self._planned()
        if planned is None:
            return

        def job(publish: Publish) -> None:
            with closing(run_sweep(study, planned, self._session.runner)) as sweeps:
                for sweep in sweeps:
                    publish(partial(self._show, sweep))

        self._show(planned)
        self._worker.submit(job)

    def _show(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self._draw()

    def _adopt(self, cell: tuple[int, ...]) -> None:
        if self._sweep and cell in self._sweep.outcomes:
            self._session.change(self._sweep.outcomes[cell].settings)

    def _step(self, by: int) -> None:
        if self._sweep and (cells := list(self._sweep.outcomes)):
            now = self._sweep.cell_of(self._state.settings)
            self._adopt(cells[(cells.index(now) + by) % len(cells) if now in cells else 0])

    def _list_settings(self) -> None:
        swept = self._sweep.axes if self._sweep else {}
        offered = [name for name in _SWEPT if self._state.settings.uses(name) or name in swept]
        if offered == self._offered:
            return
        self._offered, self._listing = offered, True
        for menu, first in zip(self._menus, ([], [(_NOTHING, _NOTHING)]), strict=True):
            kept, options = menu.value, [*first, *((SETTINGS[name].label, name) for name in offered)]
            menu.options = options
            menu.value = kept if kept in offered else options[0][1] if options else None
        self._listing = False

    def _draw(self) -> None:
        settings = self._state.settings
        if self._state.tab != "Tune":
            return
        self._list_settings()
        sweep = self._sweep or self._planned()
        self._plot.spec = sweep_figure(sweep, sweep.cell_of(settings)) if sweep else {}
        set_class(self, "mv-stale", bool(self._sweep and not self._sweep.holds_for(settings)))
        self._draw_status()

    def _draw_status(self) -> None:
        running, sweep = self._state.progress.get(_JOB), self._sweep
        start = button(
            "mv-button.mv-primary",
            "start",
            None,
            "Sweep",
            disabled=None if self._offered and not self._session.study.missing else "",
        )
        self._action.show(button("mv-button", "cancel", None, "Cancel") if running else start)
        if running:
            note = join(el("progress", value=f"{running[1]:.2f}"), el("span.mv-clip", running[0]))
        elif sweep is None:
            note = el(
                "span",
                "Sweep tries each value in the background."
                if self._offered
                else "This method has no setting to sweep.",
            )
        elif not sweep.holds_for(self._state.settings):
            note = el(
                "span",
                "Other settings have changed since. Sweep again, or click a result to go back.",
            )
        else:
            note = el(
                "span",
                f"{len(sweep.outcomes)} of {len(sweep.cells)} tried. Click one to adopt it; yours is marked.",
            )
        self._caption.show(note)
