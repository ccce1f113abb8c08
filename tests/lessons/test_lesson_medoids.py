"""Lesson 4's claims, each on the case that it is made about."""

import re
from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.spatial.distance import directed_hausdorff

import mimlviz
from mimlviz.lessons._medoids.data import NAMES, run, steps_of, toy_bags
from mimlviz.lessons._medoids.lesson import CASES, END, KS, PROMPTS, Scene

ONE_WAY = np.array([[directed_hausdorff(a, b)[0] for b in toy_bags()] for a in toy_bags()])
DISTANCES = np.maximum(ONE_WAY, ONE_WAY.T)
GROUPS = ("ABCDE", "FGHIJ", "KLMNOP")  # left, right and bottom


def shown(**changes):
    lesson = mimlviz.lessons.medoids()
    assert lesson._restore(changes) == []
    assert lesson._store.state.error is None
    return lesson


def words(card):
    return " ".join(re.sub("<[^>]+>", " ", card.html).split())


def lit(lesson):
    return re.search('aria-current="step"><small>(.*?)<', lesson._algorithm.html)[1]


def letters(bags):
    return "".join(sorted(NAMES[bag] for bag in bags))


def cost(medoids):
    return DISTANCES[list(medoids)].min(axis=0).sum()


def test_the_opening_run_finds_the_three_groups_in_four_rounds():
    rounds = run(3, Scene().seed).rounds
    assert (letters(rounds[0].medoids), letters(rounds[-1].medoids), len(rounds)) == ("BFH", "CHM", 4)
    assert {letters(np.flatnonzero(rounds[-1].clusters == at)) for at in range(3)} == set(GROUPS)
    costs = [f"{cost(one.medoids):.1f}" for one in rounds]
    assert f"from {costs[0]} to {costs[-1]}" in PROMPTS[0].answer
    assert re.findall(r"\d+\.\d", words(shown(**PROMPTS[0].after)._cost)) == costs


def test_an_unlucky_start_sticks_above_the_best_cost():
    rounds = run(3, PROMPTS[1].before["seed"]).rounds
    last = rounds[-1]
    assert letters(rounds[0].medoids) == "FIJ"
    assert {NAMES[last.medoids[last.clusters[NAMES.index(bag)]]] for bag in GROUPS[2]} == {"C", "P"}
    assert f"{cost(last.medoids):.1f}" in PROMPTS[1].answer
    assert f"{min(map(cost, combinations(range(16), 3))):.1f}" in PROMPTS[1].question


@pytest.mark.parametrize("k", KS)
def test_each_step_does_what_its_line_says(k):
    for seed in range(20):
        steps = steps_of(run(k, seed))
        assert len(steps) <= END
        assert all(a.cost > b.cost for a, b in pairwise(run(k, seed).rounds))
        for step in steps:
            if step.line == 4:
                assert DISTANCES[range(16), step.medoids[step.clusters]].sum() == pytest.approx(
                    cost(step.medoids)
                )
            for cluster, medoid in enumerate(step.medoids if step.line == 9 else ()):
                totals = DISTANCES[:, step.clusters == cluster].sum(axis=1)
                assert totals[medoid] == pytest.approx(totals[step.clusters == cluster].min())


def test_step_and_back_light_the_papers_lines():
    lesson, lines = shown(step=0), []
    for _ in range(15):
        lines.append(lit(lesson))
        lesson._player.act("step", 1)
    assert lines == ["1", "2", *["4–8", "9", "10"] * 4, "10"]
    assert "stops with C, H and M" in words(lesson._caption)
    lesson = shown(step=END)
    lesson._player.act("step", -1)
    assert lit(lesson) == "9"
    assert "no bag beats its medoid" in words(lesson._caption)


def test_playing_stops_at_the_end_on_pause_and_on_any_other_change():
    lesson = shown()
    lesson._player.act("play")
    for _ in range(20):
        lesson._metronome.act("beat")
    assert (lesson._scene.step, lesson._metronome.running) == (13, False)
    for stop in ("play", "reseed"):
        lesson._player.act("play")
        assert lesson._metronome.running
        lesson._player.act(stop)
        scene = lesson._scene
        lesson._metronome.act("beat")
        assert lesson._scene is scene
    assert (scene.seed, lit(lesson)) == (6, "2")


def test_a_bag_becomes_its_distances_one_at_a_time():
    lesson = shown(part="vectors", measured=0)
    assert lit(lesson) == "11"
    assert DISTANCES[NAMES.index("E"), [2, 7, 12]].round(1).tolist() == [1.8, 4.7, 4.5]
    for said in ("to C 1.8 to H ? to M ?", "to C 1.8 to H 4.7 to M ?", "to C 1.8 to H 4.7 to M 4.5"):
        lesson._player.act("step", 1)
        assert words(lesson._caption).endswith(said)
    assert re.findall(r"\d\.\d", words(lesson._table)) == [f"{d:.1f}" for d in DISTANCES[:, [2, 7, 12]].flat]


def test_bags_of_any_size_give_k_numbers_and_a_medoid_gives_a_zero():
    prompt = PROMPTS[2]
    assert words(shown(**prompt.before)._caption) == "Bag D , 2 instances → to C ? to H ? to M ?"
    after = words(shown(**prompt.before | prompt.after)._caption)
    assert after == "Bag C , 5 instances → to C 0.0 to H 6.3 to M 5.5"


def test_close_bags_give_similar_vectors():
    vectors = run(3, Scene().seed).vectors
    assert (np.abs(vectors[:, None] - vectors).max(axis=2) <= DISTANCES + 1e-5).all()


def test_every_case_and_every_bag_draws():
    lesson = shown()
    for changes in [case.changes for case in CASES] + [
        {"part": "vectors", "k": 5, "bag": bag, "measured": END} for bag in range(16)
    ]:
        lesson._jump(changes)
        assert lesson._store.state.error is None


@pytest.mark.parametrize(
    "damage",
    [{"k": 1}, {"k": 3.0}, {"seed": 10**12}, {"step": -1}, {"bag": 16}, {"measured": None}, {"part": 1}],
)
def test_a_damaged_link_falls_back(damage):
    lesson = shown(k=4)
    assert lesson._restore(damage)
    assert lesson._scene == Scene()
