"""The rerun of the scene paper. The whole of it takes minutes, so these take a fold, or a small stand-in."""

import json
import sys
from dataclasses import asdict

import numpy as np
import pytest
from scipy.io import savemat
from scipy.stats import ttest_rel
from sklearn.preprocessing import MinMaxScaler

import mimlviz
from mimlviz import cli
from mimlviz.core.progress import listening
from mimlviz.core.stack import stacked
from mimlviz.data.sets.catalogue import BAGS_FILE, FOLDS_FILE
from mimlviz.data.sets.scene import read_scene, scene_folds
from mimlviz.evaluation.scene_paper import published as paper
from mimlviz.evaluation.scene_paper import reproduce
from mimlviz.evaluation.scene_paper.printing import as_text
from mimlviz.evaluation.scene_paper.published import Run
from mimlviz.evaluation.scene_paper.runs import Fold, run_all
from mimlviz.evaluation.scene_paper.tables import paired_test, tabulate

N = 60
RANDOM = np.random.default_rng(0)
LABELS = np.eye(5, dtype=bool)[np.arange(N) % 5] | (RANDOM.random((N, 5)) < 0.1)
BAGS = 80 * RANDOM.normal(size=(N, 9, 15)) + 30 * LABELS.repeat(3, axis=1)[:, None]
PATCHES = RANDOM.normal(size=(N, 16, 53)) + LABELS.repeat(11, axis=1)[:, None, :53] / 9
FOLDS = [np.arange(0, N, 2), np.arange(1, N, 2)]


@pytest.fixture(scope="module")
def heard():
    return []


@pytest.fixture(scope="module")
def results(heard):
    with listening(lambda step, done: heard.append((step, done))):
        return run_all(stacked(BAGS), LABELS, FOLDS, patches=stacked(PATCHES))


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("MIMLVIZ_HOME", str(tmp_path / "home"))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mimlviz", "reproduce", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "my scenes").mkdir()
    cells = np.empty((N, 1), dtype=object)
    cells[:, 0] = list(BAGS)
    names = np.array(paper.CLASSES, dtype=object)
    savemat(folder / BAGS_FILE, {"bags": cells, "targets": np.where(LABELS.T, 1, -1), "class_name": names})
    savemat(folder / FOLDS_FILE, {"Indexes": np.arange(N, 0, -1)})
    return folder


@pytest.mark.parametrize(
    ("name", "learner"),
    [
        (Run("MIMLBoost", "10 rounds"), mimlviz.MIMLBoost(n_rounds=10)),
        (Run("AdaBoost.MH", "50 rounds"), mimlviz.AdaBoostMH(n_rounds=50)),
        (Run("MIMLSVM", "gamma 0.4"), mimlviz.MIMLSVM(gamma=0.4)),
        (Run("MIMLSVM", "k 80%, gamma 0.2"), mimlviz.MIMLSVM(n_medoids=0.8)),
        (Run("MIMLSVM", "k 80%, gamma 0.05"), mimlviz.MIMLSVM(n_medoids=0.8, gamma=0.05)),
        (Run("MLSVM", "gamma 1"), mimlviz.MLSVM(gamma=1)),
    ],
    ids=str,
)
def test_shared_work_equals_a_plain_fit_scaled_on_the_training_fold(results, name, learner):
    training, held = FOLDS
    bags = (BAGS - BAGS[training].min(axis=(0, 1))) / np.ptp(BAGS[training], axis=(0, 1))
    scores = learner.fit(bags[training], LABELS[training]).decision_function(bags[held])
    expected = mimlviz.score(LABELS[held], scores, learner.predict(bags[held]))
    for measure in paper.RANKING_MEASURES:
        assert results[name][measure][1] == pytest.approx(expected[measure])


def test_the_patches_get_a_row_of_their_own(results):
    training, held = FOLDS
    bags = (PATCHES - PATCHES[training].mean(axis=(0, 1))) / PATCHES[training].std(axis=(0, 1))
    model = mimlviz.SectionSVM(kernel="rbf", gamma=1 / 53, C=8).fit(bags[training], LABELS[training])
    row = tabulate(results, LABELS, "published").tables["section_svm"].rows["on patches"]
    assert row["average_precision"].folds[1] == pytest.approx(model.score(bags[held], LABELS[held]))


def test_progress_rises_through_every_learner(results, heard):
    steps, shares = zip(*heard, strict=True)
    assert list(shares) == sorted(shares)
    assert {f"Running {run.learner}: fold 2 of 2" for run in results} <= set(steps)


def test_accuracy_scores_the_top_class_as_a_yes_or_no_for_each():
    truth = np.array([[1, 0, 1, 0, 0], [0, 1, 0, 0, 0]], dtype=bool)
    fold = Fold(stacked(BAGS), LABELS, stacked(BAGS[:2]), truth)
    measured = fold.measure(np.array([[3.0, 0, 2, 0, 0], [0, 1, 0, 0, 2]]))
    assert [measured[name] for name in paper.ACCURACIES] == [1, 0.5, 0.5, 1, 0.5, pytest.approx(0.7)]


@pytest.mark.parametrize(
    ("measure", "shift", "verdict"),
    [
        ("overall", 2, "better"),
        ("overall", -2, "worse"),
        ("coverage", 2, "worse"),
        ("coverage", -2, "better"),
        ("coverage", 0, "comparable"),
    ],
)
def test_the_paired_test_is_scipys(measure, shift, verdict):
    first, second = np.random.default_rng(0).normal([[shift], [0]], size=(2, 10))
    results = {Run("a"): {measure: first}, Run("b"): {measure: second}}
    test = paired_test(results, Run("a"), Run("b"), measure, "better")
    assert (test.p, test.ours) == (pytest.approx(ttest_rel(first, second).pvalue), verdict)
    assert paired_test(results, Run("a"), Run("a"), measure, "better").p == 1


def test_the_text_marks_what_differs_and_fits_a_windows_console(results):
    changed = results[paper.BEST_MIMLSVM] | {
        "coverage": np.array([1.0, 1.2]),
        "one_error": np.array([0.2, 0.3]),
    }
    text = as_text(tabulate(results | {paper.BEST_MIMLSVM: changed}, LABELS, "published"))
    lines = text.partition("Table 6")[2].splitlines()
    assert lines[4].split()[4:6] == [".250±.071*", "1.100±.141"]
    assert " ".join(lines[5].split()) == "paper .180±.017 .327±.033 1.022±.085 .187±.018 .783±.020"
    assert max(map(len, text.splitlines())) < 80
    for encoding in ("cp1252", "cp437"):
        assert text.encode(encoding).decode(encoding) == text


@pytest.mark.parametrize("labels", ["published", "corrected"])
def test_the_command(run, folder, results, monkeypatch, labels):
    given = []
    monkeypatch.setattr(reproduce, "N_BAGS", N)
    monkeypatch.setattr(reproduce, "run_all", lambda *arguments: given.append(arguments) or results)
    expected = tabulate(results, LABELS, labels)
    assert run("scene", folder, "--labels", labels)[:2] == (0, as_text(expected) + "\n")
    assert json.loads(run("scene", folder, "--labels", labels, "--json")[1]) == asdict(expected)
    _, truth, folds, *_ = given[0]
    assert (truth == LABELS).all() == (labels == "published")
    assert folds[0].tolist() == [59, 58, 57, 56, 55, 54]


def test_what_the_command_refuses(run, folder, monkeypatch):
    def refusal(*arguments):
        code, out, err = run(*arguments)
        assert (code, out, err.count("\n")) == (2, "", 1)
        return err

    assert "must be one of scene" in refusal("birds")
    assert "published, corrected" in refusal("scene", folder, "--labels", "true")
    assert "mimlviz fetch scene" in refusal("scene")
    assert BAGS_FILE in refusal("scene", folder / "elsewhere")
    assert "not the paper's data" in refusal("scene", folder)
    monkeypatch.setattr(reproduce, "N_BAGS", N)
    savemat(folder / FOLDS_FILE, {"Indexes": np.arange(1, 21)})
    assert "folds for 20 bags" in refusal("scene", folder)


def test_the_papers_tables_are_copied_rightly(shared, results):
    text = shared("papers/zhou-zhang-scene-classification.txt").read_text(encoding="utf-8")
    digits = "".join(filter(str.isdigit, text))
    tables = paper.MIMLBOOST, paper.ADABOOST_MH, paper.MIMLSVM, paper.MLSVM
    for row in [
        *(row for table in tables for row in table.values()),
        *zip(*paper.ACCURACY.values(), strict=True),
    ]:
        assert "".join(str(round(1000 * value)).zfill(3) for value in np.ravel(row)) in digits
    labels = read_scene(shared("data/scene")).labels.astype(bool)
    assert all(n["ours"] == n["paper"] for n in tabulate(results, labels, "published").label_sets.values())


@pytest.mark.parametrize(
    ("learner", "measure", "floor"),
    [
        (mimlviz.MIMLSVM(), "average_precision", 0.75),
        (mimlviz.MIMLBoost(n_rounds=5), "average_precision", 0.777),
        (mimlviz.MLSVM(), "average_precision", 0.756),
        (mimlviz.AdaBoostMH(), "average_precision", 0.73),
        (mimlviz.DiverseDensity(), "overall", 0.77),
        (mimlviz.EMDD(), "overall", 0.77),
    ],
    ids=str,
)
def test_each_learner_on_the_papers_first_fold(shared, learner, measure, floor):
    data, folds = read_scene(shared("data/scene")), scene_folds(shared("data/scene"))
    fold = Fold.of(stacked(data.bags), data.labels.astype(bool), folds[0], MinMaxScaler())
    assert fold.try_out(learner)[measure] >= floor
