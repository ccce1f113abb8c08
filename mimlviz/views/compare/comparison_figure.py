"""An evaluation as a picture: each method's leading measures, with their intervals."""

from mimlviz.core.errors import InputError
from mimlviz.evaluation.comparison import interval
from mimlviz.evaluation.result import Evaluation
from mimlviz.ui.theme import FAINT, GOOD, INK, Figure, axis, figure, plain, scatter


def comparison_figure(result: Evaluation) -> Figure:
    """A row per method, best first, and a plot per measure. It has no title; `result.scored` makes one."""
    if not (measures := result.first.measures):
        raise InputError(result.summary)
    ranked = sorted(result, key=lambda name: -result.outcomes[name].mean(result.first.main))
    data, axes, width = [], {}, 1 / len(measures)
    for at, (measure, label) in enumerate(measures.items()):
        spans, place = [interval(result.outcomes[name], measure) for name in ranked], str(at + 1) * bool(at)
        reach = {"array": [s.high - s.mean for s in spans], "arrayminus": [s.mean - s.low for s in spans]}
        data.append(
            scatter(
                [span.mean for span in spans],
                [plain(name) for name in ranked],
                "markers+text",
                name=label,
                xaxis=f"x{place}",
                marker={"size": 11, "color": GOOD},
                error_x=reach
                | {"type": "data", "symmetric": False, "color": FAINT, "thickness": 3, "width": 0},
                text=[f"{span.mean:.3f}" for span in spans],
                textposition="top center",
                textfont={"color": INK},
                hovertext=[f"{span.mean:.3f} ({span.low:.3f} to {span.high:.3f})" for span in spans],
                hoverinfo="text",
                cliponaxis=False,
            )
        )
        domain = [at * width + 0.03, (at + 1) * width - 0.03]
        axes[f"xaxis{place}"] = axis(f"{label}, with its 95% interval", domain=domain, showgrid=True)
    rows = axis("method", type="category", range=[len(ranked) - 0.5, -0.7], automargin=True, showgrid=True)
    return figure(data, (8, 8, 40, 8), yaxis=rows, **axes)
