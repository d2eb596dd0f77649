"""The one place where δ is divided."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from nearbest._problem.problem import Problem

CHECK_LEVEL = 0.01  # the most that a true assumption risks being refuted
FEW = 256  # beyond this many settings of a knob, half the weight goes to those tried first
_EARLY = 64  # half of that half goes to this many


@dataclass(frozen=True)
class ErrorBudget:
    """`shares` are chances of error, by the kind of claim. They sum to at most `delta`.

    A share may depend on the problem, but never on an outcome.
    """

    delta: float
    shares: Mapping[str, float]

    @classmethod
    def divide(cls, problem: Problem, fractions: Mapping[str, float], excluded: int = 0) -> "ErrorBudget":
        """Each claim in turn takes its fraction of what the earlier ones left.

        Where failures exclude settings, the one of true rank k is the best survivor only after at least k − 1
        exclusions. So after r of them δ/(r + 1)(r + 2) is divided, and these sum to δ.
        """
        left = problem.delta / ((excluded + 1) * (excluded + 2) if problem.on_failure == "exclude" else 1)
        shares = {}
        for claim, fraction in fractions.items():
            shares[claim], left = left * fraction, left * (1 - fraction)
        return cls(problem.delta, shares)

    def threshold(self, claim: str, weight: float = 1.0) -> float:
        """The log evidence at which a claim holds, given `weight` of its kind's share."""
        return -math.log(self.shares[claim] * weight)

    @property
    def intervals(self) -> float:
        """The reported intervals hold together on an event of their own."""
        return self.delta

    @property
    def checks(self) -> float:
        """A check can only withdraw a certificate, so it takes nothing from δ."""
        return min(self.delta, CHECK_LEVEL)


def setting_weight(problem: Problem, tried: int) -> float:
    """A weight for each of the settings tried, such that all settings' weights sum to at most 1."""
    size = problem.space.size or math.inf
    if size <= FEW or (problem.shape is None and problem.top is None):
        return 1 / size
    # The k-th setting tried gets c / (k + c − 1)(k + c). The least of those serves for all, in any order.
    return (1 / size + _EARLY / ((tried + _EARLY - 1) * (tried + _EARLY))) / 2
