"""Slow work, kept off the thread that answers the user."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

from IPython.core.getipython import get_ipython

from mimlviz.core.progress import Cancelled, listening

Publish = Callable[[Callable[[], object]], None]
Job = Callable[[Publish], None]
Progress = tuple[str, float]

# A job waits for a dragged slider to rest: for a quarter of the longest job so far, within these seconds.
_SETTLE = (0.05, 0.3)
_BETWEEN_REPORTS = 0.2


def in_kernel() -> bool:
    return hasattr(get_ipython(), "kernel")


class Worker:
    """Runs one job at a time; a newer job cancels the older.

    A job is handed `publish`, which runs a function under the view's lock, unless the job is outdated.
    `on_progress` gets None when there is no more to do. Outside a kernel, jobs run at once in the caller.
    With `rest`, each job first waits that many seconds.
    """

    def __init__(
        self,
        lock: AbstractContextManager[Any],
        on_progress: Callable[[Progress | None], None],
        on_error: Callable[[Exception], None],
        *,
        rest: float = 0.0,
    ) -> None:
        self._lock = lock
        self._on_progress = on_progress
        self._on_error = on_error
        self._current: Job | None = None
        self._thread: threading.Thread | None = None
        self._longest, self._rest = 0.0, rest

    def submit(self, job: Job, step: str = "Starting") -> None:
        with self._lock:
            self._current = job
            self._on_progress((step, 0.0))
            if not in_kernel():
                self._run(job)
            elif self._thread is None:
                self._thread = threading.Thread(target=self._drain, name="mimlviz", daemon=True)
                self._thread.start()

    def cancel(self) -> None:
        with self._lock:
            if self._current is not None:
                self._current = None
                self._on_progress(None)

    def _drain(self) -> None:
        _give_way()
        while True:
            with self._lock:
                if (job := self._current) is None:
                    self._thread = None
                    return
            time.sleep(self._rest or min(max(self._longest / 4, _SETTLE[0]), _SETTLE[1]))
            start = time.monotonic()
            self._run(job)
            self._longest = max(self._longest, time.monotonic() - start)

    def _run(self, job: Job) -> None:
        reported = 0.0

        def publish(show: Callable[[], object]) -> None:
            with self._lock:
                if self._current is not job:
                    raise Cancelled
                show()

        def listen(step: str, done: float) -> None:
            nonlocal reported
            with self._lock:  # so the job pauses here while the user is being answered
                if self._current is not job:
                    raise Cancelled
                if time.monotonic() - reported > _BETWEEN_REPORTS:
                    reported = time.monotonic()
                    self._on_progress((step, done))

        with suppress(Cancelled):
            try:
                with listening(listen):
                    publish(lambda: None)  # it may have been replaced while settling
                    job(publish)
            except Exception as error:
                if "cannot schedule new futures" in str(error):
                    raise Cancelled from error  # the tab has closed, and its kernel is ending
                failure = error
                publish(lambda: self._on_error(failure))
            publish(self.cancel)


def _give_way() -> None:
    """Let the thread that answers the user, and the browser, go first."""
    # A waiting thread gets the GIL only after this interval, and one message changes threads many times.
    sys.setswitchinterval(min(sys.getswitchinterval(), 0.0005))
    if sys.platform == "linux":  # only there does a thread have a priority of its own
        with suppress(OSError):
            os.nice(max(10 - os.nice(0), 0))  # a thread starts at its maker's
