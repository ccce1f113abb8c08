"""Our results on the scene data, set beside Zhou and Zhang's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.stats import t as student

from mimlviz.core.arrays import Bools, Floats
from mimlviz.evaluation.scene_paper import published as paper
from mimlviz.evaluation.scene_paper.published import Figures, Run, with_gamma, with_rounds
from mimlviz.evaluation.scene_paper.runs import ON_PATCHES, SECTION_SVM, Results, with_medoids

SIGNIFICANCE = 0.05

DEPARTURES = {
    "All": "The paper gives no feature scaling and no C. We scale each feature from 0 to 1 on the training "
    "folds, and use C = 1.",
    "MIMLBoost": "The authors fit one exact Gaussian SVM a round to all instances, with the label as one "
    "more feature. We fit a least-squares SVM per label on 150 Nystroem features. The boosting is theirs.",
    "AdaBoost.MH": "The paper names no weak learner. Ours are real-valued stumps that all labels share, "
    "on 32 thresholds a feature.",
    "Diverse Density, EM-DD": "The paper cites others' settings and gives none. We learn one concept per "
    "class, from three starts, by L-BFGS.",
    "Table 8": "The paper does not define its accuracy. We predict the top class alone and score each class "
    "as a yes or no; overall is the mean of the five. The paper's deviation for overall equals the mean of "
    "the five deviations; ours is over the folds.",
    "Footnote 4": "The paper gives no figures, gamma or test. We test average precision at gamma 0.2.",
    "SectionSVM": "Not in the paper. Gaussian instance kernel, gamma 0.1, C = 4, on standardised features. "
    "Where the pictures are at hand it also runs on their colour and texture patches, with gamma "
    "1 / features and C = 8.",
}


@dataclass(frozen=True)
class Cell:
    """One measure of one run. It `differs` if the means are more than the paper's deviation apart."""

    mean: float
    std: float
    folds: list[float]
    paper_mean: float | None
    paper_std: float | None
    differs: bool


@dataclass(frozen=True)
class Table:
    title: str
    rows: dict[str, dict[str, Cell]]


@dataclass(frozen=True)
class PairedTest:
    """`ours` and `paper` say whether the first run is "better", "worse" or "comparable"."""

    first: str
    second: str
    measure: str
    difference: float
    p: float
    ours: str
    paper: str


@dataclass(frozen=True)
class Reproduction:
    labels: str
    label_sets: dict[str, dict[str, int]]  # Table 3
    tables: dict[str, Table]
    t_tests: list[PairedTest]
    departures: dict[str, str]


def paired_test(results: Results, first: Run, second: Run, measure: str, claim: str) -> PairedTest:
    """Student's test, two-sided, on the folds' differences."""
    differences = results[first][measure] - results[second][measure]
    mean, error = float(differences.mean()), differences.std(ddof=1) / np.sqrt(len(differences))
    p = float(2 * student.sf(abs(mean) / error, len(differences) - 1)) if error else float(mean == 0)
    better = (mean < 0) == (measure in paper.SMALLER_IS_BETTER)
    verdict = "comparable" if p >= SIGNIFICANCE else "better" if better else "worse"
    return PairedTest(str(first), str(second), measure, mean, p, verdict, claim)


def _cell(folds: Floats, theirs: tuple[float, float] | None) -> Cell:
    mean = float(folds.mean())
    differs = theirs is not None and abs(mean - theirs[0]) > theirs[1]
    paper_mean, paper_std = theirs or (None, None)
    return Cell(mean, float(folds.std(ddof=1)), folds.tolist(), paper_mean, paper_std, differs)


def _row(
    ours: Mapping[str, Floats], theirs: Figures | None, measures: Sequence[str] = paper.RANKING_MEASURES
) -> dict[str, Cell]:
    return {name: _cell(ours[name], theirs[at] if theirs else None) for at, name in enumerate(measures)}


def _best_in_paper() -> Figures:
    tables = paper.MIMLBOOST, paper.ADABOOST_MH, paper.MIMLSVM, paper.MLSVM
    columns = zip(*(row for table in tables for row in table.values()), strict=True)
    return [
        min(column) if name in paper.SMALLER_IS_BETTER else max(column)
        for name, column in zip(paper.RANKING_MEASURES, columns, strict=True)
    ]


def _tables(results: Results) -> dict[str, Table]:
    def by_setting(title: str, theirs: Mapping[Run, Figures]) -> Table:
        return Table(title, {run.setting: _row(results[run], row) for run, row in theirs.items()})

    def by_medoids(title: str, *, rescaled: bool) -> Table:
        runs = {percent: with_medoids(percent, rescaled=rescaled) for percent in paper.PERCENTS_OF_MEDOIDS}
        return Table(title, {f"k {percent}%": _row(results[run], None) for percent, run in runs.items()})

    return {
        "table_4": by_setting(
            "Table 4. MIMLBoost", {with_rounds("MIMLBoost", n): row for n, row in paper.MIMLBOOST.items()}
        ),
        "table_5": by_setting(
            "Table 5. AdaBoost.MH",
            {with_rounds("AdaBoost.MH", n): row for n, row in paper.ADABOOST_MH.items()},
        ),
        "table_6": by_setting(
            "Table 6. MIMLSVM", {with_gamma("MIMLSVM", gamma): row for gamma, row in paper.MIMLSVM.items()}
        ),
        "table_7": by_setting(
            "Table 7. MLSVM", {with_gamma("MLSVM", gamma): row for gamma, row in paper.MLSVM.items()}
        ),
        "table_8": Table(
            "Table 8. Accuracy of the top class",
            {run.learner: _row(results[run], row, paper.ACCURACIES) for run, row in paper.ACCURACY.items()},
        ),
        "footnote_4": by_medoids("Footnote 4. MIMLSVM with more medoids, at gamma 0.2", rescaled=False),
        "footnote_4_rescaled": by_medoids("The same, with gamma divided as k is multiplied", rescaled=True),
        "section_svm": Table(
            "SectionSVM, beside the best figure of each column in the paper's Tables 4 to 7",
            {SECTION_SVM.learner: _row(results[SECTION_SVM], _best_in_paper())}
            | ({"on patches": _row(results[ON_PATCHES], None)} if ON_PATCHES in results else {}),
        ),
    }


def tabulate(results: Results, labels: Bools, which_labels: str) -> Reproduction:
    counts = Counter(" + ".join(compress(paper.CLASSES, row)) or "none" for row in labels)
    label_sets = {
        name: {"ours": counts[name], "paper": paper.LABEL_SETS.get(name, 0)}
        for name in {**paper.LABEL_SETS, **counts}
    }
    footnote = [
        (with_medoids(percent, rescaled=False), paper.BEST_MIMLSVM, {"average_precision": "comparable"})
        for percent in paper.PERCENTS_OF_MEDOIDS[1:]
    ]
    t_tests = [
        paired_test(results, first, second, measure, claim)
        for first, second, claims in [*paper.CLAIMS, *footnote]
        for measure, claim in claims.items()
    ]
    return Reproduction(which_labels, label_sets, _tables(results), t_tests, DEPARTURES)
