"""The subgaussian tail bound (Szögi, Statement 2), solved for each of its three quantities."""

import math

from nearbest._problem.checks import positive, probability, whole
from nearbest.bounds._schedule import round_up


def tail_probability(*, trials: int, epsilon: float, sigma: float = 1.0) -> float:
    """The most often that a mean of `trials` outcomes is `epsilon` or more too high: exp(−nε²/2σ²).

    The same holds for too low. Double it to cover both.
    """
    ratio = positive("epsilon", epsilon) / positive("sigma", sigma)
    return math.exp(-whole("trials", trials) * ratio * ratio / 2)


def tail_trials(*, epsilon: float, delta: float, sigma: float = 1.0) -> int:
    """The fewest trials whose `tail_probability` is at most `delta`: ⌈2σ² ln(1/δ)/ε²⌉."""
    ratio = positive("sigma", sigma) / positive("epsilon", epsilon)
    return round_up(-2 * ratio * ratio * math.log(probability("delta", delta)))


def tail_radius(*, trials: int, delta: float, sigma: float = 1.0) -> float:
    """The `epsilon` whose `tail_probability` is `delta`: σ√(2 ln(1/δ)/n)."""
    surprise = -math.log(probability("delta", delta))
    return positive("sigma", sigma) * math.sqrt(2 * surprise / whole("trials", trials))
