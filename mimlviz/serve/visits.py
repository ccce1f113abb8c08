"""The kernels of the open tabs, and a spare one that has the dashboard ready for the next."""

import asyncio
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from voila.app import Voila

from mimlviz.experiment.syllabus import DASHBOARD
from mimlviz.serve.visit import Visit

HOME = f"{DASHBOARD}.ipynb"
REFILL_DELAY = 5  # seconds after a page was sent, which the browser needs to draw it
PATIENCE = 300  # seconds that a kernel waits for its tab to connect, or to come back


@dataclass
class _Seat:
    visit: Visit
    n_connections: int = 0
    expiry: asyncio.TimerHandle | None = None


class Visits:
    """`stamp` changes whenever the dashboard would open on something else."""

    def __init__(self, app: Voila, stamp: Callable[[], Hashable]) -> None:
        self._app, self._stamp = app, stamp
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
            self._spare = Visit(self._app, HOME, self._turns), self._stamp()

    async def admit(self, notebook: str) -> Visit:
        visit = await self._take_spare() if notebook == HOME else None
        visit = visit or Visit(self._app, notebook, self._turns)
        self._seats[visit.kernel_id] = _Seat(visit)
        visit.opening.add_done_callback(lambda _: self._opened(visit))
        if self._refill:
            self._refill.cancel()
        return visit

    def connected(self, kernel_id: str, change: int) -> None:
        """Count a tab's connecting (+1) or its disconnecting (-1)."""
        if seat := self._seats.get(kernel_id):
            seat.n_connections += change
            if seat.expiry:
                seat.expiry.cancel()
            if not seat.n_connections:
                seat.expiry = asyncio.get_running_loop().call_later(PATIENCE, self.release, kernel_id)

    def release(self, kernel_id: str) -> None:
        if seat := self._seats.pop(kernel_id, None):
            self._end(seat.visit)

    async def close(self) -> None:
        self._closed = True
        visits = [seat.visit for seat in self._seats.values()] + list(self._ending)
        visits += [self._spare[0]] if self._spare else []
        await asyncio.gather(*(visit.end(now=not visit.opening.done()) for visit in visits))
        await asyncio.gather(*(visit.opening for visit in visits), *self._ending.values())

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
