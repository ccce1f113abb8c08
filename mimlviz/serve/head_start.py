"""The first kernel's process, started before the server so that their imports overlap.

Run as a program, it imports the dashboard, waits to be told how the server would have launched a kernel,
and becomes that kernel.
"""

import gc
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from subprocess import PIPE, Popen

from jupyter_client.launcher import launch_kernel

from mimlviz.data import already_read

_waiting: list[Popen[bytes]] = []


@contextmanager
def head_start() -> Iterator[None]:
    """Start the process, and end it afterwards unless it was taken."""
    _waiting.append(launch_kernel([sys.executable, "-P", "-m", __name__], stdin=PIPE))
    try:
        yield
    finally:
        while _waiting:
            with _waiting.pop() as unused:
                unused.kill()


def take() -> Popen[bytes] | None:
    """The process that has a head start, if there is one. It is then the caller's to end."""
    return _waiting.pop() if _waiting and _waiting[0].poll() is None else None


def become_kernel(process: Popen[bytes], arguments: list[str], env: dict[str, str], cwd: str) -> None:
    assert process.stdin
    with process.stdin as line:
        line.write(pickle.dumps((arguments, env, cwd, already_read)))
    already_read.clear()


def _wait_and_run() -> None:
    gc.disable()  # imports make many objects and no garbage
    from ipykernel.kernelapp import launch_new_instance

    for module in ("mimlviz.views.app.view", "mimlviz.views.explore.view"):
        import_module(module)
    if message := sys.stdin.buffer.read():
        arguments, environment, folder, read = pickle.loads(message)
        already_read.update(read)
        gc.freeze()
        gc.enable()
        os.environ.update(environment)
        os.chdir(folder)
        # Imported before there was a kernel, ipywidgets could not register its channels with it.
        launch_new_instance([*arguments, "--ext=ipywidgets"])


if __name__ == "__main__":
    _wait_and_run()
