"""An interval for the difference between two settings, from the tests that it inverts."""

import math
from collections.abc import Callable

import numpy as np

from nearbest._certificates.hopeless import HopelessRivals
from nearbest._evidence.contrasts import Contrasts
from nearbest._problem.spaces import Array

_WIDE = np.append(0, 4.0 ** np.arange(-1, 12))  # in standard errors


def margin(
    contrasts: Contrasts, first: int, second: int, threshold: float, bet: HopelessRivals | None = None
) -> tuple[float, float]:
    """Bounds on the first's mean less the second's. `bet` is the first's, and may raise the lower one."""
    difference = float(contrasts.mean[first] - contrasts.mean[second])
    error = math.hypot(contrasts.error[first], contrasts.error[second])

    def ahead(distances: Array) -> Array:
        rivals, shifts = np.full(len(distances), second), distances - difference
        won = bet is not None and bet.clears(rivals, shifts, threshold, bet.floor)
        return np.asarray(contrasts.test(first, rivals, shifts, threshold).cleared | won)

    def behind(distances: Array) -> Array:
        return contrasts.test(
            second, np.full(len(distances), first), distances + difference, threshold
        ).cleared

    return difference - _least(ahead, error), difference + _least(behind, error)


def _least(cleared: Callable[[Array], Array], error: float) -> float:
    """A distance that is cleared, within about 1% of the least."""
    grid = error * _WIDE
    for _ in range(3):
        if not (found := cleared(grid)).any():
            return math.inf
        index = int(np.argmax(found))
        grid = np.linspace(grid[max(index - 1, 0)], grid[index], 17)
    return float(grid[-1])
