"""For each shape, its certificate on the current tally together with the search that feeds it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Protocol

import numpy as np

from nearbest._methods import hill, pairs, ridge
from nearbest._methods.protocol import Order
from nearbest._noise.curve_blocks import blocked_evidence
from nearbest._noise.curve_models import independent_curve
from nearbest._noise.curves import CurveEvidence
from nearbest._noise.sites import Sites, believed_noise, gather
from nearbest._noise.tally import Tally
from nearbest._problem.assumptions import Curved
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import MOST_OPTIONS, Array, Point
from nearbest._result.assessment import Assessment
from nearbest._shapes import concave_checks, concave_findings
from nearbest._shapes.concave import Concave
from nearbest._shapes.forecasts import Forecaster
from nearbest._shapes.outline import Outline
from nearbest._shapes.unimodal import Unimodal
from nearbest._shapes.unordered import Unordered

MIXTURE_SHARE = 0.08  # of δ
WIDE = 200  # untried settings on a plateau that are worth a warning


class Search(Protocol):
    @property
    def certified(self) -> bool: ...

    @property
    def refutation(self) -> str | None:
        """Why the data contradict what was declared, if they do."""

    @property
    def obstacle(self) -> str | None:
        """Why no number of further trials can bring a certificate, if that is so."""

    def propose(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        """The next round. A new setting starts with `opening` trials."""

    def assess(self) -> Assessment: ...


def make_forecaster(problem: Problem, tally: Tally) -> Forecaster | None:
    """A forecaster, if the problem can use one and the tally is still to be filled, in order."""
    usable = isinstance(problem.shape, Curved) and not problem.paired and problem.limits is None
    return Forecaster(problem, tally) if usable and not tally.trials else None


def make_search(problem: Problem, tally: Tally, forecaster: Forecaster | None) -> Search | None:
    """`None` before any outcome."""
    if isinstance(problem.shape, Curved):
        return _Ridge(problem, tally, forecaster) if tally.trials else None
    standing = (Unimodal if problem.shape else Unordered).of(problem, tally)
    if isinstance(standing, Unimodal):
        return _Hill(standing)
    return standing and _Field(standing)


class _Field:
    def __init__(self, standing: Unordered) -> None:
        self._standing = standing

    @property
    def certified(self) -> bool:
        return self._standing.certified

    @property
    def refutation(self) -> str | None:
        return self._standing.refutation

    @property
    def obstacle(self) -> str | None:
        return self._standing.yardstick.obstacle

    def propose(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        return pairs.spend(self._standing, self._standing.others, self._standing.test, pending)

    def assess(self) -> Assessment:
        return replace(self._standing.best_to_report().assess(), remaining=round(self._remaining()))

    def _remaining(self) -> float:
        return pairs.remaining(self._standing, self._standing.test, self._standing.untried)


class _Hill(_Field):
    _standing: Unimodal

    @cached_property
    def _plan(self) -> hill.Plan:
        return hill.make_plan(self._standing)

    @cached_property
    def _plateau(self) -> str | None:
        plan = self._plan
        if plan.untried < WIDE or self._standing.test.cleared[plan.inside].sum() < hill.CROWD:
            return None
        return (
            f"The top looks like a plateau with {plan.untried:,} untried settings. Any of them could be a spike, "
            "so each must be tried. Use a coarser list, or a concave or convex shape if one holds."
        )

    @property
    def obstacle(self) -> str | None:
        endless = len(self._standing.rivals) > WIDE and self._plan.untried > MOST_OPTIONS
        return super().obstacle or (self._plateau if endless else None)

    def propose(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        return hill.propose(self._standing, self._plan, pending, opening)

    def assess(self) -> Assessment:
        warn = not self.certified and self.obstacle is None
        return replace(super().assess(), warnings=[self._plateau] if warn and self._plateau else [])

    def _remaining(self) -> float:
        return pairs.remaining(
            self._standing, hill.targets(self._standing, self._plan)[1], self._plan.untried
        )


class _Ridge:
    """Two confidence sets share δ where the order of the trials is known, and either may certify.

    Forecasts are the cheaper unless the noise is tiny or a forecast has gone badly wrong.
    """

    def __init__(self, problem: Problem, tally: Tally, forecaster: Forecaster | None) -> None:
        self._problem, self._tally, self._forecaster = problem, tally, forecaster
        self._outline = Outline.of(problem, tally)

    @cached_property
    def _believed(self) -> tuple[Sites, Array]:
        return believed_noise(self._problem, self._outline.sites, self._outline.variance)

    def _standing(self, evidence: CurveEvidence | None, share: float) -> Concave | None:
        pick = self._outline.sites.points[self._outline.leader].item()
        return evidence and Concave(self._problem, self._tally, self._outline, evidence, share, pick)

    @cached_property
    def _by_mixture(self) -> Concave | None:
        problem = self._problem
        if problem.paired:
            return self._standing(blocked_evidence(problem, self._tally, gather(problem, self._tally)), 1)
        evidence = independent_curve(problem, *self._believed) if self._believed[1].size else None
        return self._standing(evidence, MIXTURE_SHARE if self._forecaster else 1)

    @cached_property
    def _by_forecast(self) -> Concave | None:
        return self._forecaster and self._standing(
            self._forecaster.evidence(*self._believed), 1 - MIXTURE_SHARE
        )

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

    @property
    def certified(self) -> bool:
        return self._judge is not None and self._judge.certified

    @cached_property
    def refutation(self) -> str | None:
        empty = self._judge is not None and not self._judge.lacking and self._judge.empty
        if empty or concave_checks.suspect(self._problem, self._outline):
            return self._by_mixture and concave_checks.refutation(self._by_mixture)
        return None

    @property
    def obstacle(self) -> str | None:
        return self._judge and self._judge.yardstick.obstacle

    def propose(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        return ridge.propose(self._problem, self._outline, self._judge, pending, opening)

    def assess(self) -> Assessment:
        trials, judge = self._tally.trials, self._judge
        if judge is None:
            return replace(
                concave_findings.sketch(self._problem, self._tally, self._outline), remaining=max(trials, 100)
            )
        others = [self._by_mixture] if self._by_mixture and not judge.certified else []
        found = concave_findings.assess(
            [judge, *(other for other in others if other.evidence is not judge.evidence)]
        )
        tolerance = self._problem.tolerance.size
        ratio = found.gap / tolerance if tolerance else math.inf
        return replace(found, remaining=max(round(trials * (ratio**1.7 - 1)), 1) if ratio < 1e4 else None)
