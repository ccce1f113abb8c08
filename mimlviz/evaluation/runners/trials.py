"""Trials packed for another process, and what that process keeps between them."""

import hashlib
import pickle
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

import cloudpickle

from mimlviz.core.errors import InputError

S = TypeVar("S")
R = TypeVar("R")

MOST_KEPT = 2  # each holds a stage cache

_kept: OrderedDict[str, Any] = OrderedDict()
_lock = threading.Lock()


class NotKept(Exception):
    """The trial came without the data, and this process does not have it."""


@dataclass(frozen=True, eq=False)
class Trials(Generic[S, R]):
    """Calls that each take `shared`. Another process gets its own from `rebuild`, which holds the data."""

    calls: Sequence[Callable[[S], R]]
    labels: Sequence[str]
    shared: S
    rebuild: Callable[[], S]

    def packed(self, at: int, *, with_data: bool) -> "PackedTrial":
        digest, data, calls = self._packed
        return PackedTrial(digest, data if with_data else None, calls, at)

    @cached_property
    def _packed(self) -> tuple[str, bytes, bytes]:
        try:  # cloudpickle sends what a notebook defines by value
            data, calls = cloudpickle.dumps(self.rebuild), cloudpickle.dumps(self.calls)
        except Exception as error:
            raise InputError(f"Your own part cannot be sent to a worker: {error}.") from error
        return hashlib.sha256(data).hexdigest(), data, calls


@dataclass(frozen=True, eq=False, repr=False)
class PackedTrial:
    """One trial. It holds all the calls, so that a user's part is one object to the worker's cache."""

    digest: str
    data: bytes | None
    calls: bytes
    at: int

    def run(self) -> Any:
        shared = self._shared()
        return _unpacked(self.calls)[self.at](shared)

    def _shared(self) -> Any:
        with _lock:
            if self.digest not in _kept:
                if self.data is None:
                    raise NotKept
                _kept[self.digest] = pickle.loads(self.data)()
            _kept.move_to_end(self.digest)
            if len(_kept) > MOST_KEPT:
                _kept.popitem(last=False)
            return _kept[self.digest]


@lru_cache(MOST_KEPT)
def _unpacked(calls: bytes) -> Any:
    try:
        return pickle.loads(calls)
    except (ImportError, AttributeError) as error:
        raise InputError(f"A worker cannot load your own part: {error}. Install it there too.") from error
