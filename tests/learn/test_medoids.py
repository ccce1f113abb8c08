"""k-medoids."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from mimlviz.learn.medoids import k_medoids


def line(points):
    return cdist(*[np.array(points, float)[:, None]] * 2)


@pytest.mark.parametrize("seed", range(5))
def test_two_plain_clusters(seed):
    last = k_medoids(line([0, 1, 2, 100, 101, 102]), 2, seed)[-1]
    assert (sorted(last.medoids), last.cost) == ([1, 4], 4)


@given(st.lists(st.integers(0, 12), min_size=1, max_size=30), st.integers(1, 8), st.integers(0, 99))
def test_every_round_is_sound_even_with_duplicates(points, k, seed):
    distances = line(points)
    rounds = k_medoids(distances, k, seed)
    for one in rounds:
        assert one.clusters[one.medoids].tolist() == list(range(min(k, len(points))))  # so none is empty
        joined = distances[np.arange(len(points)), one.medoids[one.clusters]]
        assert (joined == distances[one.medoids].min(axis=0)).all()
        assert one.cost == joined.sum()
    assert all(later.cost < earlier.cost for earlier, later in pairwise(rounds))
    for cluster, medoid in enumerate(rounds[-1].medoids):
        members = rounds[-1].clusters == cluster
        assert distances[medoid, members].sum() == distances[members][:, members].sum(axis=1).min()


def test_the_seed_alone_decides():
    distances = line(np.random.default_rng(0).integers(0, 30, 60))
    first, again, other = ([r.medoids.tolist() for r in k_medoids(distances, 9, seed)] for seed in (1, 1, 2))
    assert first == again != other
