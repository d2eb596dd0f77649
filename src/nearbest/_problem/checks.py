"""Checks on single arguments."""

import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from nearbest._problem.errors import UsageError, UsageTypeError


def is_number(value: object) -> bool:
    """Whether `value` is a real number. True and False are not."""
    return isinstance(value, Real) and not isinstance(value, bool)


def several(given: object) -> Iterable[Any]:
    """An argument that may be one thing or many. A string is one."""
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def finite(name: str, value: object) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise UsageTypeError(f"{name} must be a number, not {value!r}.")
    if not math.isfinite(value):
        raise UsageError(f"{name} must be finite, not {value!r}.")
    return float(value)


def positive(name: str, value: object) -> float:
    number = finite(name, value)
    if number <= 0:
        raise UsageError(f"{name} must be above 0, not {value!r}.")
    return number


def workable(name: str, size: float) -> None:
    """Refuse a scale whose powers floating point cannot hold. 0 passes."""
    if size and not 1e-40 <= size <= 1e40:
        raise UsageError(f"{name} must lie between 1e-40 and 1e40, not {size:g}. Rescale the outcomes.")


def probability(name: str, value: object) -> float:
    """A number strictly between 0 and 1."""
    number = finite(name, value)
    if not 0 < number < 1:
        hint = f" For {number:g}%, give {number / 100:g}." if 1 < number < 100 else ""
        raise UsageError(f"{name} must lie strictly between 0 and 1, not {value!r}.{hint}")
    return number


def whole(name: str, value: object, least: int = 1) -> int:
    """An integer of at least `least`. A float such as 1e6 passes if it is whole."""
    number = int(value) if isinstance(value, Integral) and is_number(value) else finite(name, value)
    if number != int(number) or number < least:
        raise UsageError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(number)
