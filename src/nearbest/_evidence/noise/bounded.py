"""Outcomes between two declared bounds."""

from dataclasses import dataclass

import numpy as np

from nearbest._data.moments import Moments
from nearbest._evidence.bets import Bets, between, log_mean
from nearbest._evidence.betting import Betting
from nearbest._evidence.noise.model import NoiseModel, Sizing, fixed_distance, oriented_range
from nearbest._evidence.streams import Evidence
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array


@dataclass(frozen=True)
class BernoulliTilt(Evidence):
    """Values from `low` to `low + width`, judged by the Bernoulli likelihood. Bets are in log odds."""

    low: float
    width: float
    bets: Bets

    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        share = np.clip((streams.mean - self.low) / self.width, 0, 1)[:, None]
        share = share if side > 0 else 1 - share
        proposed = (share - distance / self.width)[..., None]
        # Past 0 and 1 no mean is possible. Any convex continuation is safe there; this one is a line.
        inside = np.clip(proposed, 0, 1)
        growth = np.expm1(self.bets.sizes)
        cost = np.log1p(inside * growth) + (proposed - inside) * growth / (1 + inside * growth)
        return log_mean(streams.size[:, None, None] * (self.bets.sizes * share[..., None] - cost), self.bets)

    def variance(self, streams: Moments, side: int) -> Array:
        share = (np.clip((streams.mean - self.low) / self.width, 0, 1) * streams.size + 1) / (
            streams.size + 2
        )
        return np.asarray(share * (1 - share) * self.width**2)


class BoundedNoise(NoiseModel):
    """Bets on the values themselves, which adapt to their variance."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.low, self.width = oriented_range(problem) or (0.0, 1.0)

    def of_mean(self, sizing: Sizing) -> Evidence:
        return Betting(self.low, self.low + self.width, _stakes(self._least_odds(sizing) / 2))

    def of_difference(self, sizing: Sizing) -> Evidence:
        return Betting(-self.width, self.width, _stakes(self._least_odds(sizing) / 2))

    def _least_odds(self, sizing: Sizing) -> float:
        """In log odds a distance d is d / p(1 − p): 4d at p = 1/2, and about 1 where p is as rare as d."""
        problem = self.problem
        relative = problem.tuning.size * sizing.reach * problem.tuning.relative
        least = 4 * fixed_distance(problem, sizing.reach) / self.width or relative or 0.02
        return float(np.clip(least, 1e-6, 1.5))


class BernoulliNoise(BoundedNoise):
    def of_mean(self, sizing: Sizing) -> Evidence:
        return BernoulliTilt(self.low, self.width, between(self._least_odds(sizing), 1.5))


def _stakes(least: float) -> Bets:
    """Shares of the wealth, evenly spread in their log odds."""
    odds = between(least, 3)
    return odds._replace(sizes=odds.sizes / (1 + odds.sizes))
