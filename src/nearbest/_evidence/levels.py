"""Bounds on the means themselves, and what a relative tolerance amounts to."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nearbest._data.tally import Moments
from nearbest._evidence.models import stream_evidence
from nearbest._problem.assumptions import Curved, Normal, SubGaussian
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array

LEVEL_SHARE = 0.1  # of δ, spent on the level that a relative tolerance is measured against
NOT_POSITIVE = (
    "A relative tolerance needs positive means, and these are not. "
    "Give an absolute one: within as a number in the outcome's own unit."
)
_PATIENCE = 20_000  # trials after which a level still indistinguishable from 0 is given up on
FEW = 256  # beyond this many settings of a knob, half the weight goes to those tried first
_EARLY = 64


def share_of_each(problem: Problem, tried: int) -> float:
    """A weight for each of the settings tried, such that all settings' weights sum to at most 1."""
    size = problem.space.size or math.inf
    if size <= FEW or problem.shape is None:
        return 1 / size
    # The k-th setting tried gets c / (k + c − 1)(k + c). The least of those serves for all, in any order.
    return (1 / size + _EARLY / ((tried + _EARLY - 1) * (tried + _EARLY))) / 2


def mean_bounds(problem: Problem, streams: Moments, error: float) -> tuple[Array, Array]:
    """Bounds on each stream's mean. Each one ever fails with probability at most `error`."""
    models = [stream_evidence(problem, None, 0.0, 1)]
    if problem.paired and isinstance(problem.noise, SubGaussian):
        # In blocks, sigma leaves out whatever the shared seed or the moment adds to all the outcomes alike.
        models.append(stream_evidence(replace(problem, noise=Normal()), None, 0.0, 1))
    low, high = (
        streams.mean - side * np.max([model.radius(streams, -math.log(error), side) for model in models], 0)
        for side in (1, -1)
    )
    return within_limits(problem, low, high)


def within_limits(problem: Problem, low: Array, high: Array) -> tuple[Array, Array]:
    """Bounds on means, cut to the outcomes' declared range."""
    least, most = sorted(problem.sign * limit for limit in problem.outcome_range or (-math.inf, math.inf))
    return np.maximum(low, least), np.minimum(high, most)


def needs_level(problem: Problem) -> bool:
    return problem.tolerance.relative and problem.best_mean is None


def is_exact(problem: Problem) -> bool:
    """Whether a certificate is proved for the stated noise and shape, with nothing estimated."""
    if problem.noise is None or (isinstance(problem.shape, Curved) and problem.sigma is None):
        return False
    return not (problem.paired and needs_level(problem) and problem.outcome_range is None)


@dataclass(frozen=True)
class Yardstick:
    """The tolerance in the outcome's unit. Levels are the pick's mean, in the user's orientation."""

    problem: Problem
    proved_level: float = math.nan
    likely_level: float = math.nan
    hopeless: bool = False  # the tolerance is relative, and the means are not positive

    @classmethod
    def from_bounds(
        cls, problem: Problem, mean: float, low: float, high: float, trials: float
    ) -> "Yardstick":
        least, most = (low, high) if problem.sign > 0 else (-high, -low)
        can_be_negative = problem.outcome_range is None or problem.outcome_range[0] < 0
        hopeless = most < 0 or (least <= 0 and can_be_negative and trials > _PATIENCE)
        return cls(problem, least, problem.sign * mean, hopeless)

    @classmethod
    def from_stream(cls, problem: Problem, pick: Moments, error: float) -> "Yardstick":
        if not needs_level(problem):
            return cls(problem)
        mean, size = float(pick.mean[0]), float(pick.size[0])
        if problem.noise is None:
            # An error in the level changes the tolerance only in proportion, so a plain bound serves.
            radius = (
                (0.55 + math.sqrt(-2 * math.log(max(problem.delta, 1e-300))))
                * math.sqrt(pick.variance[0] / size)
                if size >= 10
                else math.inf
            )
            return cls.from_bounds(problem, mean, mean - radius, mean + radius, size)
        low, high = mean_bounds(problem, pick, error)
        return cls.from_bounds(problem, mean, float(low[0]), float(high[0]), size)

    @property
    def obstacle(self) -> str | None:
        return NOT_POSITIVE if self.hopeless else None

    @property
    def usable(self) -> bool:
        return not needs_level(self.problem) or self.proved_level > 0

    @property
    def allowed(self) -> float:
        """The shortfall that is certainly within the tolerance."""
        return self._at(self.proved_level)

    @property
    def likely(self) -> float:
        """What `allowed` should come to in the end."""
        return self._at(abs(self.likely_level))

    def express(self, shortfall: float) -> float:
        """A shortfall in the tolerance's own terms."""
        tolerance, best = self.problem.tolerance, self.problem.best_mean
        if not self.usable:
            return math.inf
        if self.problem.outcome_range and math.isfinite(shortfall):
            shortfall = min(shortfall, self.problem.outcome_range[1] - self.problem.outcome_range[0])
        if tolerance.relative and best is not None:
            gap = shortfall / best
        else:
            gap = tolerance.express(shortfall, self.proved_level, self.problem.sign)
        return min(gap, tolerance.size) if shortfall <= self.allowed else gap  # despite rounding

    def _at(self, level: float) -> float:
        tolerance, best = self.problem.tolerance, self.problem.best_mean
        if tolerance.relative and best is not None:
            return tolerance.size * best
        return tolerance.absolute(level, self.problem.sign)
