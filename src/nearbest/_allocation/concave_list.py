"""On a concave list, feed whichever of the two certificates looks cheaper. Each trial serves both."""

from collections.abc import Mapping
from functools import cached_property

from nearbest._allocation.concave import USUAL, ConcaveAllocator
from nearbest._allocation.protocol import Allocator, Order
from nearbest._allocation.survey import survey_knob
from nearbest._allocation.unimodal import UnimodalAllocator
from nearbest._certificates.concave_list import ConcaveList
from nearbest._data.tally import Tally
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point
from nearbest._result.assessment import Assessment

SITES = 11  # that a curve's blocks usually hold


class ConcaveListAllocator(Allocator[ConcaveList]):
    @classmethod
    def survey(cls, problem: Problem, tally: Tally) -> list[Point]:
        return survey_knob(problem, tally)

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        return self._cheaper.propose(pending)

    def remaining(self, found: Assessment) -> float | None:
        return self._cheaper.remaining(found)

    @cached_property
    def _cheaper(self) -> ConcaveAllocator | UnimodalAllocator:
        pairs, curve = UnimodalAllocator(self.certificate.pairs), ConcaveAllocator(self.certificate.curve)
        problem, trials, fit = (
            self.certificate.problem,
            self.certificate.tally.trials,
            self.certificate.curve.fit,
        )
        if not fit.tolerance:
            return pairs
        caution, sites = self.certificate.pairs.contrasts.caution, min(SITES, problem.space.size or SITES)
        known = USUAL[problem.paired] * trials * (fit.error / fit.tolerance) ** 2
        share = sites if problem.paired else 1  # of the trials, what counts towards a site's caution
        by_curve = share * max(float(caution.size_worth(known / share + 1e-9, 0.0)), caution.least)
        return curve if by_curve < trials + pairs.remaining(Assessment()) else pairs
