"""Gaussian noise of unknown variance, by evidence that two streams may multiply.

Let f(u) = u − u²/2 up to u = 1, and ½ beyond. It never falls, and exp f(u) + exp f(−u) ≤ 2. So for noise that
is symmetric about μ, each factor exp f(λ(y − μ)) has a mean of at most 1, whatever σ and whatever else has
been seen. As f rises and lies above the parabola, n values with average ȳ and variance s² (over n) earn at
least n(f(λ(ȳ − m)) − λ²s²/2) against any mean up to m.

A good λ is about the distance over σ². The true σ is a constant, so the mixture may depend on it: the bets
lie on a fixed ladder, and their weights are centred on the rung that σ suggests. That rung is unknown, so the
evidence is the least over a confidence sequence for σ. The wealth is unimodal along the ladder and the
weights are log-concave, so the mixture is unimodal in its centre, and the least is at one of the two ends.
"""

import math
from dataclasses import dataclass

import numpy as np

from nearbest._data.moments import Moments
from nearbest._evidence.bets import Bets, log_mean
from nearbest._evidence.caution import TINY
from nearbest._evidence.streams import Evidence
from nearbest._problem.spaces import Array

# All by simulation, on the standard lists and on random ones.
RUNG = 0.3  # between neighbouring bets, in natural logarithms
BOLDEST = 0.5  # the largest central bet, in units of 1/σ
WIDTH, UP, DOWN = 0.45, 2.7, 2.2  # the weights' peak, and how quickly they fall towards bolder and shyer bets
_TILTS = np.array([0.1, 0.25, 0.7, 2.0])  # logarithms of the variance ratios that bound σ


def _ladder() -> Bets:
    logs = RUNG * np.arange(-8, 8)
    weights = np.exp(-np.where(logs > 0, UP, DOWN) * (np.hypot(logs, WIDTH) - WIDTH))
    return Bets(np.exp(logs), np.log(weights / weights.sum()))


LADDER = _ladder()


def variance_bounds(streams: Moments, threshold: float) -> tuple[Array, Array]:
    """Bounds on σ², of which either ever fails with probability at most exp(−threshold).

    The scatter over σ² is a running sum of n − 1 independent χ² values. So for each ratio r,
    r^((n − 1)/2) · exp((1 − r) · scatter / 2σ²) is a martingale. The error is split evenly among the ratios.
    """
    bar, gain = 2 * (threshold + math.log(2 * len(_TILTS))), np.outer(streams.size - 1, _TILTS)
    low = (-np.expm1(-_TILTS) / (gain + bar)).max(axis=1)
    high = (np.expm1(_TILTS) / np.maximum(gain - bar, 1e-30)).min(axis=1)
    return low * streams.scatter, high * streams.scatter


@dataclass(frozen=True)
class SelfNormalized(Evidence):
    """Bets sized for `distance`. It may overstate them where `variance_bounds` at `threshold` fails."""

    distance: float
    threshold: float
    convex = False

    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        low, high = (
            self._given(streams, distance, variance) for variance in variance_bounds(streams, self.threshold)
        )
        return np.where((streams.scatter > 0)[:, None], np.minimum(low, high), -np.inf)

    def variance(self, streams: Moments, side: int) -> Array:
        return np.maximum(streams.variance, TINY)

    def _given(self, streams: Moments, distance: Array, variance: Array) -> Array:
        """The log wealth, were `variance` the true one."""
        ratio = math.log(self.distance) - np.log(np.clip(variance, TINY, 1 / TINY)) / 2
        rung = np.rint((ratio + np.minimum(ratio, math.log(BOLDEST))) / RUNG)
        bets = np.exp(RUNG * rung - math.log(self.distance))[:, None, None] * LADDER.sizes
        stake = np.clip(bets * distance[..., None], -1e100, 1)
        paid = (bets * np.sqrt(streams.scatter)[:, None, None]) ** 2 / 2
        return log_mean(streams.size[:, None, None] * (stake - stake**2 / 2) - paid, LADDER)
