"""The kernels of the open tabs, and a spare one that has the dashboard ready for the next."""

import asyncio
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from voila.app import Voila

from mimlviz.serve.visit import Visit
from mimlviz.study.syllabus import DASHBOARD

HOME = f"{DASHBOARD}.ipynb"
REFILL_DELAY = 12  # seconds after a page was sent, in which a slow machine draws it and fits its model
# The seconds that a kernel waits for its tab to connect, and to come back. In a class others want the place.
PATIENCE, PATIENCE_IN_CLASS = (300, 300), (120, 30)
_HANDOVER = 3  # seconds; a tab that follows a link may ask for the next page before it gives up the last


@dataclass
class _Seat:
    visit: Visit
    viewer: str | None
    n_connections: int = 0
    expiry: asyncio.TimerHandle | None = None


class Visits:
    """`stamp` changes whenever the dashboard would open on something else. A class has `places` for tabs."""

    def __init__(self, app: Voila, stamp: Callable[[], Hashable], places: int | None) -> None:
        self._app, self._stamp, self.places = app, stamp, places
        self._patience = PATIENCE if places is None else PATIENCE_IN_CLASS
        self._admitting = asyncio.Lock()
        self._seats: dict[str, _Seat] = {}  # by kernel
        self._spare: tuple[Visit, Hashable] | None = None
        self._refill: asyncio.TimerHandle | None = None
        self._ending: dict[Visit, asyncio.Future[None]] = {}
        # A crowd's kernels start a few at a time, so that none times out and the first pages come early.
        self._turns = asyncio.Semaphore(max(os.cpu_count() or 1, 2))
        self._closed = False

    def warm(self) -> None:
        """Start the spare, unless a page is opening, whose end will ask again."""
        busy = any(not seat.visit.opening.done() for seat in self._seats.values())
        if not (self._spare or busy or self._closed):
            self._spare = self._start(HOME), self._stamp()

    async def admit(self, notebook: str, viewer: str | None) -> Visit | None:
        """None if there is no place."""
        for _ in range(_HANDOVER * 20):
            if self._full() and any(seat.viewer == viewer for seat in self._seats.values()):
                await asyncio.sleep(1 / 20)
        async with self._admitting:
            if self._full():
                return None
            visit = (notebook == HOME and await self._take_spare()) or self._start(notebook)
            self._seats[visit.kernel_id] = _Seat(visit, viewer)
        visit.opening.add_done_callback(lambda _: self._opened(visit))
        if self._refill:
            self._refill.cancel()
        if viewer:
            visit.give_to(viewer)
        return visit

    def viewer_of(self, kernel_id: str) -> str | None:
        return self._seats[kernel_id].viewer if kernel_id in self._seats else None

    def connected(self, kernel_id: str, change: int) -> None:
        """Count a tab's connecting (+1) or its disconnecting (-1)."""
        if seat := self._seats.get(kernel_id):
            seat.n_connections += change
            if seat.expiry:
                seat.expiry.cancel()
            if not seat.n_connections:
                seconds = self._patience[change < 0]
                seat.expiry = asyncio.get_running_loop().call_later(seconds, self.release, kernel_id)

    def release(self, kernel_id: str) -> None:
        if seat := self._seats.pop(kernel_id, None):
            self._end(seat.visit)

    async def close(self) -> None:
        self._closed = True
        visits = [seat.visit for seat in self._seats.values()] + list(self._ending)
        visits += [self._spare[0]] if self._spare else []
        await asyncio.gather(*(visit.end(now=not visit.opening.done()) for visit in visits))
        await asyncio.gather(*(visit.opening for visit in visits), *self._ending.values())

    def _full(self) -> bool:
        return self.places is not None and len(self._seats) >= self.places

    def _start(self, notebook: str) -> Visit:
        return Visit(self._app, notebook, self._turns, in_class=self.places is not None)

    async def _take_spare(self) -> Visit | None:
        if self._spare is None:
            return None
        (visit, stamp), self._spare = self._spare, None
        if stamp == self._stamp() and await visit.works():
            return visit
        self._end(visit)
        return None

    def _opened(self, visit: Visit) -> None:
        self.connected(visit.kernel_id, 0)
        if self._refill:
            self._refill.cancel()
        self._refill = asyncio.get_running_loop().call_later(REFILL_DELAY, self.warm)

    def _end(self, visit: Visit) -> None:
        self._ending[visit] = asyncio.ensure_future(visit.end())
        self._ending[visit].add_done_callback(lambda _: self._ending.pop(visit))
