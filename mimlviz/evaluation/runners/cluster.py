"""Trials on a Dask cluster. This module alone imports Dask.

Trials go to the client directly. joblib's own Dask backend scatters the data, which is then lost with
the workers that hold it, and it cannot stop a task that it has handed over.
"""

import asyncio
import logging
import re
import time
import warnings
from collections import Counter, deque
from collections.abc import Collection, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

from distributed import Client, KilledWorker, Security, get_worker, rpc

from mimlviz.core.errors import InputError
from mimlviz.core.progress import Cancelled, listening, report
from mimlviz.evaluation.runners.trials import NotKept, PackedTrial, Trials

S = TypeVar("S")
R = TypeVar("R")

# In seconds.
TO_CONNECT = 4.0
FOR_A_FIRST_WORKER = 3.0
FOR_A_NEW_WORKER = 60.0
_BETWEEN_LOOKS = 0.2

MOST_LOSSES = 3  # of workers to one trial, which is then the likely cause

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    if not (found := _ADDRESS.fullmatch(address)) or not 0 < int(found[1]) < 2**16:
        raise InputError(f"A scheduler's address looks like tcp://127.0.0.1:8786, not {address!r}.")
    report("Connecting to the cluster")
    logging.getLogger("distributed.batched").setLevel(logging.WARNING)  # or a lost scheduler is a traceback
    try:
        with ThreadPoolExecutor(1) as thread:  # this one may already run an event loop
            thread.submit(asyncio.run, _greet(address)).result()
        client = Client(address, timeout=TO_CONNECT, set_as_default=False)
    except Exception as error:  # what is raised depends on what else listens there
        raise InputError(
            f"No Dask scheduler answers at {address}. Check that it is running, and the address it printed."
        ) from error
    try:
        yield Cluster(client)
    finally:
        client.close()


async def _greet(address: str) -> None:
    """A Client would wait for ever on a port that is open but silent, such as a web server's."""
    async with rpc(address, connection_args=Security().get_connection_args("client")) as other:
        identity = await asyncio.wait_for(other.identity(), TO_CONNECT)
    if identity["type"] == "Worker":
        raise ConnectionError("That is a worker's address.")


@dataclass(frozen=True)
class Cluster:
    """Gives each worker one trial at a time, since a fit uses all of its cores."""

    client: Any

    def check(self) -> None:
        with self._watching():
            try:
                theirs = self.client.run_on_scheduler(version, "mimlviz")
            except PackageNotFoundError as error:
                theirs = error
            _check_version("The scheduler", theirs)
            self._vetted(self._workers(FOR_A_FIRST_WORKER))

    def run(self, trials: Trials[S, R]) -> Generator[tuple[int, R], None, None]:
        self.check()
        total = len(trials.calls)
        waiting, losses = deque(range(total)), Counter[int]()
        running: dict[str, tuple[int, Future[Any]]] = {}
        vetted: set[str] = set()

        def hand(worker: str, at: int, *, with_data: bool) -> None:
            running[worker] = at, self._submit(worker, trials.packed(at, with_data=with_data))

        def take_back(worker: str) -> None:
            at, task = running.pop(worker)
            task.cancel()
            waiting.appendleft(at)
            losses[at] += 1
            if losses[at] == MOST_LOSSES:
                raise InputError(
                    f"{trials.labels[at]} lost {MOST_LOSSES} workers in a row. They may need more memory."
                )

        try:
            with self._watching():
                while waiting or running:
                    done = total - len(waiting) - len(running)
                    workers = self._workers(FOR_A_NEW_WORKER, done / total)
                    report(f"{done} of {total} done on the cluster", done / total)
                    vetted = (vetted & workers) | self._vetted(workers - vetted)
                    for worker in running.keys() - workers:
                        take_back(worker)
                    for worker in sorted(vetted - running.keys())[: len(waiting)]:
                        hand(worker, waiting.popleft(), with_data=False)
                    finished = wait([task for _, task in running.values()], _BETWEEN_LOOKS, FIRST_COMPLETED)
                    for worker, (at, task) in list(running.items()):
                        if task not in finished.done:
                            continue
                        if task.cancelled() or isinstance(task.exception(), KilledWorker):
                            take_back(worker)
                        elif isinstance(result := task.result(), NotKept):
                            hand(worker, at, with_data=True)
                        elif isinstance(result, InputError):
                            raise result
                        else:
                            del running[worker]
                            yield at, result
        finally:
            for _, task in running.values():
                task.cancel()

    def _submit(self, worker: str, packed: PackedTrial) -> Future[Any]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # the data, this once
            task: Future[Any] = self.client.get_executor(workers=[worker], pure=False).submit(_try, packed)
        return task

    def _workers(self, patience: float, done: float = 0.0) -> set[str]:
        deadline = time.monotonic() + patience
        while not (workers := set(self.client.nthreads())):
            if time.monotonic() > deadline:
                address = self.client.scheduler.address
                raise InputError(f"The cluster has no workers. Start one with: dask worker {address}")
            report("Waiting for a worker", done)
            time.sleep(_BETWEEN_LOOKS)
        return workers

    def _vetted(self, workers: Collection[str]) -> set[str]:
        """Those that answer. The question is the standard library's, so it needs no mimlviz."""
        if not workers:
            return set()
        answers = self.client.run(version, "mimlviz", workers=list(workers), on_error="return")
        heard = {worker: answer for worker, answer in answers.items() if not isinstance(answer, OSError)}
        for worker, answer in heard.items():
            _check_version(f"The worker at {worker}", answer)
        return set(heard)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (Exception, CancelledError) as error:
            if self.client.status == "running" and not isinstance(error, OSError):
                raise
            raise InputError("The connection to the Dask scheduler was lost.") from error


def _check_version(who: str, theirs: object) -> None:
    if theirs != (ours := version("mimlviz")):
        has = f"mimlviz {theirs}" if isinstance(theirs, str) else "no mimlviz"
        raise InputError(f"{who} has {has}. Install mimlviz {ours} there, as here.")


def _try(packed: PackedTrial) -> Any:
    """Run on a worker. What the client expects is returned, not raised, which Dask would log as a fault."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def listen(step: str, done: float) -> None:
        if task.state == "cancelled":  # Dask marks it so, but cannot interrupt a thread
            raise Cancelled

    try:
        with listening(listen):
            return packed.run()
    except Cancelled:
        return None
    except (NotKept, InputError) as error:
        return type(error)(*error.args)  # without its cause, which the client may be unable to unpickle
