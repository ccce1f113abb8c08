"""Background work, as it runs inside a kernel."""

import threading

import pytest

from mimlviz.core.progress import report
from mimlviz.ui import worker
from mimlviz.ui.store import Status, Store

PATIENCE = 60


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setattr(worker, "in_kernel", lambda: True)
    return Store(Status())


def finish(store):
    idle = threading.Event()
    with store.lock:
        store.watch(lambda: store.state.progress or idle.set(), "progress")
    assert idle.wait(PATIENCE)


def test_the_latest_job_wins_and_those_between_never_run(store):
    jobs, started, release, ran, shown = store.worker("fit"), threading.Event(), threading.Event(), [], []

    def job(name):
        def run(publish):
            ran.append(name)
            started.set()
            release.wait(PATIENCE)
            publish(lambda: shown.append(name))

        return run

    jobs.submit(job("first"))
    assert started.wait(PATIENCE)
    jobs.submit(job("second"))
    jobs.submit(job("third"))
    release.set()
    finish(store)
    assert (ran, shown) == (["first", "third"], ["third"])


def test_cancel_stops_a_job_at_its_next_report(store):
    jobs, started, stopped = store.worker("sweep"), threading.Event(), threading.Event()

    def endless(publish):
        try:
            while True:
                report("Looping")
                started.set()
        finally:
            stopped.set()

    jobs.submit(endless)
    assert started.wait(PATIENCE)
    assert store.state.progress == {"sweep": ("Looping", 0)}
    jobs.cancel()
    assert stopped.wait(PATIENCE)
    assert (store.state.progress, store.state.error) == ({}, None)


def test_a_failure_is_shown_and_the_next_job_still_runs(store):
    jobs = store.worker("fit")
    jobs.submit(lambda publish: 1 / 0)
    finish(store)
    assert "ZeroDivisionError" in store.state.error
    jobs.submit(lambda publish: publish(lambda: store.update(error=None)))
    finish(store)
    assert store.state.error is None
