"""State that widgets share, and the rules for changing it."""

import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, ParamSpec, TypeVar

from mimlviz.core.classroom import in_class, without_paths
from mimlviz.core.errors import InputError
from mimlviz.ui.worker import Progress, Worker

P = ParamSpec("P")


def describe(error: Exception) -> str:
    """A plain message for the page. Anything unforeseen also goes to the server's log."""
    if isinstance(error, InputError):
        return without_paths(str(error))
    traceback.print_exception(error, file=sys.__stderr__)  # Voila swallows sys.stderr
    detail = "" if in_class() else f": {error}"  # it may tell a guest anything about the machine
    return f"That did not work ({type(error).__name__}{detail}). The rest of the view still does."


@dataclass(kw_only=True)
class Status:
    progress: dict[str, Progress] = field(default_factory=dict)  # by job
    error: str | None = None
    notice: str | None = None


S = TypeVar("S", bound=Status)


class Store(Generic[S]):
    """Handlers and workers run on several threads, so the state changes only in `update`, under `lock`."""

    def __init__(self, state: S) -> None:
        self.state = state
        self.lock = threading.RLock()
        self._watchers: list[tuple[set[str], Callable[[], None]]] = []

    def watch(self, draw: Callable[[], object], *names: str) -> None:
        """Call `draw` now, and once after each update that changes any of these fields of the state."""
        guarded = self.guard(draw)
        self._watchers.append((set(names), guarded))
        guarded()

    def update(self, **changes: Any) -> None:
        with self.lock:
            changed = {name for name, value in changes.items() if not _same(getattr(self.state, name), value)}
            vars(self.state).update(changes)
            for names, draw in list(self._watchers):
                if names & changed:
                    draw()

    def guard(self, handler: Callable[P, object]) -> Callable[P, None]:
        """Make a handler's failure show, which under Voila it otherwise never would."""

        def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
            with self.lock:
                try:
                    handler(*args, **kwargs)
                except Exception as error:
                    self.fail(error)

        return guarded

    def fail(self, error: Exception) -> None:
        self.update(error=describe(error))

    def worker(self, name: str, on_error: Callable[[Exception], None] | None = None) -> Worker:
        """A worker whose progress is kept in the state under `name`."""

        def on_progress(progress: Progress | None) -> None:
            jobs = self.state.progress | {name: progress}
            self.update(progress={job: step for job, step in jobs.items() if step is not None})

        return Worker(self.lock, on_progress, on_error or self.fail)


def _same(old: object, new: object) -> bool:
    return old is new or (isinstance(new, str | int | dict) and old == new)
