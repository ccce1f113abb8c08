"""Fixtures shared by all tests."""

from collections.abc import Callable
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import mimlviz

# The same examples on every run, and no clock: a busy machine must not fail a test.
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared() -> Callable[[str], Path]:
    """Find a file under ``../shared``, which holds data too big or not ours to commit, or skip the test."""

    def find(name: str) -> Path:
        path = SHARED / name
        if not path.exists():
            pytest.skip(f"needs ../shared/{name} beside the checkout; it is not part of the repository")
        return path

    return find


@pytest.fixture(scope="session")
def sample() -> mimlviz.Corpus:
    return mimlviz.load("sample")
