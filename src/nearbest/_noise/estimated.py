"""The default noise: a variance estimated from the data and inflated. Tuned by simulation, not proved."""

import math

import numpy as np

from nearbest._noise.tally import Moments
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array

LEAST = 20
LEAST_WHILE_TIED = 150
CAUTION = 100  # with n values, a standard deviation is taken to be 1 + CAUTION / n times what it seems
NORMAL_LEAST, NORMAL_CAUTION = 3, 6  # the same for a curve whose noise is declared normal
TINY = 1e-290


def fewest(problem: Problem, tied: Array, rivals: int) -> Array:
    """How many values a stream needs before its variance is believed."""
    rare = math.log(max(rivals, 1) / problem.delta) / problem.rarest if problem.rarest else 0
    return np.maximum(np.where(tied, LEAST_WHILE_TIED, LEAST), math.ceil(rare))


def fewest_if_normal(scatter: Array, least: int = NORMAL_LEAST) -> Array:
    """The same for noise declared normal. A few equal values are more likely rounded than free of noise."""
    return np.where(scatter > 0, float(least), LEAST)


def fewest_on_curve(problem: Problem, streams: Moments) -> Array:
    return fewest_if_normal(streams.scatter) if problem.noise else fewest(problem, streams.tied, 2)


def caution(problem: Problem) -> int:
    return NORMAL_CAUTION if problem.noise else CAUTION


def inflate(variance: Array, size: Array, tolerance: float) -> Array:
    """Allow for skew and outliers that `size` values may not have shown. Equal values count as noisy."""
    size = np.maximum(size, 1)
    return np.maximum(np.maximum(variance * (1 + CAUTION / size) ** 2, tolerance**2 / size), TINY)


def worth(size: Array) -> Array:
    """How many values of known variance give as much evidence as `size` values do here."""
    return np.asarray(size / (1 + CAUTION / np.maximum(size, 1)) ** 2)


def size_worth(plain: Array) -> Array:
    """The inverse of `worth`, by Newton's method on logarithms."""
    size = np.maximum(plain + np.cbrt(plain * CAUTION**2), 1)
    for _ in range(3):
        size = np.maximum(size * (plain / worth(size)) ** ((size + CAUTION) / (size + 3 * CAUTION)), 1)
    return np.asarray(size)


def cautious_variance(moments: Moments, tolerance: float) -> Array:
    return inflate(moments.variance, moments.size, tolerance)
