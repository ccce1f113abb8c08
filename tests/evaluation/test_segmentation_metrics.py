"""Pk and WindowDiff."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mimlviz.evaluation.segmentation import pk, window_diff

BOUNDARIES = st.sets(st.integers(1, 19), max_size=8).map(list)


def test_worked_cases():
    # Twelve sentences in two sections: nine probes of three gaps each.
    assert pk([6], [6], 12) == window_diff([6], [6], 12) == 0
    assert pk([6], [], 12) == pytest.approx(3 / 9)
    assert pk([6], [7], 12) == pytest.approx(2 / 9)
    assert (pk([6], [6, 7], 12), window_diff([6], [6, 7], 12)) == pytest.approx((1 / 9, 3 / 9))


def test_the_shortest_pages():
    assert pk([], [], 1) == window_diff([], [], 1) == 0
    assert pk([1], [], 2) == window_diff([], [1], 2) == 1


@given(BOUNDARIES, BOUNDARIES)
def test_both_equal_their_definitions(true, found):
    reach = max(round(20 / (len(true) + 1) / 2), 1)
    ours, theirs = ([sum(at >= b for b in cuts) for at in range(20)] for cuts in (true, found))
    spans = [(ours[at + reach] - ours[at], theirs[at + reach] - theirs[at]) for at in range(20 - reach)]
    assert pk(true, found, 20) == pytest.approx(sum((a == 0) != (b == 0) for a, b in spans) / len(spans))
    assert window_diff(true, found, 20) == pytest.approx(sum(a != b for a, b in spans) / len(spans))
