"""Lesson 3's claims, each on the case that it is made about."""

import math
import re
import statistics

import pytest

import mimlviz
from mimlviz.core.settings import Settings
from mimlviz.lessons._distance.lesson import CASES, PROMPTS, Scene


def shown(**changes):
    lesson = mimlviz.lessons.distance()
    assert lesson._restore(changes) == []
    assert lesson._store.state.error is None
    return lesson


def lengths(scene):
    return [
        min(math.dist(point, other) for other in others)
        for points, others in ((scene.a, scene.b), (scene.b, scene.a))
        for point in points
    ]


def readings(lesson):
    """Max, average and min as displayed, having checked them and the arrows against plain arithmetic."""
    expected = lengths(lesson._scene)
    assert [arrow["length"] for arrow in lesson._plane.arrows] == pytest.approx(expected)
    values = re.findall("<b>(.*?)<", lesson._distances.html)
    assert values == [f"{summary(expected):.2f}" for summary in (max, statistics.mean, min)]
    return values


def both(prompt):
    return readings(shown(**prompt.before)), readings(shown(**prompt.before | prompt.after))


@pytest.mark.parametrize("kind", ["max", "average", "min"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.label)
def test_the_lit_arrows_make_the_distance(case, kind):
    lesson = shown(**case.changes | {"kind": kind})
    value = readings(lesson)[["max", "average", "min"].index(kind)]
    assert f"{statistics.mean(a['length'] for a in lesson._plane.arrows if a['counts']):.2f}" == value
    assert lesson._working.html.endswith(f"<b>{value}</b></p>")
    assert readings(shown(a=lesson._scene.b, b=lesson._scene.a)) == readings(lesson)


def test_there_are_eight_arrows_and_not_all_are_returned():
    arrows = {(arrow["bag"], arrow["start"], arrow["end"]) for arrow in shown()._plane.arrows}
    assert len(arrows) == 8
    assert any((1 - bag, end, start) not in arrows for bag, start, end in arrows)


def test_one_outlier_triples_max():
    before, after = both(PROMPTS[0])
    assert re.findall(r"\d\.\d\d", PROMPTS[0].answer) == [before[0], after[0], before[1], after[1]]
    assert float(after[0]) > 3 * float(before[0])
    assert float(after[1]) / float(before[1]) == pytest.approx(4 / 3, abs=0.03)
    assert after[2] == before[2]


def test_only_the_outlier_and_its_partner_move_max():
    lesson = shown(**PROMPTS[0].after)
    start, moved = lesson._plane.bags, []
    for bag, points in enumerate(start):
        for at, (x, y) in enumerate(points):
            nudged = [list(points) for points in start]
            nudged[bag][at] = [x + 0.1, y + 0.1]
            lesson._plane.bags = nudged
            moved += [(bag, at)] * (readings(lesson)[0] != "7.21")
    assert moved == [(0, 2), (1, 4)]  # a3 and b5


def test_one_shared_point_makes_min_zero():
    before, after = both(PROMPTS[1])
    assert PROMPTS[1].after["b"][-1] == Scene().a[2]
    assert re.findall(r"\d\.\d\d", PROMPTS[1].answer) == [before[2], after[0]]
    assert after[2] == "0.00"


def test_one_direction_misses_what_the_larger_bag_adds():
    before, after = both(PROMPTS[2])
    assert before == ["0.00"] * 3
    assert after[0] in PROMPTS[2].answer
    assert lengths(shown(**PROMPTS[2].after)._scene)[:4] == [0] * 4


def test_the_methods_named_in_the_notebook():
    assert [Settings(method=name).resolved().distance for name in ("mimlsvm", "mimlsvm-paper")] == [
        "average",
        "max",
    ]


def test_the_smallest_and_largest_bags_draw():
    readings(shown(a=[[0, 0]], b=[[10, 9]] * 10))


@pytest.mark.parametrize(
    "damage",
    [
        {"a": []},
        {"a": [[1, 1]] * 11},
        {"a": "ab"},
        {"b": [1, 2]},
        {"b": [[1, 2, 3]]},
        {"b": [["1", 2]]},
        {"b": [[float("inf"), 2]]},
        {"b": [[-1, 2]]},
        {"kind": "median"},
    ],
)
def test_a_damaged_link_falls_back(damage):
    lesson = shown(kind="min")
    assert lesson._restore(damage)
    assert lesson._scene == Scene()
