"""Long computations: their progress, their cancelling and their threads.

A listener is set for the calling thread, so no algorithm needs an argument for it.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")
Listener = Callable[[str, float], None]

WAITING = "Waiting for other work"

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_one_core = ContextVar("one core", default=False)


class Cancelled(BaseException):
    """Raised by a listener to abandon the work. Like KeyboardInterrupt, it passes `except Exception`."""


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Call `listener(step, share done)` as work in this block advances."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(step: str, done: float = 0.0) -> None:
    if listener := _listener.get():
        listener(step, done)


@contextmanager
def part_of(label: str, index: int, total: int) -> Iterator[None]:
    """Report the work in this block as one of `total` equal parts."""
    outer = _listener.get() or (lambda step, done: None)
    with listening(lambda step, done: outer(f"{label}: {step[0].lower()}{step[1:]}", index / total)):
        yield


def tracked(step: str, items: Sequence[T]) -> Iterator[T]:
    for at, item in enumerate(items):
        report(step, at / len(items))
        yield item


@cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


@cache
def _libraries() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _SingleBlasThread:
    """BLAS's limit is process-wide, so overlapping users must share one limit and one restoring."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


single_blas_thread = _SingleBlasThread()


@contextmanager
def on_one_core() -> Iterator[None]:
    token = _one_core.set(True)
    try:
        with single_blas_thread:
            yield
    finally:
        _one_core.reset(token)


def in_threads(step: str, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map a function that releases the GIL over items, on every core."""
    with single_blas_thread:  # even for one item, since BLAS's rounding depends on its number of threads
        if len(items) < 2 or _one_core.get():
            return [function(item) for item in tracked(step, items)]
        pool = ThreadPoolExecutor(_cores())
        # With few tasks waiting, a listener that holds this thread back soon quiets the others too.
        tasks, ahead = list[Future[R]](), 2 * _cores() if _listener.get() else len(items)
        try:
            for item in tracked(step, items):
                tasks.append(pool.submit(function, item))
                if len(tasks) > ahead:
                    tasks[-ahead - 1].result()
            return [task.result() for task in tasks]
        finally:
            pool.shutdown(cancel_futures=True)
