"""Contrasts from live traffic, in which settings are compared only within a period.

Within a period, a setting's outcomes are independent draws with that period's mean, and their number does not
depend on them. The means may change between periods at will. What is certified is an average over periods,

    Σ wₜ (μᵢₜ − μⱼₜ) / Σ wₜ,    wₜ = nᵢₜ nⱼₜ / (nᵢₜ + nⱼₜ).

The weights come from the counts themselves, so the shares asked for play no part in the proof, and a period
that either setting missed has no weight. Let x̄ be the mean of n outcomes, and C(a) a cost such that
exp(a·n(x̄ − μ) − C(a)) has a mean of at most 1; `weighted.py` has one for each kind of noise. Put a = θwₜ/nᵢₜ
for one setting and −θwₜ/nⱼₜ for the other. The product over both and over the periods is a supermartingale,
and depends on the true means only through the average above. So does its mixture M over θ, and leader i
clears j at a shift s when weight·M(−s) reaches the threshold. For one setting there is one factor.

The rival in the promise of `test` is any that is fixed beforehand, such as the best over a typical week.
"""

import math
from functools import cached_property

import numpy as np

from nearbest._data.periods import Traffic
from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Contrasts, Test
from nearbest._evidence.noise.model import within_range
from nearbest._evidence.weighted import Term, weighing
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point

SCOPE = (
    "A difference is the average over the periods in which both settings ran, weighted by their traffic. "
    "It may not hold in periods unlike those."
)


class Periods(Contrasts):
    def __init__(
        self, problem: Problem, tally: Tally, points: list[Point], weight: float, crowd: int
    ) -> None:
        super().__init__(problem, tally, points, weight, crowd)
        self.traffic = Traffic.of(tally, points)
        self._weighing = weighing(problem)(problem, self.traffic, self.streams, self.scale, crowd)
        self.caution = self._weighing.caution
        self.mean = self.traffic.adjusted_means()
        streams, evidence = self._weighing.combine(self.traffic.size, [self._everyone], 0.0)
        self.variance = self.own_variance = evidence.variance(streams, 1)
        self.error = np.sqrt(self.variance / self.streams.size)
        self.fewest = self.caution.fewest(self.streams.tied)

    @classmethod
    def is_exact(cls, problem: Problem) -> bool:
        return weighing(problem).exact

    @classmethod
    def drift(cls, problem: Problem, tally: Tally) -> float:
        return 0.0

    @classmethod
    def scope(cls, problem: Problem, tally: Tally) -> str | None:
        return SCOPE

    def difference(self, setting: int, other: int) -> float:
        own, theirs = self.traffic.take([setting]), self.traffic.take([other])
        weights = own.weights(theirs)
        return float((own.average(weights) - theirs.average(weights))[0])

    def bounds(self, error: float) -> tuple[Array, Array]:
        """Of each setting's mean over its own visitors. They stretch to hold `mean`, which is adjusted."""
        plain, low, high = self._levels(self._everyone, self.traffic.size, error)
        moved = self.mean - plain
        return within_range(self.problem, low + np.minimum(moved, 0), high + np.maximum(moved, 0))

    def level(self, setting: int, error: float) -> tuple[float, float, float]:
        """The widest of `level_beside`. Only the fixed rival's matters, so the error is not shared."""
        met = np.flatnonzero(self.traffic.size[:, setting] @ self.traffic.size)
        _, low, high = self._beside(setting, met[met != setting] if len(met) > 1 else met, error)
        return float(self.mean[setting]), float(low.min()), float(high.max())

    def level_beside(self, setting: int, other: int, error: float) -> tuple[float, float, float]:
        mean, low, high = self._beside(setting, np.array([other]), error)
        return float(mean[0]), float(low[0]), float(high[0])

    def _test(self, leader: int, rivals: Array, shift: Array, threshold: float, peak: float | None) -> Test:
        terms = [self._term(np.full(len(rivals), leader), 1), self._term(rivals, -1)]
        weights = terms[0].traffic.weights(terms[1].traffic)
        streams, evidence = self._weighing.combine(weights, terms, self.reach)
        fewest = np.zeros(len(rivals)) if self._weighing.exact else evidence.fewest(streams)
        return self._test_differences(evidence, streams, shift, threshold, fewest)

    def _term(self, settings: Array, sign: int) -> Term:
        return Term(settings, self.traffic.take(settings), sign)

    @cached_property
    def _everyone(self) -> Term:
        return Term(np.arange(len(self.points)), self.traffic, 1)

    def _beside(self, setting: int, others: Array, error: float) -> tuple[Array, Array, Array]:
        own = self._term(np.full(len(others), setting), 1)
        return self._levels(own, own.traffic.weights(self.traffic.take(others)), error)

    def _levels(self, term: Term, weights: Array, error: float) -> tuple[Array, Array, Array]:
        streams, evidence = self._weighing.combine(weights, [term], 0.0)
        below, above = (evidence.radius(streams, -math.log(error), side) for side in (1, -1))
        return streams.mean, *within_range(self.problem, streams.mean - below, streams.mean + above)
