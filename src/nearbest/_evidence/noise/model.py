"""What every noise model provides."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from nearbest._data.moments import Moments
from nearbest._evidence.caution import NO_CAUTION, Caution
from nearbest._evidence.streams import Evidence
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array


class Sizing(NamedTuple):
    """What to size the bets for: a distance of `reach` tolerances, or any distance if that is 0.

    The rest comes from the data, so only a model that promises nothing exact may use it.
    """

    reach: float = 0.0
    scale: float = 0.0  # the tolerance in the outcome's unit
    rivals: int = 1
    outlier: Array | float = 0.0  # the size of rare events seen elsewhere


class NoiseModel(ABC):
    exact = True
    covers_caps = True  # whether a run that is cut short can only weaken the evidence

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @abstractmethod
    def of_mean(self, sizing: Sizing) -> Evidence:
        """Evidence on one setting's mean."""

    def of_difference(self, sizing: Sizing) -> Evidence:
        """Evidence on the difference between two settings' outcomes within blocks."""
        return self.of_mean(sizing)

    def caution(self, rivals: int) -> Caution:
        return NO_CAUTION

    def radius(self, streams: Moments, threshold: float, side: int) -> Array:
        """How far below (`side` 1) or above (−1) its average each stream's mean may lie."""
        return self.of_mean(Sizing()).radius(streams, threshold, side)

    def bounds(self, streams: Moments, error: float) -> tuple[Array, Array]:
        """Bounds on each stream's mean. Each end ever fails with probability at most `error`."""
        low, high = (streams.mean - side * self.radius(streams, -math.log(error), side) for side in (1, -1))
        return within_range(self.problem, low, high)

    def level(self, streams: Moments, error: float) -> tuple[Array, Array]:
        """The same, for the mean that a relative tolerance is a share of."""
        return self.bounds(streams, error)


def oriented_range(problem: Problem) -> tuple[float, float] | None:
    """The lowest possible outcome as the mathematics sees it, and the width of the outcomes' range."""
    if problem.outcome_range is None:
        return None
    low, high = problem.outcome_range
    return (low if problem.sign > 0 else -high), high - low


def within_range(problem: Problem, low: Array, high: Array) -> tuple[Array, Array]:
    """Bounds on means, cut to the outcomes' declared range."""
    least, most = sorted(problem.sign * end for end in problem.outcome_range or (-math.inf, math.inf))
    return np.maximum(low, least), np.minimum(high, most)


def tolerance_scale(problem: Problem, streams: Moments) -> float:
    """The tolerance that bets are sized for, in the outcome's unit. If relative, as the data suggest it."""
    level = abs(float(streams.mean[np.argmax(streams.size)]))
    return problem.tuning.size * (level if problem.tuning.relative else 1)


def fixed_distance(problem: Problem, reach: float) -> float:
    """`reach` tolerances in the outcome's unit, if that is known before any outcome; otherwise 0."""
    return reach * problem.tuning.size * (abs(problem.best_mean or 0) if problem.tuning.relative else 1)
