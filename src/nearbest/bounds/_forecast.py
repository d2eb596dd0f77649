"""What the `auto` method should spend: T* times the log evidence that a certificate takes in practice.

These are formulas fitted to simulated runs, not bounds. benchmarks/plans.py checks them.
"""

import math
from typing import NamedTuple

import numpy as np

from nearbest._noise.estimated import CAUTION, LEAST
from nearbest._problem.assumptions import Bounded, Curved, Normal, SubGaussian
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array
from nearbest.bounds._characteristic import CAREFUL, QUICK, Effort, shaped_time, unordered_time
from nearbest.bounds._scenario import Scenario

_SURVEYED = 17  # about how many settings of a knob are tried before the search narrows


class Forecast(NamedTuple):
    floor: float
    trials: float


def forecast(
    problem: Problem, scenario: Scenario, epsilon: float, sd: float | None, *, careful: bool = False
) -> Forecast:
    """`sd` is the guessed standard deviation, where the noise is not declared."""
    sigma, effort = _deviation(problem, scenario.means, epsilon, sd), CAREFUL if careful else QUICK
    by_shape = (
        _unordered if problem.shape is None else _concave if isinstance(problem.shape, Curved) else _unimodal
    )
    with np.errstate(invalid="ignore"):  # an endless search has an infinite T*
        floor, each = by_shape(problem, scenario, epsilon, sigma, effort)
    if floor == math.inf or problem.space.size == 1:
        return Forecast(floor, floor)
    return Forecast(floor, max(floor, _allow_for_noise(problem, each)))


def _unordered(
    problem: Problem, scenario: Scenario, epsilon: float, sigma: float, _: Effort
) -> tuple[float, Array]:
    """The floor, and each option's trials if the noise were known."""
    if problem.limits is None:
        limit = unordered_time(scenario.means, epsilon, SubGaussian(sigma))
    else:
        low, high = _limits(problem)
        limit = unordered_time(np.clip(scenario.means, low, high), epsilon, Bounded(low, high))
    return limit.floor(problem.delta), limit.allocation * limit.time * _evidence(problem, scenario, epsilon)


def _unimodal(
    problem: Problem, scenario: Scenario, epsilon: float, sigma: float, effort: Effort
) -> tuple[float, Array]:
    """The settings of the first survey cost at least what they would with no shape."""
    means = scenario.means
    limit = shaped_time(means, scenario.points.astype(float), epsilon, sigma, "unimodal", effort)
    surveyed = np.searchsorted(scenario.points, problem.space.nearest(np.linspace(0, 1, _SURVEYED)))
    surveyed = np.unique(np.r_[surveyed.clip(max=len(means) - 1), np.argmax(means)])
    survey = unordered_time(means[surveyed], epsilon, SubGaussian(sigma))
    each = limit.allocation * limit.time
    each[surveyed] = np.maximum(each[surveyed], survey.allocation * survey.time)
    tried = np.union1d(surveyed, np.flatnonzero(each > 1e-3 * each.max()))
    each = each[tried] * each.sum() / each[tried].sum()
    search = 0.1 * math.log(problem.space.size or 1)
    return limit.floor(problem.delta), each * (_evidence(problem, scenario, epsilon) + search)


def _concave(
    problem: Problem, scenario: Scenario, epsilon: float, sigma: float, effort: Effort
) -> tuple[float, Array]:
    limit = shaped_time(
        scenario.means, problem.space.positions(scenario.points), epsilon, sigma, "concave", effort
    )
    sites = min(problem.space.size or math.inf, _SURVEYED)
    trials = limit.time * (4 * math.log(sites) - math.log(problem.delta))
    return limit.floor(problem.delta), np.full(int(sites), trials / sites)


def _evidence(problem: Problem, scenario: Scenario, epsilon: float) -> float:
    """ln(1/δ), and more for choosing among many. Less of that is paid where several picks are right."""
    if len(scenario.means) == 1:
        return 0.0
    second, first = np.partition(scenario.means, -2)[-2:]
    tie = (epsilon / (epsilon + (first - second))) ** 2 if epsilon else 0
    return float(2.3 * math.log(min(problem.space.size or 1, 64)) * (1 - 0.6 * tie) - math.log(problem.delta))


def _allow_for_noise(problem: Problem, each: Array) -> float:
    """The total, from the trials that each setting would need if the noise were known."""
    if problem.sigma is not None:
        return float(np.sum(each + 1))
    if isinstance(problem.noise, Normal):
        return float(np.sum(1.8 * each + 8))
    needed = each
    for _ in range(20):  # the variance is inflated by (1 + CAUTION / n)², so n solves a cubic
        needed = np.cbrt(each * (needed + CAUTION)) * np.cbrt(needed + CAUTION)
    return float(np.sum(np.maximum(1.1 * needed, LEAST)))


def _deviation(problem: Problem, means: Array, epsilon: float, sd: float | None) -> float:
    """The noise near the best mean. Bounded outcomes are taken to be as noisy as they can be."""
    if problem.limits is None:
        return problem.sigma or sd or 1.0
    low, high = _limits(problem)
    level = min(max(means.max(), low + epsilon / 2), high - epsilon / 2)
    return math.sqrt(max((level - low) * (high - level), epsilon**2 / 4, 1e-12 * (high - low) ** 2))


def _limits(problem: Problem) -> list[float]:
    return sorted(problem.sign * limit for limit in problem.limits or ())
