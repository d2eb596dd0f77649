"""The certificate for a concave curve: no curve that the evidence allows has a peak too far above the pick.

A confidence set covers the whole curve, so nothing is paid for the number of settings, the choice of the pick
or the number of cells. Claims, and their shares of δ:

- level (a tenth, for a relative tolerance in blocks; otherwise the set itself bounds the pick's mean).
- forecasts (92% of the rest, where the order of the trials is known): the true curve stays in their set.
  Their bets depend on where a curve peaks, so each cell is tested against the wealth of its own curves.
- mixture (the rest): it stays in the mixture's set.

Either set may certify. Forecasts are the cheaper unless the noise is tiny or a forecast has gone badly wrong.
"""

import math
from functools import cached_property
from typing import Self

import numpy as np

from nearbest._certificates import concave_checks, concave_findings
from nearbest._certificates.allowance import LEVEL_FRACTION, level_is_exact, needs_level
from nearbest._certificates.budget import ErrorBudget
from nearbest._certificates.concave_set import CLOSE, ConcaveSet
from nearbest._certificates.protocol import Certificate
from nearbest._data.tally import Tally
from nearbest._evidence.curves.evidence import CurveEvidence
from nearbest._evidence.curves.fit import CurveFit
from nearbest._evidence.curves.forecasts import Forecaster
from nearbest._evidence.curves.independent import independent_curve
from nearbest._evidence.curves.paired import blocked_evidence
from nearbest._evidence.curves.paired_forecasts import BlockForecaster
from nearbest._evidence.curves.sites import Sites, believed_noise, gather
from nearbest._problem.assumptions import SubGaussian
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

FORECAST_FRACTION = 0.92  # by simulation on the standard curves


class Concave(Certificate):
    def __init__(self, problem: Problem, tally: Tally) -> None:
        self.problem, self.tally, self.fit = problem, tally, CurveFit.of(problem, tally)
        self._forecaster = _forecaster(problem, tally)
        self.budget = ErrorBudget.divide(problem, self.fractions())

    def fractions(self) -> dict[str, float]:
        level = LEVEL_FRACTION * (self.problem.paired and needs_level(self.problem))
        return {"level": level, "forecasts": FORECAST_FRACTION * bool(self._forecaster), "mixture": 1}

    @classmethod
    def of(cls, problem: Problem, tally: Tally) -> Self | None:
        return cls(problem, tally) if tally.trials else None

    @classmethod
    def is_exact(cls, problem: Problem) -> bool:
        return problem.sigma is not None and level_is_exact(problem)

    @cached_property
    def _believed(self) -> tuple[Sites, Array]:
        if self.problem.paired:
            return gather(self.problem, self.tally), self.fit.variance
        return believed_noise(self.problem, self.fit.sites, self.fit.variance)

    @property
    def _leader(self) -> Point:
        leader: Point = self.fit.sites.points[self.fit.leader].item()
        return leader

    def _set(self, evidence: CurveEvidence | None, claim: str) -> ConcaveSet | None:
        if evidence is None:
            return None
        threshold = self.budget.threshold(claim)
        return ConcaveSet(self.problem, self.tally, self.fit, evidence, self.budget, threshold, self._leader)

    @cached_property
    def _by_mixture(self) -> ConcaveSet | None:
        problem, (sites, variance) = self.problem, self._believed
        if problem.paired:
            evidence = blocked_evidence(problem, self.tally, sites)
        else:
            evidence = independent_curve(problem, sites, variance) if variance.size else None
        return self._set(evidence, "mixture")

    @cached_property
    def _by_forecast(self) -> ConcaveSet | None:
        if self._forecaster is None:
            return None
        return self._set(self._forecaster.evidence(*self._believed), "forecasts")

    @cached_property
    def tightest(self) -> ConcaveSet | None:
        """The set that is closest to a certificate."""
        forecast, fit = self._by_forecast, self.fit
        quiet = fit.error**2 * self.tally.trials < max(fit.tolerance, np.ptp(fit.concave) / 30) ** 2
        regret = math.inf if forecast is None else forecast.evidence.penalty.item() - len(forecast.mean) / 3
        if forecast is None or (not forecast.certified and (quiet or regret > 6)):
            candidates = [curves for curves in (forecast, self._by_mixture) if curves]
            forecast = min(candidates, key=lambda curves: curves.lacking + curves.empty, default=None)
        return forecast and forecast.with_better_pick()

    @cached_property
    def early(self) -> bool:
        """Whether no certificate is in sight yet, so that looking for one would waste time.

        A peak can hide in an interval until the curve is known to well within the tolerance.
        """
        problem, fit = self.problem, self.fit
        even = isinstance(problem.noise, SubGaussian) and problem.peak is None  # then `error` is no guess
        vague = fit.error > (0.4 if even else 0.7) * fit.tolerance
        return vague and problem.space.size is None and problem.lipschitz is None

    @property
    def certified(self) -> bool:
        return not self.early and self.tightest is not None and self.tightest.certified and not self._doubted

    @cached_property
    def _doubted(self) -> bool:
        mixture = None if self.problem.lipschitz is None else self._by_mixture
        return mixture is not None and concave_checks.too_steep(mixture)

    @cached_property
    def refutation(self) -> str | None:
        empty = (
            not self.early and self.tightest is not None and not self.tightest.lacking and self.tightest.empty
        )
        if (empty or concave_checks.suspect(self.problem, self.fit)) and self._by_mixture:
            return concave_checks.refutation(self._by_mixture)
        return None

    @property
    def obstacle(self) -> str | None:
        return self.tightest.allowance.obstacle if needs_level(self.problem) and self.tightest else None

    def assess(self) -> Assessment:
        tightest, fit = self.tightest, self.fit
        if tightest is None or self.refutation:
            return concave_findings.sketch(self.problem, self.tally, fit, trust_shape=not self.refutation)
        if tightest.lacking >= CLOSE:  # far from a certificate, the fit is the better guide to a pick
            tightest = tightest.for_pick(self._leader)
        proved, tolerance = concave_findings.gap(tightest), self.problem.tolerance.size
        if (
            self.problem.paired
            and tightest is self._by_forecast
            and not tightest.certified
            and self._by_mixture
        ):
            # Block forecasts start slowly, so at an early stop the mixture often proves more.
            other_gap = concave_findings.gap(self._by_mixture)
            if other_gap < proved:
                tightest, proved = self._by_mixture, other_gap
        top = fit.sites.points[np.argmax(fit.concave)].item()
        if self._forecaster is None and top != tightest.pick:
            # The best-looking setting is the natural pick, unless the summit's middle has a better claim.
            other = tightest.for_pick(top)
            other_gap = concave_findings.gap(other)
            if other_gap <= (tolerance if tightest.certified else 1.5 * proved):
                tightest, proved = other, other_gap
        return concave_findings.assess(tightest, math.inf if self._doubted else proved)


def _forecaster(problem: Problem, tally: Tally) -> Forecaster | BlockForecaster | None:
    """It only saves scoring the same stretches again, so any one on this tally gives the same evidence."""
    if not tally.live or (problem.sigma if problem.paired else problem.outcome_range) is not None:
        return None
    if problem.paired:
        return tally.cached(BlockForecaster, problem)
    return tally.cached(Forecaster, problem)
