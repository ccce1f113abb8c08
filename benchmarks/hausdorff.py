"""Time all pairs of bags against SciPy, and check that the two agree.

Run as `uv run python benchmarks/hausdorff.py DATA`, where the folder DATA holds scene/miml-image-data.mat
and, optionally, text/digitalgov.jsonl.gz. Exits with 1 if the scene bags miss a target.
"""

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.spatial.distance import cdist

import mimlviz
from mimlviz.arrays import Floats

KINDS = ("max", "average", "min")
LEAST_RATIO = 20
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


def best_time(work: Callable[[], Floats], repeats: int) -> tuple[float, Floats]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def scenes(path: Path, repeats: int) -> bool:
    bags = list(loadmat(path)["bags"].ravel())
    print(f"{len(bags):,} scene bags, best of {repeats}\nkind      SciPy  mimlviz  ratio  largest difference")
    met = True
    for kind in KINDS:
        slow, expected = best_time(partial(with_scipy, bags, kind), repeats)
        fast, found = best_time(partial(mimlviz.hausdorff_distances, bags, kind=kind), repeats)
        difference = np.abs(found - expected).max()
        print(f"{kind:8}{slow:5.2f} s{fast:7.3f} s{slow / fast:7.1f}  {difference:.1e}", flush=True)
        met &= bool(slow / fast >= LEAST_RATIO and difference <= TOLERANCE)
    return met


def texts(path: Path, repeats: int) -> None:
    pages = mimlviz.load(path).pages
    for n_terms, log_tf, kind in (("all", True, "average"), (300, False, "max")):
        bags = mimlviz.BagVectorizer(n_terms=n_terms, log_tf=log_tf).fit_transform(pages)
        seconds, _ = best_time(partial(mimlviz.hausdorff_distances, bags, kind=kind), repeats)
        shape = f"{sum(bag.shape[0] for bag in bags):,} sections, {bags[0].shape[1]:,} terms"
        print(f"{len(bags):,} digitalgov bags, {shape}, {kind}: {seconds:.2f} s", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if not (scene := arguments.data / "scene" / "miml-image-data.mat").exists():
        parser.error(f"there is no {scene}")
    met = scenes(scene, arguments.repeats)
    if (text := arguments.data / "text" / "digitalgov.jsonl.gz").exists():
        texts(text, arguments.repeats)
    print(f"At least {LEAST_RATIO} times SciPy and within {TOLERANCE}: {'yes' if met else 'NO'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
