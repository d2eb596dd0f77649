"""An interval for the difference between two settings, from the tests that it inverts."""

import math

import numpy as np

from nearbest._certificates.hopeless import HopelessRivals
from nearbest._data.blocks import ROUNDING
from nearbest._evidence.contrasts import Contrasts

_WIDE = np.append(0, 4.0 ** np.arange(-1, 12))  # in standard errors


def margin(
    contrasts: Contrasts, first: int, second: int, threshold: float, bet: HopelessRivals | None = None
) -> tuple[float, float]:
    """Bounds on the first's mean less the second's. `bet` is the first's, and may raise the lower one."""
    return -least_shift(contrasts, first, second, threshold, bet), least_shift(
        contrasts, second, first, threshold
    )


def least_shift(
    contrasts: Contrasts, leader: int, rival: int, threshold: float, bet: HopelessRivals | None = None
) -> float:
    """A bound on how far `rival` lies above `leader`, within about 1% of the tightest that is cleared."""
    seen = contrasts.difference(rival, leader)
    rounding = ROUNDING * float(np.abs(contrasts.mean[[leader, rival]]).max())
    shifts = seen + max(math.hypot(contrasts.error[leader], contrasts.error[rival]), rounding) * _WIDE
    for _ in range(3):
        rivals = np.full(len(shifts), rival)
        won = bet is not None and bet.clears(rivals, shifts, threshold, bet.floor)
        if not (cleared := contrasts.test(leader, rivals, shifts, threshold).cleared | won).any():
            return math.inf
        index = int(np.argmax(cleared))
        shifts = np.linspace(shifts[max(index - 1, 0)], shifts[index], 17)
    return float(shifts[-1])
