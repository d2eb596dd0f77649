"""Noise with a declared σ. A bet λ earns λ(y − m) − λ²σ²/2, whose exponential has a mean of at most 1."""

from dataclasses import dataclass

import numpy as np

from nearbest._data.moments import Moments
from nearbest._evidence.bets import ANY_SIZE, Bets, in_deviations
from nearbest._evidence.noise.model import NoiseModel, Sizing, fixed_distance
from nearbest._evidence.noise.normal import NormalNoise
from nearbest._evidence.streams import Evidence, gaussian
from nearbest._problem.spaces import Array


@dataclass(frozen=True)
class KnownSigma(Evidence):
    """Subgaussian noise. Bets are in units of 1/σ."""

    sigma: float
    bets: Bets

    def against(self, streams: Moments, distance: Array, side: int) -> Array:
        return gaussian(streams.size, distance / self.sigma, self.bets)

    def variance(self, streams: Moments, side: int) -> Array:
        return np.full(len(streams.size), self.sigma**2)


class SubGaussianNoise(NoiseModel):
    def of_mean(self, sizing: Sizing) -> Evidence:
        return self._with(1, sizing)

    def of_difference(self, sizing: Sizing) -> Evidence:
        """However two outcomes depend on each other, their difference is subgaussian with 2σ."""
        return self._with(2, sizing)

    def radius(self, streams: Moments, threshold: float, side: int) -> Array:
        """In blocks, σ leaves out whatever the shared seed or the moment adds to all the outcomes alike."""
        radius = super().radius(streams, threshold, side)
        if not self.problem.paired:
            return radius
        return np.asarray(np.maximum(radius, NormalNoise(self.problem).radius(streams, threshold, side)))

    def _with(self, factor: int, sizing: Sizing) -> Evidence:
        sigma, known = factor * (self.problem.sigma or 0), fixed_distance(self.problem, sizing.reach)
        return KnownSigma(sigma, in_deviations(known / sigma) if known else ANY_SIZE)
