"""The map's layout."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE, trustworthiness

from mimlviz.core.progress import Cancelled, listening
from mimlviz.learn.projection import project

DIGITS = load_digits().data[:200]


def laid_out(points):
    return project(np.arange(len(points)), cdist(points, points)).points


def test_neighbours_stay_together_as_well_as_in_scikit_learn():
    theirs = TSNE(perplexity=15, max_iter=400, random_state=0).fit_transform(DIGITS)
    assert trustworthiness(DIGITS, laid_out(DIGITS)) > trustworthiness(DIGITS, theirs) - 0.01


@pytest.mark.parametrize(
    "rows", [[0], [0, 1, 2, 3], [0, 0, 0, 0, 0], [0, 0, 0, 1], [0] * 60 + [1] * 60 + [2]]
)
def test_few_or_repeated_bags_lie_on_the_unit_square(rows):
    points = laid_out(DIGITS[rows])
    assert ((points >= 0) & (points <= 1)).all()
    np.testing.assert_array_equal(points, laid_out(DIGITS[rows]))


def test_it_can_be_cancelled_halfway():
    def listen(step, done):
        if done > 0.5:
            raise Cancelled

    with listening(listen), pytest.raises(Cancelled):
        laid_out(DIGITS[:20])
