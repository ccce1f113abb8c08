"""A flat map of bags, laid out from the distances between them."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from mimlviz.core.arrays import Floats, Ints
from mimlviz.core.progress import report
from mimlviz.storage.packing import packable

MAX_LANDMARKS = 800  # t-SNE cannot be cancelled, and takes under a second on so many
_NEIGHBOURS = 3


@packable
@dataclass(frozen=True, eq=False)
class Projection:
    """Landmark bags on the unit square. Any other bag is placed among its nearest landmarks."""

    landmarks: Ints
    points: Floats
    remoteness: Floats  # each landmark's mean distance to the others

    def place(self, distances: Floats) -> Floats:
        """Points for bags, given their distances to the landmarks."""
        relative = distances - self.remoteness
        nearest = np.argsort(relative, axis=1)[:, :_NEIGHBOURS]
        around = self.points[nearest]
        # A neighbour on the far side of the map must not drag the bag into an unrelated middle.
        apart = np.linalg.norm(around - around[:, :1], axis=2)
        weights = 1 / (1 + (apart / 0.15) ** 2) / np.arange(2, nearest.shape[1] + 2)
        return np.asarray((around * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True))


def project(landmarks: Ints, between: Floats) -> Projection:
    """t-SNE, started from classical scaling so that like distances give like maps."""
    from sklearn.manifold import TSNE  # slow to import, and a map kept on disk does without it

    report("Laying out the map")
    n = len(landmarks)
    remoteness = between.sum(axis=1) / max(n - 1, 1)
    # In many dimensions a few bags are near to everything, and would pull the map into one lump.
    relative = between - remoteness - remoteness[:, None]
    apart = relative[~np.eye(n, dtype=bool)]
    if n < 4 or np.ptp(apart) <= 1e-9 * between.max():
        angles = 2 * np.pi * np.arange(n) / n  # nothing tells these bags apart
        return Projection(
            landmarks, 0.5 + 0.4 * np.column_stack([np.cos(angles), np.sin(angles)]), remoteness
        )
    relative = (relative - apart.min()) / np.ptp(apart)
    np.fill_diagonal(relative, 0)
    centred = relative - relative.mean(axis=0) - relative.mean(axis=1, keepdims=True) + relative.mean()
    start = randomized_svd(centred, 2, random_state=0)[0]
    tsne = TSNE(
        metric="precomputed",
        init=start / start.std() * 1e-4,
        perplexity=min(15, (n - 1) / 3),
        max_iter=400,
        angle=0.8,
        random_state=0,
    )
    with threadpool_limits(1, user_api="openmp"):  # repeatable, and it leaves the view a core
        points = tsne.fit_transform(relative).astype(float)
    return Projection(landmarks, (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-12), remoteness)
