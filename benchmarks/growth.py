"""Ten times the pages, and thousands of tags: the time, the memory, and what the large route loses."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from corpora import pieces, schools, with_more_tags
from measuring import Row, at_most, duration, timed

import mimlviz
from mimlviz.core.records import Page, tag_matrix
from mimlviz.learn import mimlsvm
from mimlviz.methods import weighted_sections as section_svm

BOTH_ROUTES = 8000  # pages; the exact route's memory grows by their square


def fit(method: str, pages: Sequence[Page]) -> tuple[float, int]:
    """The seconds, and the peak bytes of this process, which is a new one."""
    process, sizes = psutil.Process(), []

    def watch() -> None:
        while True:
            sizes.append(process.memory_info().rss)
            time.sleep(0.02)

    threading.Thread(target=watch, daemon=True).start()
    mimlviz.Tagger(method).fit(pages[:200])  # so that no one-off cost flatters the ratio
    return timed(lambda: mimlviz.Tagger(method).fit(pages))[0], max(sizes)


def in_new_process(method: str, pages: Sequence[Page]) -> tuple[float, int]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(fit, method, pages).result()


def quality(method: str, training: Sequence[Page], held: Sequence[Page], *, exact: bool) -> float:
    with ExitStack() as limits:
        if exact:
            limits.enter_context(patch.object(mimlsvm, "MAX_EXACT_INSTANCES", 10**9))
            for module in (mimlsvm, section_svm):
                limits.enter_context(patch.object(module, "MAX_EXACT", 10**9))
        tagger = mimlviz.Tagger(method).fit(training)
        assert bool(tagger._model.fitted.shortcut) != exact
        scores = tagger.decision_function(held)
    return mimlviz.score(tag_matrix(held, tagger.classes_), scores)["average_precision"]


def measure(data: Path) -> Iterator[Row]:
    pages = pieces(schools(data).pages)
    seconds, peak = in_new_process("section-svm", with_more_tags(pages[:5000], 4700))
    what = "5,000 pages with 4,700 tags, `section-svm`"
    yield Row(what, f"{peak / 1e9:.1f} GB", target="≤ 1.5 GB", met=peak <= 1.5e9, check=duration(seconds))
    for method in ("section-svm", "mimlsvm"):
        # In turns, so that a slow spell of the machine does not fall on one size alone.
        runs = np.array([[in_new_process(method, pages[:n]) for n in (2000, 20000)] for _ in range(3)])
        (small, large), peak = np.median(runs[..., 0], axis=0), runs[..., 1].max()
        row = at_most(
            11, f"20,000 pages, `{method}`", large, "2,000 pages", small, f"peak {peak / 1e9:.1f} GB"
        )
        yield replace(row, target=f"{row.target}, 3 GB", met=row.met and peak <= 3e9)
        fast, exact = (quality(method, pages[:BOTH_ROUTES], pages[-6000::3], exact=e) for e in (False, True))
        yield Row(
            f"Average precision, {BOTH_ROUTES:,} pages, `{method}`",
            f"{fast:.3f}",
            f"exact route, {exact:.3f}",
            f"{fast - exact:+.3f}",
            "≥ −0.02",
            fast >= exact - 0.02,
        )
