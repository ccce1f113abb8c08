"""A memory-bounded store of the pipeline's stages."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np

from mimlviz.core.progress import WAITING, report
from mimlviz.core.records import Page

T = TypeVar("T")
Key = tuple[Hashable, ...]
Keeper = Callable[[Key, Callable[[], Any]], Any]  # gives a result that it has kept, or computes and keeps it

MEMORY_BOUND = 800 * 2**20

_scratch: "ContextVar[Cache | None]" = ContextVar("scratch", default=None)


@contextmanager
def aside(scratch: "Cache") -> Iterator[None]:
    """In this block a cache gives what it holds, but new results go to `scratch`, displacing nothing."""
    token = _scratch.set(scratch)
    try:
        yield
    finally:
        _scratch.reset(token)


class Cache:
    """Keeps results by key, dropping the least recently used. Threads that want one result share it."""

    def __init__(self, max_bytes: int = MEMORY_BOUND, keeper: Keeper | None = None) -> None:
        self._max_bytes = max_bytes
        self._keeper = keeper
        self._entries: OrderedDict[Key, tuple[object, dict[int, int]]] = OrderedDict()
        # Dropping a result that is still in use frees nothing, and computing it again would make a second.
        self._in_use: WeakValueDictionary[Key, Any] = WeakValueDictionary()
        self._running: dict[Key, threading.Event] = {}
        self._lock = threading.Lock()

    def get(self, key: Key, compute: Callable[[], T]) -> T:
        if (scratch := _scratch.get()) and scratch is not self:
            with self._lock:
                held = self._entries[key][0] if key in self._entries else self._in_use.get(key)
            return scratch.get(key, compute) if held is None else cast(T, held)
        while True:
            with self._lock:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    return cast(T, self._entries[key][0])
                if (held := self._in_use.get(key)) is not None:
                    return cast(T, held)
                if (elsewhere := self._running.get(key)) is None:
                    self._running[key] = threading.Event()
                    break
            while not elsewhere.wait(0.1):
                report(WAITING)
        try:
            value = compute()
            self._store(key, value)
            return value
        finally:
            with self._lock:
                self._running.pop(key).set()

    def kept(self, key: Key, compute: Callable[[], T]) -> T:
        """Like `get`, for a costly and packable result that should outlast the process."""
        keeper = None if _scratch.get() else self._keeper
        return self.get(key, (lambda: keeper(key, compute)) if keeper else compute)

    def drop(self, ingredient: Hashable) -> None:
        """Forget every result whose key holds `ingredient`, at any depth."""
        with self._lock:
            for results in (self._entries, self._in_use):
                for key in [key for key in results if _holds(key, ingredient)]:
                    results.pop(key, None)

    def _store(self, key: Key, value: object) -> None:
        sizes = _sizes(value)
        with self._lock:
            self._entries[key] = (value, sizes)
            while len(self._entries) > 1 and self._bytes() > self._max_bytes:
                oldest, (dropped, _) = self._entries.popitem(last=False)
                with suppress(TypeError):  # a list cannot be referred to weakly
                    self._in_use[oldest] = dropped

    def _bytes(self) -> int:
        # Stages share arrays, so each is counted once.
        return sum({at: size for _, sizes in self._entries.values() for at, size in sizes.items()}.values())


def _holds(key: Hashable, ingredient: Hashable) -> bool:
    return key == ingredient or (isinstance(key, tuple) and any(_holds(part, ingredient) for part in key))


def _sizes(value: object) -> dict[int, int]:
    """Estimate the bytes of what a value holds, by identity. Pages belong to the corpus and are free."""
    sizes: dict[int, int] = {}
    pending = [value]
    while pending:
        item = pending.pop()
        if id(item) in sizes or isinstance(item, Page | Stages) or callable(item):
            continue
        sizes[id(item)] = item.nbytes if isinstance(item, np.ndarray) else sys.getsizeof(item)
        if isinstance(item, list | tuple | dict):
            members = list(item.values()) if isinstance(item, dict) else item
            if len(members) > 64:  # long collections are uniform: a sample stands for the rest
                sample = members[:: len(members) // 8]
                sizes[id(item)] += sum(_sizes(sample).values()) * len(members) // len(sample)
            else:
                pending.extend(members)
        else:
            pending.extend(getattr(item, "__dict__", {}).values())
    return sizes


@dataclass(frozen=True)
class Stages:
    """The part of a cache that holds what follows from one input. With no cache, it just computes."""

    cache: Cache | None = None
    key: Key = ()

    def get(self, name: str, depends_on: Hashable, compute: Callable[[], T]) -> T:
        return compute() if self.cache is None else self.cache.get((*self.key, depends_on, name), compute)

    def kept(self, name: str, depends_on: Hashable, compute: Callable[[], T]) -> T:
        return compute() if self.cache is None else self.cache.kept((*self.key, depends_on, name), compute)

    def under(self, *key: Hashable) -> "Stages":
        return Stages(self.cache, (*self.key, *key))

    def __reduce__(self) -> tuple[Any, ...]:
        # A copied model must not drag the cache along.
        return Stages, ()
