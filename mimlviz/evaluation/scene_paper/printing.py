"""The reproduction as plain text, 80 columns wide, in characters that every Windows console has."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from mimlviz.evaluation.scene_paper.published import ACCURACIES, SMALLER_IS_BETTER
from mimlviz.evaluation.scene_paper.tables import SIGNIFICANCE, Cell, PairedTest, Reproduction, Table

WIDTH = 79
_LABELS = {
    "published": "Labels as published: 217 bags carry another picture's labels.",
    "corrected": "Labels as corrected: each bag has its own picture's. The paper used those published.",
}
_NAMES = {
    "hamming_loss": "Hamming loss",
    "one_error": "one-error",
    "ranking_loss": "ranking loss",
    "average_precision": "avg. prec.",
}


def as_text(result: Reproduction) -> str:
    opening = (
        f"Zhou and Zhang's scene experiments, rerun on their folds. {_LABELS[result.labels]} "
        "Figures are mean ± standard deviation over the folds. Higher is better for average precision and "
        "accuracy, and lower for the rest. A * marks where we differ: a mean further from the paper's than "
        "its standard deviation, another count, or another verdict."
    )
    parts = [
        [textwrap.fill(opening, WIDTH)],
        _label_sets(result),
        *map(_table, result.tables.values()),
        _t_tests(result.t_tests),
        ["Where we differ from the paper, counting what is marked *", *map(_bullet, _differences(result))],
        [
            "Where our learner or protocol is not the authors'",
            *(_bullet(f"{name}. {text}") for name, text in result.departures.items()),
        ],
    ]
    return "\n\n".join("\n".join(part) for part in parts)


def _bullet(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [" ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _short(value: float, sign: str = "") -> str:
    """Three decimals with no leading 0, as in the paper."""
    return f"{value:{sign}.3f}".replace("0.", ".", abs(value) < 1)


def _star(differs: bool) -> str:
    return "*" if differs else " "


def _label_sets(result: Reproduction) -> list[str]:
    rows = [
        [name, f"{n['ours']:>5}{_star(n['ours'] != n['paper'])}", f"{n['paper']:>5}"]
        for name, n in result.label_sets.items()
    ]
    return ["Table 3. Pictures with each set of labels", *_aligned([["", " ours", "paper"], *rows])]


def _table(table: Table) -> list[str]:
    rows = table.rows
    if tuple(next(iter(rows.values()))) == ACCURACIES:  # a column per learner, as in the paper
        rows = {name: {learner: row[name] for learner, row in rows.items()} for name in ACCURACIES}
    lines = [["", "", *(_NAMES.get(name, name) for name in next(iter(rows.values())))]]
    for name, row in rows.items():
        cells = row.values()
        lines.append([name, "ours", *(f"{_short(c.mean)}±{_short(c.std)}{_star(c.differs)}" for c in cells)])
        if all(theirs := [_paper(cell) for cell in cells]):
            lines.append(["", "paper", *theirs])
    return [table.title, *_aligned(lines)]


def _paper(cell: Cell) -> str:
    if cell.paper_mean is None or cell.paper_std is None:
        return ""
    return f"{_short(cell.paper_mean)}±{_short(cell.paper_std)}"


def _t_tests(tests: Sequence[PairedTest]) -> Iterator[str]:
    def line(*cells: str) -> str:
        return "  {:<16} {:>10} {:>6}  {:<12} {}".format(*cells)

    yield f"Paired t-tests over the folds, two-sided, at {SIGNIFICANCE}"
    yield line("", "difference", "p", "ours", "paper")
    for (first, second), group in groupby(tests, lambda test: (test.first, test.second)):
        yield f"{first} against {second}"
        for test in group:
            yield line(
                "overall accuracy" if test.measure == "overall" else _NAMES.get(test.measure, test.measure),
                _short(test.difference, "+"),
                "<.001" if test.p < 0.001 else _short(test.p),
                test.ours + _star(test.ours != test.paper),
                test.paper,
            )


def _differences(result: Reproduction) -> Iterator[str]:
    n_other = sum(n["ours"] != n["paper"] for n in result.label_sets.values())
    yield f"Table 3: {n_other} of {len(result.label_sets)} counts differ."
    for key, table in result.tables.items():
        if key.startswith("table"):
            cells = [pair for row in table.rows.values() for pair in row.items()]
            gains = [
                (cell.mean < cell.paper_mean) == (measure in SMALLER_IS_BETTER)
                for measure, cell in cells
                if cell.differs and cell.paper_mean is not None
            ]
            yield (
                f"{table.title}: of {len(cells)} figures, ours is better in {sum(gains)} "
                f"and worse in {len(gains) - sum(gains)}."
            )
    n_other = sum(test.ours != test.paper for test in result.t_tests)
    yield f"T-tests: {n_other} of {len(result.t_tests)} verdicts differ."
