"""The kernel that waits with the dashboard ready. These need no browser."""

import os
import re
import signal
import subprocess

import psutil
import pytest
import requests
from harness import eventually, serving_code

CODE = """
import os, pathlib
data = pathlib.Path(os.environ["MIMLVIZ_DATA"])
print(f"kernel {os.getpid()} read {data.read_text()}.")
data.with_name(f"ran-{os.getpid()}").touch()
"""


def visit(server):
    with requests.Session() as session:
        session.trust_env = False
        pid, data = re.search(r"kernel (\d+) read (\w+)\.", session.get(server.url).text).groups()
    return int(pid), data


def test_a_visit_takes_the_spare_unless_that_is_stale_or_dead(tmp_path):
    (data := tmp_path / "data.txt").write_text("old")
    env, used = os.environ | {"MIMLVIZ_DATA": str(data)}, []

    def spare():
        ran = lambda: {int(path.name[4:]) for path in tmp_path.glob("ran-*")} - set(used)  # noqa: E731
        (pid,) = eventually(ran)
        used.append(pid)
        return pid

    with serving_code(tmp_path, CODE, env=env, refill_delay=0) as server:
        first = visit(server)  # it arrives while the spare is starting
        assert first == (min(server.children(), key=psutil.Process.create_time).pid, "old")
        used.append(first[0])
        assert (spare(), "old") == visit(server)

        stale = spare()
        data.write_text("newer")
        pid, read = visit(server)
        assert read == "newer"
        used.append(pid)
        eventually(lambda: not psutil.pid_exists(stale))

        psutil.Process(dead := spare()).kill()
        eventually(lambda: psutil.Process(dead).status() == psutil.STATUS_ZOMBIE)
        assert visit(server)[0] not in used


@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl+C to the whole console")
def test_ctrl_c_while_the_spare_starts_is_quiet_and_leaves_no_kernel(tmp_path):
    with serving_code(tmp_path, "import time; time.sleep(600)", stderr=subprocess.PIPE) as server:
        kernels = eventually(server.children)
        server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=60)[1] == ""
        assert not any(kernel.is_running() for kernel in kernels)
