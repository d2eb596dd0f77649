"""Where to try next on a knob whose outcomes are deterministic. No setting is tried twice."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from nearbest._allocation.protocol import Allocator, C, Order
from nearbest._allocation.survey import survey_knob
from nearbest._allocation.unimodal import WIDE, too_wide
from nearbest._certificates.noiseless_concave import NoiselessConcave
from nearbest._certificates.unimodal import Unimodal
from nearbest._data.tally import Tally
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import MOST_OPTIONS, Point
from nearbest._result.assessment import Assessment

SURVEY = 5  # settings in the first look


class _Bisection(Allocator[C]):
    @classmethod
    def survey(cls, problem: Problem, tally: Tally) -> list[Point]:
        return survey_knob(problem, tally, SURVEY)


class NoiselessUnimodalAllocator(_Bisection[Unimodal]):
    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        """Halve the widest untried stretch of the bracket or, on a plateau, all the wide ones."""
        first, last = self.certificate.bracket
        edges = [
            first - 1,
            *(point for point in self.certificate.indices.tolist() if first <= point <= last),
            last + 1,
        ]
        gaps = sorted(((stop - start, (start + stop) // 2) for start, stop in pairwise(edges)), reverse=True)
        chosen = gaps[: 1 if len(gaps) <= 3 else len(gaps)]
        return [Order((middle,), 1) for width, middle in chosen if width > 1 and middle not in pending]

    def remaining(self, found: Assessment) -> float:
        untried = self.certificate.untried
        return float(untried if len(self.certificate.rivals) > 1 else min(untried, 2 * np.log2(untried + 1)))

    @property
    def obstacle(self) -> str | None:
        endless = len(self.certificate.rivals) > WIDE and self.certificate.untried > MOST_OPTIONS
        return too_wide(self.certificate.untried) if endless else None


class NoiselessConcaveAllocator(_Bisection[NoiselessConcave]):
    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        """Halve the stretch with the highest ceiling."""
        curve, space = self.certificate, self.certificate.problem.space
        k = int(np.argmax(curve.ceilings))
        if space.size is None:
            middle = space.nearest([curve.edges[k : k + 2].mean() / space.span]).item()
        else:
            middle = sum([-1, *curve.points.tolist(), space.size][k : k + 2]) // 2
        return [] if pending or middle in curve.points else [Order((middle,), 1)]

    def remaining(self, found: Assessment) -> float | None:
        return None

    @property
    def obstacle(self) -> str | None:
        spent = not self.certificate.certified and not self.propose({})
        return (
            "The tolerance is finer than rounding lets this curve be known. Give a larger one."
            if spent
            else None
        )
