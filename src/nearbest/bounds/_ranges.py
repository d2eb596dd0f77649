"""Refuse arguments outside a theorem's range, and name the range."""

import numpy as np

from nearbest._problem.checks import finite
from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.outcomes import LARGEST
from nearbest._problem.spaces import Array


def between(theorem: str, name: str, value: object, limit: float, shown: str) -> float:
    """A number strictly between 0 and `limit`, which the message writes as `shown`."""
    number = finite(name, value)
    if not 0 < number < limit:
        raise UsageError(f"{name} is {number:g}, but {theorem} holds for 0 < {name} < {shown}.")
    return number


def numbers(name: str, given: object) -> Array:
    """A flat sequence of one or more finite numbers."""
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 1 or not values.size:
        raise UsageTypeError(f"{name} must be a list of one or more numbers, not {given!r:.80}.")
    if not np.all(np.abs(values) <= LARGEST):
        raise UsageError(f"{name} must all be finite and at most {LARGEST:g} in size.")
    return values
