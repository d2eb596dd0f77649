"""The limit of a case: T* · kl(δ, 1 − δ), the yardstick for any method that keeps the promise."""

from functools import partial

import numpy as np

from benchmarks.pool import spread
from nearbest import Interval, bounds

_WINDOW = 300  # settings kept of a longer range, whose far slopes add next to nothing to its limit


def _around_peak(case):
    settings = case.space
    while len(settings) > _WINDOW:
        third = len(settings) // 3
        rising = case.mean(settings[third]) < case.mean(settings[-third])
        settings = settings[third:] if rising else settings[: 1 - third]
    peak = max(settings, key=case.mean)
    return case.space[max(peak - _WINDOW // 2, 0) : peak + _WINDOW // 2]


def limit(case):
    """For an interval it is taken on 33 evenly spaced points."""
    long = case.shape and not isinstance(case.space, Interval) and len(case.space) > _WINDOW
    means = np.array([case.mean(setting) for setting in (_around_peak(case) if long else case.grid())])
    found = bounds.characteristic_time(means, epsilon=case.within, noise=case.noise, shape=case.shape)
    return found.floor(1 - case.confidence)


def limits(cases):
    return spread([partial(limit, case) for case in cases])
