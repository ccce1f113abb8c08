"""The error that users can mend, and the checks on single values that raise it."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from numbers import Integral, Real


class InputError(ValueError):
    """Data or a setting that the user can mend. The message says how."""


@dataclass(frozen=True)
class Skipped:
    """Something in a file that did not become a page or a bag."""

    where: str
    reason: str


def whole_number(name: str, value: object, least: int, most: int = 2**32 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)


def finite_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not _is_finite(value):
        raise InputError(f"{name} must be a number, not {value!r}.")
    return float(value)


def _is_finite(value: Real) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:  # a whole number too large for a float
        return False


def positive_number(name: str, value: object) -> float:
    number = finite_number(name, value)
    if number <= 0:
        raise InputError(f"{name} must be above 0, not {value!r}.")
    return number


def share_or_count(name: str, value: object) -> float | int:
    """Check a size that is a count when it is an int and a share when it is a float."""
    if isinstance(value, Integral):
        return whole_number(name, value, 1)
    if not 0 < (share := finite_number(name, value)) <= 1:
        raise InputError(f"{name} must be a share above 0 and up to 1.0, or a whole count, not {value!r}.")
    return share


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")
    return value
