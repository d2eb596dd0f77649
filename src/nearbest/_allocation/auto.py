"""The default method: the question's certificate, the allocator that feeds it, and the checks on both.

All depend on the tally alone, so `auto` carries on from any trials, however they were chosen.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nearbest._allocation.protocol import Allocator, Order
from nearbest._allocation.questions import question_of
from nearbest._certificates import checks
from nearbest._certificates.protocol import Certificate
from nearbest._certificates.unordered import Unordered
from nearbest._data.tally import Tally
from nearbest._evidence.designs import design
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point
from nearbest._result.assessment import Assessment


class Auto:
    def __init__(self, problem: Problem, tally: Tally) -> None:
        self._problem, self._tally, self._question = problem, tally, question_of(problem)
        self._version: tuple[int, int] | None = None
        self._latest: Allocator[Certificate] | None = None

    def observe(self, point: Point, count: int, mean: float) -> None:
        """The tally holds all that matters here."""

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        problem, tally, kind = self._problem, self._tally, self._question.allocator
        if not (fresh := kind.survey(problem, tally)):
            return [] if self._allocator is None else self._allocator.propose(pending)
        if problem.paired:
            link = [point for point in tally.points() if point not in tally.excluded][:1]
            return [Order((*fresh, *link), kind.opening(problem))]
        return [Order((point,), kind.opening(problem)) for point in fresh]

    def split(self) -> dict[Point, float]:
        size = self._problem.space.size or 1
        return (self._allocator and self._allocator.split()) or dict.fromkeys(range(size), 1 / size)

    def leader(self) -> tuple[Point, float] | None:
        points = [point for point in self._tally.points() if point not in self._tally.excluded]
        means = self._tally.moments(points).mean
        return (points[int(np.argmax(means))], float(means.max())) if points else None

    def finished(self) -> bool:
        if self._has_no_rival:
            return True
        if (allocator := self._allocator) is None:
            return False
        certificate = allocator.certificate
        if certificate.refutation or certificate.obstacle or allocator.obstacle:
            return True
        return certificate.certified and not checks.DRIFT_SUSPECTED < self._drift() <= checks.DRIFT_CERTAIN

    def assess(self) -> Assessment:
        problem, tally = self._problem, self._tally
        exact = self._question.certificate.is_exact(problem)
        if self._has_no_rival:
            alone = Unordered.of(problem, tally)
            found = Assessment() if alone is None else alone.assess()
            return replace(found, pick=0, certified=True, gap=0.0, exact=exact, contenders=[0])
        if (allocator := self._allocator) is None:
            return Assessment(exact=exact)
        certificate, drift = allocator.certificate, self._drift()
        found, refutation = certificate.assess(), certificate.refutation
        obstacle = certificate.obstacle or allocator.obstacle
        doubts = [doubt for doubt in (refutation, obstacle, checks.drift_warning(problem, drift)) if doubt]
        stuck = bool(obstacle) or (found.certified and drift > checks.DRIFT_CERTAIN)
        remaining = None if stuck or refutation else allocator.remaining(found)
        if refutation or drift > checks.DRIFT_SUSPECTED:
            found = checks.withheld(found)
        return replace(
            found,
            certified=found.certified and not doubts,
            exact=exact,
            refuted=bool(refutation),
            stuck=stuck,
            remaining=None if remaining is None or not math.isfinite(remaining) else round(remaining),
            warnings=[
                *doubts,
                *found.warnings,
                *allocator.warnings,
                *checks.likely_slips(problem),
                *checks.blind_spots(problem, tally, found),
            ],
        )

    @property
    def _has_no_rival(self) -> bool:
        return self._problem.space.size == 1 and not self._problem.limits

    @property
    def _allocator(self) -> Allocator[Certificate] | None:
        """`None` while there is nothing to say."""
        if self._version != self._tally.version:
            certificate = self._question.certificate.of(self._problem, self._tally)
            self._latest = None if certificate is None else self._question.allocator(certificate)
            self._version = self._tally.version
        return self._latest

    def _drift(self) -> float:
        return design(self._problem).drift(self._problem, self._tally)
