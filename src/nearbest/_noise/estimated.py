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


def fewest_of_any(problem: Problem, tied: Array) -> Array:
    """The same for a stream on a curve, whose noise may also be declared normal."""
    return np.full(np.shape(tied), NORMAL_LEAST) if problem.noise else fewest(problem, tied, 2)


def caution(problem: Problem) -> int:
    return NORMAL_CAUTION if problem.noise else CAUTION


def inflate(variance: Array, size: Array, tolerance: float) -> Array:
    """Allow for skew and outliers that `size` values may not have shown. Equal values count as noisy."""
    size = np.maximum(size, 1)
    return np.maximum(np.maximum(variance * (1 + CAUTION / size) ** 2, tolerance**2 / size), TINY)


def as_caution_fades(size: Array, more: Array) -> Array:
    """The further values that bring as much evidence as `more` would at the inflation of today's `size`."""
    size = np.maximum(size, 1)
    worth, total = (size + more) / (1 + CAUTION / size) ** 2, size
    for _ in range(3):  # Newton's method on logarithms
        short = worth * (1 + CAUTION / total) ** 2 / total
        total = total * short ** ((total + CAUTION) / (total + 3 * CAUTION))
    return np.asarray(total - size)


def cautious_variance(moments: Moments, tolerance: float) -> Array:
    return inflate(moments.variance, moments.size, tolerance)
