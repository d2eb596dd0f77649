"""Evidence that the mean of one stream of values is not a proposed one.

Each model gives the logarithm of an e-process: at the true mean it ever reaches log(1/δ) with probability
at most δ. It depends on the count, mean and scatter alone. The proofs are in docs/guarantee.md.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from nearbest._data.tally import Moments
from nearbest._evidence import estimated
from nearbest._evidence.bets import ANY_SIZE, Bets, coarse_share, log_mean
from nearbest._problem.spaces import Array


class Evidence(ABC):
    #: Whether the evidence is convex in the distance, and two streams' may be multiplied.
    multiplies = True

    @abstractmethod
    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        """Log evidence against the mean `streams.mean - side * distance`, and all further from the data.

        `distance` has a row for each stream. The evidence never falls as the distance grows.
        """

    @abstractmethod
    def variance(self, streams: Moments, side: int) -> Array:
        """The variance per value that the evidence in effect assumes. For planning only."""

    def fewest(self, streams: Moments) -> Array:
        """The count below which a stream gives no evidence."""
        return np.ones(len(streams.size))

    def radius(self, streams: Moments, bar: float, side: int) -> Array:
        """A distance at which the evidence has reached `bar`, to within 0.1% of the least; `inf` if none."""
        error = np.sqrt(
            np.maximum(self.variance(streams, side), estimated.TINY) / np.maximum(streams.size, 1)
        )
        low, high = np.zeros(len(error)), np.full(len(error), 16.0)  # log of distance over error

        def reached(power: Array) -> Array:
            return np.asarray(self.against(streams, (error * np.exp(power))[:, None], side)[:, 0] >= bar)

        possible = reached(high) & (streams.size >= self.fewest(streams))
        for _ in range(14):
            middle = (low + high) / 2
            enough = reached(middle)
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return np.where(possible, error * np.exp(high), np.inf)


def _gaussian(size: Array, standardized: Array, bets: Bets, scale: Array | None = None) -> Array:
    """A bet θ on n values that lie z standard deviations away on average earns n(θz − θ²/2)."""
    sizes = bets.sizes if scale is None else bets.sizes * scale[:, None, None]
    return log_mean(size[:, None, None] * sizes * (standardized[..., None] - sizes / 2), bets)


@dataclass(frozen=True)
class KnownSigma(Evidence):
    """Subgaussian noise. Bets are in units of 1/σ."""

    sigma: float
    bets: Bets

    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        return _gaussian(streams.size, distance / self.sigma, self.bets)

    def variance(self, streams: Moments, side: int) -> Array:
        return np.full(len(streams.size), self.sigma**2)


@dataclass(frozen=True)
class EstimatedSigma(Evidence):
    """As `KnownSigma`, with a cautious variance. Bets are in units of tolerance/σ², or of 1/σ at 0."""

    caution: estimated.Caution
    tolerance: float
    bets: Bets
    outlier: float = 0.0

    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        sigma = np.sqrt(self.variance(streams, side))
        standardized = distance / sigma[:, None]
        if not self.tolerance:
            return _gaussian(streams.size, standardized, self.bets)
        scale = np.minimum(self.tolerance / sigma, 1e6)
        near, share = _gaussian(streams.size, standardized, self.bets, scale), coarse_share(scale)[:, None]
        if not share.any():
            return near
        far = _gaussian(streams.size, standardized, ANY_SIZE) + np.log(share + estimated.TINY)
        return np.asarray(np.logaddexp(near + np.log1p(-share), far))

    def variance(self, streams: Moments, side: int) -> Array:
        return self.caution.variance(streams, side, self.tolerance, self.outlier)

    def fewest(self, streams: Moments) -> Array:
        return self.caution.fewest(streams.tied)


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


@dataclass(frozen=True)
class Student(Evidence):
    """Gaussian values of unknown variance: half-normal mixtures over the effect size, one for each bet."""

    bets: Bets
    multiplies = False

    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        size = np.maximum(streams.size, 1)[:, None, None]
        t = (distance / np.sqrt(self.variance(streams, side))[:, None])[..., None]
        t = np.clip(t, -1e8, 1e8)
        spread = size * self.bets.sizes**2
        # With r the sum over its root mean square and ρ = spread / (1 + spread), this is 1 − ρr²/n.
        rest = (size - 1 + size * t**2 / (1 + spread)) / np.maximum(size - 1 + size * t**2, estimated.TINY)
        rest = np.clip(rest, 1 / (1 + spread), 1)
        one_sided = np.maximum(
            2 * stdtr(size, np.sign(t) * np.sqrt(size * (1 - rest) / rest)), estimated.TINY
        )
        return log_mean(np.log(one_sided) - size / 2 * np.log(rest) - np.log1p(spread) / 2, self.bets)

    def variance(self, streams: Moments, side: int) -> Array:
        # Equal values leave only rounding error as their scale.
        return np.maximum(np.maximum(streams.variance, (1e-15 * streams.mean) ** 2), estimated.TINY)

    def fewest(self, streams: Moments) -> Array:
        return estimated.fewest_if_normal(streams.scatter, 2)
