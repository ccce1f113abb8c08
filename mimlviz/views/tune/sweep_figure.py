"""A sweep as a curve or a heat map. Values stand at even steps, whatever their size."""

from collections.abc import Sequence
from typing import Any

from mimlviz.core.settings import SETTINGS
from mimlviz.evaluation.comparison import interval
from mimlviz.study.sweep import Cell, Sweep
from mimlviz.ui.setting_text import show_value
from mimlviz.ui.theme import GOOD, INK, RAMP, Figure, Trace, axis, figure, plain, scatter

BEST, TIED = "★", "≈"


def _axis(sweep: Sweep, name: str) -> dict[str, Any]:
    values = sweep.axes[name]
    labels = [plain(show_value(name, value)) for value in values]
    return axis(
        sweep.base.kind.say(SETTINGS[name].label),
        tickvals=list(range(len(values))),
        ticktext=labels,
        range=[-0.5, len(values) - 0.5],
        automargin=True,
    )


def sweep_figure(sweep: Sweep, now: Cell | None, ties: Sequence[Cell]) -> Figure:
    """`now` is the cell of the settings in force, and `ties` are those that cannot be told from the best."""
    marks = dict.fromkeys(ties, TIED) | ({sweep.best: BEST} if sweep.best else {})
    labels = {
        cell: f"{marks.get(cell, ' ')}<br>{outcome.mean(outcome.main):.3f}".replace(">0.", ">.")
        for cell, outcome in sweep.outcomes.items()
    }
    return (_curve if len(sweep.axes) == 1 else _heat_map)(sweep, now, labels)


def _curve(sweep: Sweep, now: Cell | None, labels: dict[Cell, str]) -> Figure:
    [name] = sweep.axes
    done = {at: interval(outcome, outcome.main) for (at,), outcome in sorted(sweep.outcomes.items())}
    data: list[Trace] = [
        scatter(
            list(done),
            [value.mean for value in done.values()],
            "lines+markers" if SETTINGS[name].ordered else "markers",
            name="sweep",
            line={"color": GOOD, "width": 2},
            marker={"size": 10, "color": GOOD},
            error_y={
                "array": [value.high - value.mean for value in done.values()],
                "arrayminus": [value.mean - value.low for value in done.values()],
                "color": "var(--mv-faint)",
                "thickness": 1.5,
                "width": 3,
            },
            customdata=[[at] for at in done],
            hoverinfo="none",
            cliponaxis=False,
        ),
        scatter(
            list(done),
            [value.high for value in done.values()],
            "text",
            name="values",
            text=[labels[at,] for at in done],
            textposition="top center",
            textfont={"size": 12, "color": INK},
            cliponaxis=False,
        ),
    ]
    if now is not None and now[0] in done:
        ring = {"symbol": "square-open", "size": 20, "color": INK, "line": {"width": 2.5}}
        data.append(scatter([now[0]], [done[now[0]].mean], "markers", name="now", marker=ring))
    scale = {} if done else {"range": [0, 1]}
    yaxis = axis("with its 95% interval", showgrid=True, **scale)
    return figure(
        data, (36, 4, 38, 50), xaxis=_axis(sweep, name), yaxis=yaxis, hovermode="x", hoverdistance=-1
    )


def _heat_map(sweep: Sweep, now: Cell | None, labels: dict[Cell, str]) -> Figure:
    (x_name, x_values), (y_name, y_values) = sweep.axes.items()
    means = {cell: outcome.mean(outcome.main) for cell, outcome in sweep.outcomes.items()}
    cells = [[(x, y) for x in range(len(x_values))] for y in range(len(y_values))]
    data: list[Trace] = [
        {
            "type": "heatmap",
            "name": "sweep",
            "z": [[means.get(cell) for cell in row] for row in cells],
            "customdata": [[list(cell) for cell in row] for row in cells],
            "text": [[labels.get(cell, "") for cell in row] for row in cells],
            "texttemplate": "%{text}",
            "textfont": {"size": 12, "color": INK},
            "colorscale": RAMP,
            "opacity": 0.4,
            "xgap": 2,
            "ygap": 2,
            "showscale": False,
            "zmax": (high := max(means.values(), default=1)),
            "zmin": min([*means.values(), high - 0.1]),  # so that noise looks flat
            "hoverinfo": "none",
        }
    ]
    if now is not None:
        xs, ys = (
            [now[0] + dx for dx in (-0.5, 0.5, 0.5, -0.5, -0.5)],
            [now[1] + dy for dy in (-0.5, -0.5, 0.5, 0.5, -0.5)],
        )
        data.append(scatter(xs, ys, "lines", name="now", line={"color": INK, "width": 2.5}))
    return figure(data, (4, 2, 38, 40), xaxis=_axis(sweep, x_name), yaxis=_axis(sweep, y_name))
