"""Says whether a student's function is right, by trying it on worked examples."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mimlviz.core.errors import InputError
from mimlviz.ui.assets import asset


@dataclass(frozen=True, repr=False)
class Verdict:
    """It is true when the function is right, and shows as its message."""

    right: bool
    message: str

    def __bool__(self) -> bool:
        return self.right

    def __repr__(self) -> str:
        return f"{'✓ Right' if self.right else '✗ Not yet'}: {self.message}"


def check(function: Callable[..., Any]) -> Verdict:
    """Try an exercise's function, which is known by its name, and say what is still wrong.

    >>> def mean_instance(bag):
    ...     return bag.sum(axis=0)
    >>> check(mean_instance)
    ✗ Not yet: mean_instance([[4, 0], [0, 4]])
      gave [4, 4], but should give [2, 2].
      Average the rows, so that one number is left for each feature.
    """
    exercises, name = tomllib.loads(asset("lessons/exercises.toml")), getattr(function, "__name__", "")
    if name not in exercises:
        raise InputError(f"check takes an exercise's function, under its own name: {', '.join(exercises)}.")
    for example in exercises[name]:
        call = f"{name}({', '.join(map(repr, example['given']))})"
        try:
            got = function(*(np.array(one) if isinstance(one, list) else one for one in example["given"]))
        except Exception as error:
            return Verdict(False, f"{call}\n  raised {type(error).__name__}: {error}\n  {example['hint']}")
        if got is None or got is ...:
            return Verdict(False, f"{name} returns nothing. Write your code in place of the three dots.")
        if not _same(got, example["wanted"]):
            with np.printoptions(legacy="1.25"):  # which shows a NumPy number as a plain one
                shown = repr(got.tolist() if isinstance(got, np.ndarray) else got)
            return Verdict(
                False, f"{call}\n  gave {shown}, but should give {example['wanted']}.\n  {example['hint']}"
            )
    return Verdict(True, f"{name} passes all {len(exercises[name])} examples.")


def _same(got: Any, wanted: Any) -> bool:
    try:
        return np.shape(got) == np.shape(wanted) and np.allclose(got, wanted, atol=1e-4)
    except (TypeError, ValueError):  # it is not numbers, or is ragged
        return False
