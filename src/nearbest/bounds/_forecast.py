"""What the `auto` method should spend. Fitted formulas, not bounds: benchmarks/plans.py checks them."""

import math
from typing import NamedTuple

import numpy as np

from nearbest._problem.assumptions import Bernoulli, Bounded, Curved, SubGaussian
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array
from nearbest.bounds._characteristic import CharacteristicTime, Effort, shaped_time, unordered_time
from nearbest.bounds._scenario import Scenario

_FAIR, _QUICK = Effort(points=33, picks=12, precision=0.02), Effort(points=21, picks=3, precision=0.05)


class Forecast(NamedTuple):
    floor: float
    trials: float


def forecast(
    problem: Problem, scenario: Scenario, epsilon: float, sd: float | None, *, careful: bool = False
) -> Forecast:
    """`sd` is the guessed standard deviation, where the noise is not declared."""
    sigma = _deviation(problem, scenario.means, epsilon, sd)
    limit = _limit(problem, scenario, epsilon, sigma, _FAIR if careful else _QUICK)
    return Forecast(limit.floor(problem.delta), limit.time * (8 - math.log(problem.delta)))


def _deviation(problem: Problem, means: Array, epsilon: float, sd: float | None) -> float:
    """The noise near the best mean. Bounded outcomes are taken to be as noisy as they can be."""
    if problem.limits is None:
        return problem.sigma or sd or 1.0
    low, high = _limits(problem)
    level = min(max(means.max(), low + epsilon / 2), high - epsilon / 2)
    return math.sqrt(max((level - low) * (high - level), epsilon**2 / 4, 1e-12 * (high - low) ** 2))


def _limits(problem: Problem) -> list[float]:
    return sorted(problem.sign * limit for limit in problem.limits or ())


def _limit(
    problem: Problem, scenario: Scenario, epsilon: float, sigma: float, effort: Effort
) -> CharacteristicTime:
    if isinstance(problem.shape, Curved):
        places = problem.space.positions(scenario.points)
        return shaped_time(scenario.means, places, epsilon, sigma, "concave", effort)
    if problem.shape is not None:
        return shaped_time(scenario.means, scenario.points.astype(float), epsilon, sigma, "unimodal", effort)
    if isinstance(problem.noise, Bernoulli | Bounded):
        low, high = _limits(problem)
        return unordered_time(np.clip(scenario.means, low, high), epsilon, Bounded(low, high))
    return unordered_time(scenario.means, epsilon, SubGaussian(sigma))
