"""What the tolerance amounts to in the outcome's unit.

A pick that is at most s short, with a mean of at least ℓ > 0, is within s/(ℓ + s) of a maximum and within
s/(ℓ − s) of a minimum. So a relative tolerance needs one more claim, a bound ℓ on the pick's own mean.
"""

import math
from dataclasses import dataclass

from nearbest._problem.assumptions import Deterministic
from nearbest._problem.problem import Problem

LEVEL_FRACTION = 0.1  # of δ; the bound's width changes the tolerance only in proportion
NOT_POSITIVE = (
    "A relative tolerance needs positive means, and these are not. "
    "Give an absolute one: within as a number in the outcome's own unit."
)
_PATIENCE = 20_000  # trials after which a level still indistinguishable from 0 is given up on


def needs_level(problem: Problem) -> bool:
    """A known best mean makes the tolerance absolute, unless the setting that has it may be excluded."""
    return problem.tolerance.relative and (problem.best_mean is None or problem.on_failure == "exclude")


def level_is_exact(problem: Problem) -> bool:
    """In blocks the level may drift, and then only declared bounds hold it."""
    return (
        not (problem.paired and needs_level(problem) and problem.outcome_range is None)
        or problem.noise == Deterministic()
    )


@dataclass(frozen=True)
class Allowance:
    """The tolerance in the outcome's unit. Levels are the pick's mean, in the user's orientation."""

    problem: Problem
    proved_level: float = math.nan
    likely_level: float = math.nan
    hopeless: bool = False  # the tolerance is relative, and the means are not positive

    @classmethod
    def from_bounds(
        cls, problem: Problem, mean: float, low: float, high: float, trials: float
    ) -> "Allowance":
        least, most = (low, high) if problem.sign > 0 else (-high, -low)
        can_be_negative = problem.outcome_range is None or problem.outcome_range[0] < 0
        hopeless = most <= 0 or (least <= 0 and can_be_negative and trials > _PATIENCE)
        if mean == 0:  # rare events may be yet to come, though an estimate has no spread to show it
            hopeless = (hopeless and problem.noise is not None) or trials > _PATIENCE
        return cls(problem, least, problem.sign * mean, hopeless)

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
        if tolerance.relative and best is not None and not needs_level(self.problem):
            gap = shortfall / best
        else:
            gap = tolerance.express(shortfall, self.proved_level, self.problem.sign)
        return min(gap, tolerance.size) if shortfall <= self.allowed else gap  # despite rounding

    def _at(self, level: float) -> float:
        tolerance, best = self.problem.tolerance, self.problem.best_mean
        if tolerance.relative and best is not None and not needs_level(self.problem):
            return tolerance.size * best
        return tolerance.absolute(level, self.problem.sign)
