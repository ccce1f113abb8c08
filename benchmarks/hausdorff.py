"""All pairs of bags, beside SciPy and beside a plain matrix product."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from corpora import digitalgov
from measuring import Row, at_least, best_of, duration, noted
from scipy import sparse
from scipy.io import loadmat
from scipy.spatial.distance import cdist

import mimlviz
from mimlviz.core.arrays import Floats, offsets_of

TOLERANCE = 2e-3


def with_scipy(bags: list[Floats], kind: str) -> Floats:
    """One cdist call per bag against all instances. Bags are of one size, so reducing is a reshape."""
    size = len(bags[0])
    instances = np.stack(bags, axis=1).reshape(size * len(bags), -1)
    rows = []
    for bag in bags:
        grid = cdist(bag, instances).reshape(size, size, len(bags))
        if kind == "min":
            rows.append(grid.min(axis=(0, 1)))
        else:
            nearest = np.concatenate([grid.min(axis=0), grid.min(axis=1)])
            rows.append(nearest.max(axis=0) if kind == "max" else nearest.mean(axis=0))
    return np.array(rows)


def ragged_with_scipy(bags: list[Floats], others: list[Floats]) -> Floats:
    """The same for bags of any size, and the `max` kind."""
    instances, starts = np.vstack(others), offsets_of([len(bag) for bag in others])[:-1]
    rows = []
    for bag in bags:
        grid = cdist(bag, instances)
        outward = np.minimum.reduceat(grid, starts, axis=1).max(axis=0)
        rows.append(np.maximum(outward, np.maximum.reduceat(grid.min(axis=0), starts)))
    return np.array(rows)


def measure(data: Path) -> Iterator[Row]:
    square = np.ones((3000, 3000), np.float32)
    plain_rate = 2 * len(square) ** 3 / best_of(5, lambda: square @ square)[0]

    def compare(name, bags, kind, peer, repeats):
        slow, expected = best_of(repeats, peer)
        fast, found = best_of(5, partial(mimlviz.hausdorff_distances, bags, kind=kind))
        difference = np.abs(found - expected).max()
        assert difference <= TOLERANCE, f"{name} differs from SciPy by {difference}"
        # Each unordered pair of instances counts once, at two operations a feature.
        rate = sum(bag.shape[0] for bag in bags) ** 2 * bags[0].shape[1] / fast
        yield at_least(20, f"Hausdorff `{kind}`, {name}", fast, "SciPy", slow, f"within {difference:.0e}")
        if not sparse.issparse(bags[0]):
            share = rate / plain_rate
            yield Row(
                "The same",
                duration(fast),
                "a plain product",
                f"{share:.0%} of its rate",
                "≥ 35%",
                share >= 0.35,
            )

    yield noted("Plain float32 matrix product", f"{plain_rate / 1e9:.0f} GFLOP/s")
    scenes = list(loadmat(data / "scene" / "miml-image-data.mat")["bags"].ravel())
    for kind in ("max", "average", "min"):
        yield from compare("2,000 scene bags", scenes, kind, partial(with_scipy, scenes, kind), 3)
    texts = mimlviz.BagVectorizer(n_terms=300, log_tf=False).fit_transform(digitalgov(data).pages)
    filled = [bag.toarray() for bag in texts]
    yield from compare("digitalgov, 300 terms", texts, "max", partial(ragged_with_scipy, filled, filled), 1)
