"""A sweep as a curve or a heat map. Values stand at even steps, whatever their size."""

from typing import Any

from mimlviz.core.settings import SETTINGS
from mimlviz.evaluation.comparison import estimate
from mimlviz.study.sweep import Cell, Sweep
from mimlviz.ui.setting_text import show_value
from mimlviz.ui.theme import BAD, GOOD, INK, RAMP, Figure, Trace, axis, figure, plain, scatter

_MEASURE = "average_precision"


def _axis(name: str, values: Any) -> dict[str, Any]:
    labels = [plain(show_value(name, value)) for value in values]
    return axis(
        SETTINGS[name].label,
        tickvals=list(range(len(values))),
        ticktext=labels,
        range=[-0.5, len(values) - 0.5],
        automargin=True,
    )


def sweep_figure(sweep: Sweep, now: Cell | None) -> Figure:
    """`now` is the cell of the settings in force."""
    return _curve(sweep, now) if len(sweep.axes) == 1 else _heat_map(sweep, now)


def _curve(sweep: Sweep, now: Cell | None) -> Figure:
    [(name, values)] = sweep.axes.items()
    done = {at: estimate(outcome.per_page[_MEASURE]) for (at,), outcome in sorted(sweep.outcomes.items())}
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
            text=[f"{value.mean:.3f}" for value in done.values()],
            textposition="top center",
            textfont={"size": 13, "color": INK},
            cliponaxis=False,
        ),
    ]
    if now is not None and now[0] in done:
        ring = {"symbol": "circle-open", "size": 20, "color": BAD, "line": {"width": 2.5}}
        data.append(scatter([now[0]], [done[now[0]].mean], "markers", name="now", marker=ring))
    scale = {} if done else {"range": [0, 1]}
    yaxis = axis("average precision, with 95% interval", showgrid=True, **scale)
    return figure(
        data, (20, 20, 38, 56), xaxis=_axis(name, values), yaxis=yaxis, hovermode="x", hoverdistance=-1
    )


def _heat_map(sweep: Sweep, now: Cell | None) -> Figure:
    (x_name, x_values), (y_name, y_values) = sweep.axes.items()
    means = {cell: outcome.mean(_MEASURE) for cell, outcome in sweep.outcomes.items()}
    cells = [[(x, y) for x in range(len(x_values))] for y in range(len(y_values))]
    data: list[Trace] = [
        {
            "type": "heatmap",
            "name": "sweep",
            "z": [[means.get(cell) for cell in row] for row in cells],
            "customdata": [[list(cell) for cell in row] for row in cells],
            "text": [[f"{means[cell]:.3f}" if cell in means else "" for cell in row] for row in cells],
            "texttemplate": "%{text}",
            "textfont": {"size": 12},
            "colorscale": RAMP,
            "xgap": 2,
            "ygap": 2,
            "showscale": bool(means),
            "colorbar": {
                "thickness": 8,
                "outlinewidth": 0,
                "title": {"text": "average precision", "side": "right", "font": {"size": 12}},
            },
            "hoverinfo": "none",
        }
    ]
    if now is not None:
        xs, ys = (
            [now[0] + dx for dx in (-0.5, 0.5, 0.5, -0.5, -0.5)],
            [now[1] + dy for dy in (-0.5, -0.5, 0.5, 0.5, -0.5)],
        )
        data.append(scatter(xs, ys, "lines", name="now", line={"color": BAD, "width": 3}))
    return figure(data, (10, 20, 38, 56), xaxis=_axis(x_name, x_values), yaxis=_axis(y_name, y_values))
