"""The evidence that each declared noise calls for."""

import math

import numpy as np

from nearbest._data.tally import Moments
from nearbest._evidence.bets import ANY_SIZE, Bets, around, between, in_deviations
from nearbest._evidence.estimated import Caution
from nearbest._evidence.streams import (
    BernoulliTilt,
    BoundedDifference,
    EstimatedSigma,
    Evidence,
    KnownSigma,
    Student,
)
from nearbest._problem.assumptions import Normal, SubGaussian
from nearbest._problem.problem import Problem

_EFFECTS = Bets(
    np.array([0.004, 0.02, 0.1, 0.5, 3, 30, 1000]), np.log([0.05, 0.15, 0.28, 0.24, 0.14, 0.09, 0.05])
)
_ODDS = between(0.04, 3)


def oriented_limits(problem: Problem) -> tuple[float, float] | None:
    """The lowest possible outcome as the mathematics sees it, and the width of the outcomes' range."""
    if problem.outcome_range is None:
        return None
    low, high = problem.outcome_range
    return (low if problem.sign > 0 else -high), high - low


def tolerance_scale(problem: Problem, streams: Moments) -> float:
    """The tolerance that bets are sized for, in the outcome's unit. If relative, as the data suggest it."""
    level = abs(float(streams.mean[np.argmax(streams.size)]))
    return problem.tuning.size * (level if problem.tuning.relative else 1)


def stream_evidence(
    problem: Problem, reach: float | None, scale: float, rivals: int, outlier: float = 0.0
) -> Evidence:
    """Evidence on one setting's mean, sized for a distance of `reach` tolerances (None: any distance).

    `scale` is the tolerance in the outcome's unit as the data suggest it. Only estimated noise, which
    promises nothing exact, may use it.
    """
    limits, known = oriented_limits(problem), fixed_distance(problem, reach)
    if limits is not None:
        low, width = limits
        relative = problem.tuning.size * (reach or 0) if problem.tuning.relative else 0
        # In log odds a distance d is d / p(1 − p): 4d at p = 1/2, and about 1 where p is as rare as d.
        return BernoulliTilt(
            low, width, between(float(np.clip(4 * known / width or relative or 0.02, 1e-6, 1.5)), 1.5)
        )
    if isinstance(problem.noise, SubGaussian):
        sigma = problem.noise.sigma
        return KnownSigma(sigma, in_deviations(known / sigma) if known else ANY_SIZE)
    if isinstance(problem.noise, Normal):
        return Student(_EFFECTS)
    if reach is None or not scale:
        return EstimatedSigma(Caution.of(problem, rivals), 0.0, ANY_SIZE, outlier)
    return EstimatedSigma(Caution.of(problem, rivals), scale, around(reach), outlier)


def difference_evidence(problem: Problem, reach: float, scale: float, rivals: int, outlier=0.0) -> Evidence:
    """Evidence on the difference between two settings' outcomes within blocks."""
    limits, known = oriented_limits(problem), fixed_distance(problem, reach)
    if limits is not None:
        return BoundedDifference(limits[1], _ODDS._replace(sizes=_ODDS.sizes / (1 + _ODDS.sizes)))
    if isinstance(problem.noise, SubGaussian):
        sigma = 2 * problem.noise.sigma  # however the two outcomes depend on each other
        return KnownSigma(sigma, in_deviations(known / sigma) if known else ANY_SIZE)
    return stream_evidence(problem, reach, scale, rivals, outlier)


def fixed_distance(problem: Problem, reach: float | None) -> float:
    """The distance to size bets for, if it is known before any outcome; otherwise 0."""
    if reach is None:
        return 0.0
    if not problem.tuning.relative:
        return reach * problem.tuning.size
    return reach * problem.tuning.size * math.fabs(problem.best_mean or 0)
