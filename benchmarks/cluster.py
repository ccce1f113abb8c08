"""Cross-validate in this process and on a local Dask cluster of two workers, and compare.

Run as `uv run python benchmarks/cluster.py DATA`, where DATA is anything that `mimlviz.load` reads.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

import mimlviz
from mimlviz.data.bag_pages import as_corpus, kind_of
from mimlviz.evaluate.crossval import cross_validate
from mimlviz.evaluate.runners import AtScheduler, InTurn
from mimlviz.settings import Settings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from clusters import local_cluster, submissions

METHODS = ("mimlsvm", "section-svm")
N_WORKERS = 2


@contextmanager
def cold() -> Iterator[None]:
    """An empty cache folder, so that neither run profits from the other."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, MIMLVIZ_HOME=home):
        yield


def measure(data_path: str | Path) -> dict[str, float]:
    """The cluster's time includes connecting and sending the data, but not starting its workers."""
    data = mimlviz.load(data_path)
    pages, candidates = as_corpus(data).pages, [Settings(kind=kind_of(data), method=name) for name in METHODS]
    with cold():
        start = time.perf_counter()
        here = cross_validate(pages, candidates, runner=InTurn())
        local_seconds = time.perf_counter() - start
    with cold(), local_cluster(N_WORKERS) as cluster, submissions() as sent:
        start = time.perf_counter()
        there = cross_validate(pages, candidates, runner=AtScheduler(cluster.scheduler_address))
        cluster_seconds = time.perf_counter() - start
    sizes = [len(task) for _, task in sent]
    return {
        "local_seconds": local_seconds,
        "cluster_seconds": cluster_seconds,
        "largest_difference": float(np.abs(np.subtract(here.scores, there.scores)).max()),
        "workers": N_WORKERS,
        "tasks": len(sent),
        "copies_sent": sum(size > min(sizes) + 1000 for size in sizes),  # tasks differ only by the data
        "bytes_sent": sum(sizes),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    print(json.dumps(measure(parser.parse_args().data), indent=2))
