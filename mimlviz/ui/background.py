"""Work that nobody waits for. It runs only while its place is in sight and the view is otherwise idle."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from mimlviz.core.classroom import in_class
from mimlviz.core.progress import WAITING, on_one_core
from mimlviz.storage.folders import cache_folder
from mimlviz.storage.writing import locked
from mimlviz.ui.store import Store
from mimlviz.ui.worker import Publish, Worker

# After each step, it yields a function that shows the result. It is begun again after each interruption.
Task = Callable[[], Generator[Callable[[], None], None, None]]

_REST = 0.5  # seconds of quiet before it starts


class Background:
    """The tasks take a step each in turn. Any other job of the store interrupts them."""

    def __init__(self, store: Store[Any]) -> None:
        self._store = store
        self._tasks: list[Task] = []
        self._worker = Worker(store.lock, lambda progress: None, store.fail, rest=_REST)
        store.watch(self.restart, "progress")

    def want(self, task: Task, wanted: bool) -> None:
        self._tasks = [other for other in self._tasks if other != task] + [task] * wanted
        self.restart()

    def restart(self) -> None:
        tasks = self._tasks

        def job(publish: Publish) -> None:
            with ExitStack() as begun:
                waiting = [begun.enter_context(closing(task())) for task in tasks]
                while waiting:
                    with _turn(), on_one_core():
                        show = next(steps := waiting.pop(0), None)
                    if show:
                        publish(show)
                        waiting.append(steps)

        if tasks and not self._store.state.progress:
            self._worker.submit(job)
        else:
            self._worker.cancel()


@contextmanager
def _turn() -> Iterator[None]:
    """A class's kernels take turns, so that all of them together use one core."""
    with ExitStack() as held:
        if in_class():
            with suppress(OSError, NotImplementedError):
                held.enter_context(locked(cache_folder("locks") / "background", WAITING))
        yield
