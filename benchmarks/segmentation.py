"""Pk and WindowDiff of the segmenters on Choi's set, where lower is better.

Run as `uv run python benchmarks/segmentation.py DATA`, where the folder DATA holds
segmentation/choi_3-11.jsonl.gz. Exits with 1 if a segmenter misses its target.
"""

import argparse
import gzip
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mimlviz import TextTiling
from mimlviz.bags.optimal import optimal_boundaries
from mimlviz.bags.tokens import count_words
from mimlviz.evaluation.segmentation import pk, window_diff

Segmenter = Callable[[list[str]], list[int]]
# TextTiling's settings, and the highest Pk that passes.
TILINGS: list[tuple[dict[str, Any], float | None]] = [
    ({"depth": "neighbours", "window": 3, "cutoff": -1.0}, 0.331),
    ({"depth": "peaks", "window": 3, "cutoff": -1.0}, None),
    ({"depth": "neighbours", "window": 4, "cutoff": 0.0}, None),
    ({"depth": "peaks", "window": 4, "cutoff": 0.0}, 0.253),
]


def tiled(tiling: TextTiling) -> Segmenter:
    return lambda sentences: tiling.segment(sentences).boundaries


def optimal(sentences: list[str]) -> list[int]:
    return optimal_boundaries(count_words([sentences], "en").stemmed("en").matrix)


def segmenters(texts: list[str]) -> list[tuple[str, Segmenter, float | None]]:
    rows: list[tuple[str, Segmenter, float | None]] = [
        ("whole (no cuts)", lambda sentences: [], None),
        ("every gap", lambda sentences: list(range(1, len(sentences))), None),
        ("blocks, window 3", lambda sentences: list(range(6, len(sentences), 6)), None),
    ]
    for settings, target in TILINGS:
        name = "texttiling, {depth}, window {window}, cutoff {cutoff:g}".format(**settings)
        rows.append((f"{name}, own idf", tiled(TextTiling(**settings)), target))
        rows.append((f"{name}, fitted idf", tiled(TextTiling(**settings).fit(texts)), target))
    return [*rows, ("optimal", optimal, 0.14)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    if not (path := parser.parse_args().data / "segmentation" / "choi_3-11.jsonl.gz").exists():
        parser.error(f"there is no {path}")
    documents = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    print(f"{len(documents)} documents\n{'segmenter':56}   Pk  WindowDiff  sections  target")
    met = True
    for name, segment, target in segmenters([" ".join(one["sentences"]) for one in documents]):
        cases = [(one["boundaries"], segment(one["sentences"]), len(one["sentences"])) for one in documents]
        mean_pk, mean_diff = (np.mean([measure(*case) for case in cases]) for measure in (pk, window_diff))
        sections = np.mean([len(found) + 1 for _, found, _ in cases])
        verdict = "" if target is None else f"{target:8.3f} {'met' if mean_pk <= target else 'MISSED'}"
        print(f"{name:56}{mean_pk:5.3f}{mean_diff:12.3f}{sections:10.1f}{verdict}", flush=True)
        met &= target is None or bool(mean_pk <= target)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
