"""Every notebook runs, its code makes what its widget shows, and its exercises can be solved."""

import ast
import re
import runpy
import tomllib

import ipywidgets
import nbformat
import numpy as np
import plotly.graph_objects as go
import pytest
from driving import find, problem
from lessons.opening import words
from scipy.spatial.distance import cdist
from sklearn.metrics import label_ranking_average_precision_score, roc_auc_score

import mimlviz
from mimlviz.serve.installed import notebooks
from mimlviz.study.syllabus import TOPICS
from mimlviz.ui.assets import asset

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NOTEBOOKS = {path.stem: nbformat.read(path, as_version=4) for path in sorted(notebooks().glob("*.ipynb"))}
EXERCISES = tomllib.loads(asset("lessons/exercises.toml"))
SOLVED = runpy.run_path(str(notebooks() / "solutions.py"))
check = mimlviz.lessons.check


def code(name):
    return [cell for cell in NOTEBOOKS[name].cells if cell.cell_type == "code"]


def run(name):
    """Run a notebook's cells here, and give their names and what each would show."""
    names, values = {}, []
    for cell in code(name):
        tree = ast.parse(cell.source)
        last = (
            tree.body.pop()
            if isinstance(tree.body[-1], ast.Expr)
            else ast.Expr(ast.parse("None").body[0].value)
        )
        exec(compile(tree, name, "exec"), names)
        values.append(eval(compile(ast.Expression(last.value), name, "eval"), names))
    assert not any(problem(value) for value in values if "mv-app" in getattr(value, "_dom_classes", ()))
    return names, values


def test_each_lesson_has_its_notebook():
    assert set(NOTEBOOKS) >= {"dashboard", "your_data", "whole_system", *(topic.notebook for topic in TOPICS)}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_stores_no_output_and_uses_public_names(name):
    assert not any(cell.outputs for cell in code(name))
    source = "\n".join(cell.source for cell in code(name))
    assert set(re.findall(r"mimlviz\.(\w+)", source)) <= set(mimlviz.__all__)
    assert not re.search(r"\._", source)
    for link in re.findall(r"\]\((\w+)\.ipynb", "".join(cell.source for cell in NOTEBOOKS[name].cells)):
        assert link in NOTEBOOKS


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dashboard", "your_data"])
def test_a_notebook_shows_a_widget(name):
    assert any(isinstance(value, ipywidgets.Widget) for value in run(name)[1])


@pytest.mark.slow
def test_the_whole_system_is_the_papers_tagger_with_a_picture_after_each_step():
    names, values = run("whole_system")
    assert all(isinstance(value, go.Figure) and value.layout.title.text for value in values)
    assert sum(bool(line) for cell in code("whole_system") for line in cell.source.splitlines()) <= 32
    tagger = mimlviz.Tagger(method="mimlsvm-paper").fit(names["train"])
    assert names["scores"] == pytest.approx(tagger.decision_function(names["test"]), abs=0.02)


def same_frameworks(lesson, names, printed):
    lesson.change(part="bridges", bridge="multi-label")
    lesson.change(page="A")
    assert "({:g}, {:.1f})".format(*names["vectors"][0]) in words(lesson, "crossing")


def same_valleys(lesson, names, printed):
    assert names["cut"].boundaries == find(lesson, "mv-text").marks["boundaries"]
    assert SOLVED["depth_scores"](names["cut"].similarity) == pytest.approx(names["cut"].depth)
    assert SOLVED["cut_threshold"](names["cut"].depth, -1) == pytest.approx(names["cut"].threshold)


def same_distance(lesson, names, printed):
    assert printed.split() == words(lesson, "kinds").split()
    for kind in ("max", "average"):
        own = mimlviz.hausdorff_distances([names["a"], names["b"]], kind=SOLVED[f"{kind}_hausdorff"])
        assert f"{kind} {own[0, 1]:.2f}" in printed


def same_medoids(lesson, names, printed):
    lesson.change(part="vectors", measured=3)
    assert re.findall(r"\d\.\d", words(lesson, "vectors")) == [f"{d:.1f}" for d in names["vectors"].flat]
    medoids, distances = [1, 5, 7], mimlviz.hausdorff_distances(lesson.scene.bags)
    for _ in range(3):
        medoids = SOLVED["medoid_round"](distances, medoids)
    assert medoids == names["model"].medoid_indices_.tolist()


def same_tags(lesson, names, printed):
    assert f"{words(lesson, 'says').split('scores ')[1].split()[0]} fields" in printed


def same_boosting(lesson, names, printed):
    assert printed.split(",")[0] in words(lesson, "says")
    lesson.change(part="vote")
    assert f"{names['votes'].mean(axis=0)[0]:+.2f}".replace("-", "−") in words(lesson, "votes")
    step = names["model"].rounds_[0]
    assert SOLVED["next_weights"](step.weights, step.errors, step.c) == pytest.approx(step.next_weights)


def same_sentences(lesson, names, printed):
    lesson.change(part="lit")
    assert names["found"].best("cooking").text in words(lesson, "says")
    lesson.change(part="signed")
    assert names["signature"] in words(lesson, "says")
    assert re.sub(r"\W", "", names["recipe"]) in re.sub(r"\W", "", words(lesson, "lit-page"))


@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.name)
def test_a_lesson_is_remade_in_code_and_then_set_as_exercises(topic, capsys):
    first, *others = code(topic.notebook)
    assert "tags" not in first.metadata
    assert all(cell.metadata.tags == ["skip-execution"] for cell in others)  # which Voila leaves out
    names, (lesson, *values) = run(topic.notebook)
    assert isinstance(lesson, ipywidgets.Widget)
    globals()[f"same_{topic.name}"](lesson, names, capsys.readouterr().out)
    set_here = [name for name in names if name in EXERCISES]
    assert len(set_here) in (2, 3)
    assert all(repr(value).startswith("✗ Not yet") for value in values[-len(set_here) :])


@pytest.mark.parametrize("name", EXERCISES)
def test_an_exercise_is_set_and_its_solution_is_right(name):
    assert any(f"check({name})" in cell.source for topic in TOPICS for cell in code(topic.notebook))
    assert repr(check(SOLVED[name])).startswith("✓ Right")


@pytest.mark.parametrize(
    ("name", "function", "said"),
    [
        ("sentence_auc", roc_auc_score, None),
        ("average_precision", lambda t, s: label_ranking_average_precision_score([t], [s]), None),
        ("max_hausdorff", lambda a, b: mimlviz.hausdorff_distances([a], [b])[0, 0], None),
        ("max_hausdorff", lambda a, b: cdist(a, b).min(axis=1).max(), "both ways"),
        ("max_hausdorff", lambda a, b: cdist(a, b).max(), "nearest partner"),
        ("average_hausdorff", lambda a, b: np.mean([cdist(a, b).min(i).mean() for i in (0, 1)]), "two means"),
        ("cut_threshold", lambda depths, cutoff: depths.mean() + cutoff * depths.std(), "leave out"),
        ("depth_scores", lambda s: [0, *np.maximum(s[:-2] + s[2:] - 2 * s[1:-1], 0), 0], "lower than both"),
        ("medoid_round", lambda distances, medoids: medoids, "gave [0], but should give [1]"),
        ("t_criterion", lambda scores: scores >= 0, "the top tag"),
        ("cosine", lambda a, b: a[5], "raised IndexError"),
        ("cosine", lambda a, b: "0", "gave '0'"),
        ("mean_instance", lambda bag: [[1], [1, 2]], "should give [2, 2]"),
        ("mean_instance", lambda bag: 2, "should give [2, 2]"),
    ],
)
def test_the_check_takes_any_right_way_and_says_what_a_wrong_one_lacks(name, function, said):
    def attempt(*given):
        return function(*given)

    attempt.__name__ = name
    verdict = check(attempt)
    assert bool(verdict) == (said is None)
    assert (said or "Right") in repr(verdict)


def test_the_check_names_the_exercises_when_given_something_else():
    with pytest.raises(mimlviz.InputError, match="depth_scores"):
        check([0, 1, 0])
