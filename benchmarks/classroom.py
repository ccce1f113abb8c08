"""A class on loopback: all arrive at once, move γ to the same value, get fresh scores and leave.

    uv run python benchmarks/classroom.py ../shared/data/text/digitalgov.jsonl.gz [N_VIEWERS]

The viewers speak to their kernels as the page does, with no browser, so all that is measured is the server's.
The server uses the cache that it finds; point MIMLVIZ_HOME at an empty folder for a cold one.
"""

import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))
from harness import serving
from viewer import Viewer

PATIENCE = 900  # seconds
KINDS = ("rss", "pss", "uss")


def scores_of(viewer):
    """The bars, if they are fresh and nothing is pending."""
    if not (viewer.find("mv-busy") or viewer.find("mv-stale")):
        return next((t["x"] for t in viewer.state("mv-bars")["spec"]["data"] if t["name"] == "scores"), None)
    return None


def take_part(link, start):
    """The viewer, their scores after the move, and the seconds to their first scores and to those."""
    viewer = Viewer(link, patience=PATIENCE)
    viewer.act("mv-bars", "library")
    before = viewer.until(lambda: scores_of(viewer))
    opened = time.perf_counter() - start
    viewer.set(viewer.find("mv-gamma"), index=viewer.state("mv-gamma")["index"] + 1)
    after = viewer.until(lambda: (now := scores_of(viewer)) != before and now)
    return viewer, after, opened, time.perf_counter() - start


def megabytes(processes):
    """Their sum. Only Linux tells PSS, which shares out the memory that they have in common."""
    total = Counter()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total.update({kind: getattr(memory, kind) / 1e6 for kind in KINDS if hasattr(memory, kind)})
    return total


def measure(data_path, n_viewers=20):
    with serving(data_path, "--host", "127.0.0.1", "--max-viewers", n_viewers) as server:
        alone, start = megabytes([server]), time.perf_counter()
        with ThreadPoolExecutor(n_viewers) as pool:
            tasks = [pool.submit(take_part, server.url, start) for _ in range(n_viewers)]
        answers = [task.result() for task in tasks if not task.exception()]
        if not answers:
            raise tasks[0].exception()
        viewers, scores, opened, answered = zip(*answers, strict=True)
        # The spare kernel, which is nobody's, is the youngest.
        kernels = sorted(server.children(), key=psutil.Process.create_time)[:n_viewers]
        full = megabytes([server, *kernels])
        for viewer in viewers:
            viewer.leave()
        left = psutil.wait_procs(kernels, timeout=60)[1]
    return {
        "viewers": n_viewers,
        "answered": len(answers),
        "failures": [repr(task.exception()) for task in tasks if task.exception()],
        "agree": all(one == scores[0] for one in scores),
        "seconds_to_first_view": min(opened),
        "seconds_to_last_view": max(opened),
        "seconds": max(answered),
        **{f"{kind}_mb_per_viewer": (full[kind] - alone[kind]) / n_viewers for kind in full},
        "kernels_left": len(left),
    }


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], *map(int, sys.argv[2:])), indent=1))
