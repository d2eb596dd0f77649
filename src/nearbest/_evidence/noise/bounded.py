"""Outcomes between two declared bounds."""

from dataclasses import dataclass

import numpy as np

from nearbest._data.moments import Moments
from nearbest._evidence.bets import Bets, between, log_mean
from nearbest._evidence.noise.model import NoiseModel, Sizing, fixed_distance, oriented_range
from nearbest._evidence.streams import Evidence
from nearbest._problem.spaces import Array

_ODDS = between(0.04, 3)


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


@dataclass(frozen=True)
class BoundedDifference(Evidence):
    """Values of at least −`width`, against proposed means of at most 0.

    Bets are fractions of the wealth, below 1, and the wealth is the product of
    1 + bet·(value − proposed)/width. This bounds it from below by the mean and scatter.
    """

    width: float
    bets: Bets

    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        bet, size = self.bets.sizes, streams.size[:, None, None]
        gain = np.maximum(distance[..., None] / self.width, -1 + 1e-9)
        risk = bet * (1 + gain) / (1 + bet * gain)
        price = (-np.log1p(-risk) - risk) / (self.width * (1 + gain)) ** 2
        return log_mean(size * np.log1p(bet * gain) - price * streams.scatter[:, None, None], self.bets)

    def variance(self, streams: Moments, side: int) -> Array:
        return np.asarray((streams.scatter + self.width**2) / (streams.size + 1))


class BoundedNoise(NoiseModel):
    def of_mean(self, sizing: Sizing) -> Evidence:
        problem, (low, width) = self.problem, self._range
        relative = problem.tuning.size * sizing.reach * problem.tuning.relative
        # In log odds a distance d is d / p(1 − p): 4d at p = 1/2, and about 1 where p is as rare as d.
        least = 4 * fixed_distance(problem, sizing.reach) / width or relative or 0.02
        return BernoulliTilt(low, width, between(float(np.clip(least, 1e-6, 1.5)), 1.5))

    def of_difference(self, sizing: Sizing) -> Evidence:
        return BoundedDifference(self._range[1], _ODDS._replace(sizes=_ODDS.sizes / (1 + _ODDS.sizes)))

    @property
    def _range(self) -> tuple[float, float]:
        found = oriented_range(self.problem)
        assert found is not None
        return found
