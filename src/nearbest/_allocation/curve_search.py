"""A concave knob's certificate on the current tally, with the search that feeds it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from nearbest._allocation import concave as ridge
from nearbest._allocation.protocol import Order
from nearbest._certificates import concave_checks, concave_findings
from nearbest._certificates.concave import Concave
from nearbest._data.tally import Tally
from nearbest._evidence.curves.evidence import CurveEvidence
from nearbest._evidence.curves.fit import Outline
from nearbest._evidence.curves.forecasts import Forecaster
from nearbest._evidence.curves.independent import independent_curve
from nearbest._evidence.curves.paired import blocked_evidence
from nearbest._evidence.curves.paired_forecasts import BlockForecaster
from nearbest._evidence.curves.sites import Sites, believed_noise, gather
from nearbest._evidence.levels import needs_level
from nearbest._problem.assumptions import Curved, SubGaussian
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

USUAL = (45, 110)  # trials to a certificate, in units of (σ/ε)²: unpaired, and in blocks
MIXTURE_SHARE = 0.08  # of δ, where forecasts have the rest


def make_forecaster(problem: Problem, tally: Tally) -> Forecaster | BlockForecaster | None:
    """A forecaster, if the problem can use one and the tally is still to be filled, in order."""
    if not isinstance(problem.shape, Curved) or tally.trials:
        return None
    if problem.paired:
        return BlockForecaster(problem, tally) if problem.sigma is None else None
    return Forecaster(problem, tally) if problem.outcome_range is None else None


class CurveSearch:
    """Two confidence sets share δ where the order of the trials is known, and either may certify.

    Forecasts are the cheaper unless the noise is tiny or a forecast has gone badly wrong.
    """

    def __init__(
        self, problem: Problem, tally: Tally, forecaster: Forecaster | BlockForecaster | None
    ) -> None:
        self._problem, self._tally, self._forecaster = problem, tally, forecaster
        self._outline = Outline.of(problem, tally)

    @cached_property
    def _believed(self) -> tuple[Sites, Array]:
        if self._problem.paired:
            return gather(self._problem, self._tally), self._outline.variance
        return believed_noise(self._problem, self._outline.sites, self._outline.variance)

    def _standing(self, evidence: CurveEvidence | None, share: float) -> Concave | None:
        if evidence is None:
            return None
        pick = self._outline.sites.points[self._outline.leader].item()
        return Concave(self._problem, self._tally, self._outline, evidence, share, pick)

    @cached_property
    def _by_mixture(self) -> Concave | None:
        problem, (sites, variance) = self._problem, self._believed
        if problem.paired:
            evidence = blocked_evidence(problem, self._tally, sites)
        else:
            evidence = independent_curve(problem, sites, variance) if variance.size else None
        return self._standing(evidence, MIXTURE_SHARE if self._forecaster else 1)

    @cached_property
    def _by_forecast(self) -> Concave | None:
        if self._forecaster is None:
            return None
        return self._standing(self._forecaster.evidence(*self._believed), 1 - MIXTURE_SHARE)

    @cached_property
    def _judge(self) -> Concave | None:
        """The standing that is closest to a certificate."""
        forecast, outline = self._by_forecast, self._outline
        quiet = (
            outline.error**2 * self._tally.trials < max(outline.tolerance, np.ptp(outline.rough) / 30) ** 2
        )
        regret = math.inf if forecast is None else forecast.evidence.penalty.item() - len(forecast.mean) / 3
        if forecast is None or (not forecast.certified and (quiet or regret > 6)):
            candidates = [standing for standing in (forecast, self._by_mixture) if standing]
            forecast = min(candidates, key=lambda standing: standing.lacking + standing.empty, default=None)
        return forecast and forecast.with_better_pick()

    @cached_property
    def _early(self) -> bool:
        """Whether no certificate is in sight yet, so that looking for one would waste time.

        A peak can hide in an interval until the curve is known to well within the tolerance.
        """
        problem, outline = self._problem, self._outline
        even = isinstance(problem.noise, SubGaussian) and problem.peak is None  # then `error` is no guess
        vague = outline.error > (0.4 if even else 0.7) * outline.tolerance
        return vague and problem.space.size is None and problem.lipschitz is None

    @property
    def certified(self) -> bool:
        return not self._early and self._judge is not None and self._judge.certified and not self._doubted

    @cached_property
    def _doubted(self) -> bool:
        mixture = None if self._problem.lipschitz is None else self._by_mixture
        return mixture is not None and concave_checks.too_steep(mixture)

    @cached_property
    def refutation(self) -> str | None:
        empty = not self._early and self._judge is not None and not self._judge.lacking and self._judge.empty
        if (empty or concave_checks.suspect(self._problem, self._outline)) and self._by_mixture:
            return concave_checks.refutation(self._by_mixture)
        return None

    @property
    def obstacle(self) -> str | None:
        return self._judge.yardstick.obstacle if needs_level(self._problem) and self._judge else None

    def propose(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        return ridge.propose(
            self._problem, self._outline, None if self._early else self._judge, pending, opening
        )

    def assess(self) -> Assessment:
        trials, judge, outline = self._tally.trials, self._judge, self._outline
        if judge is None or self.refutation:
            sketch = concave_findings.sketch(
                self._problem, self._tally, outline, trust_shape=not self.refutation
            )
            return replace(sketch, remaining=max(trials, 100))
        proved, tolerance = concave_findings.gap(judge), self._problem.tolerance.size
        if self._problem.paired and judge is self._by_forecast and not judge.certified and self._by_mixture:
            # Block forecasts start slowly, so at an early stop the mixture often proves more.
            other_gap = concave_findings.gap(self._by_mixture)
            if other_gap < proved:
                judge, proved = self._by_mixture, other_gap
        top = outline.sites.points[np.argmax(outline.rough)].item()
        if self._forecaster is None and top != judge.pick:
            # The best-looking setting is the natural pick, unless the hilltop's middle has a better claim.
            other = judge.for_pick(top)
            other_gap = concave_findings.gap(other)
            if other_gap <= (tolerance if judge.certified else 1.5 * proved):
                judge, proved = other, other_gap
        found = concave_findings.assess(judge, math.inf if self._doubted else proved)
        return replace(found, remaining=self._remaining(found.gap))

    def _remaining(self, gap: float) -> int | None:
        """Early on, a gap says little: it comes from flanks that a few trials will rule out."""
        trials, outline, tolerance = self._tally.trials, self._outline, self._problem.tolerance.size
        if not (tolerance and outline.tolerance):
            return None
        by_gap = min(gap / tolerance, 1e30) ** 1.7
        by_noise = USUAL[self._problem.paired] * (outline.error / outline.tolerance) ** 2
        return max(round(trials * (min(by_gap, max(by_noise, 2)) - 1)), 1)
