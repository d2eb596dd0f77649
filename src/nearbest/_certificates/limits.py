"""The certificate under limits on other metrics.

The pick meets every limit, and is within the tolerance of each setting that meets them all with `spare` to
spare. Call the best of those j. Claims, and their shares of δ:

- meets (a fifth): no setting that breaks a limit is ever shown to meet it. This is divided among the
  settings, but not among the limits: one that it breaks is enough to stop a setting.
- misses (a fifth): j is never shown to lack the room to spare. This is divided among the bounds, but not
  among the settings.
- those of `unordered.py` (the rest), with j as the truly best option.

A certified pick has shown that it meets the limits, and that each other setting lacks the room or is cleared.
If the claims hold, j is not among the first kind, so the pick is j or has cleared it. If every setting lacks
the room then there is no j, and the answer is "infeasible". A deterministic limit cannot mislead, so it takes
no share and needs no room. A noisy one ends because a setting within `spare` of it may go either way.

Blocks cancel drift in a difference, but a limit is on a level. Where that moves, what is bounded is the
average of a setting's means at the moments of its own trials. Declared bounds prove that much. The argument
needs j to be fixed beforehand, so j is then the best of those that have the room at every moment.
"""

import math
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from nearbest._certificates.feasibility import Feasibility, limits_are_exact, noisy_limits
from nearbest._certificates.unordered import LOYALTY, Unordered
from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Test
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array
from nearbest._result.assessment import Assessment, Lead

FRACTIONS = {"meets": 0.2, "misses": 0.25}  # of δ, in turn


class Limited(Unordered):
    """With no limits it is `Unordered`."""

    @classmethod
    def of(cls, problem: Problem, tally: Tally) -> Self | None:
        first = super().of(problem, tally)
        return first and first.led_by(first.choose())

    @classmethod
    def is_exact(cls, problem: Problem) -> bool:
        return super().is_exact(problem) and limits_are_exact(problem)

    def fractions(self) -> dict[str, float]:
        return {**(FRACTIONS if noisy_limits(self.problem) else {}), **super().fractions()}

    @cached_property
    def feasibility(self) -> Feasibility:
        meets, misses = (self.budget.shares.get(claim, 0.0) for claim in FRACTIONS)
        points = self.contrasts.points
        return Feasibility(self.problem, self.tally, points, meets * self.each, misses * self.miss_weight)

    @property
    def miss_weight(self) -> float:
        """The weight of each setting that must not be put out."""
        return 1.0

    def choose(self) -> int:
        """The setting that should lead."""
        return self.leader if self.feasibility.likely[self.leader] else self.best_allowed(LOYALTY)

    def best_allowed(self, wariness: float) -> int:
        """The best of those that look feasible, or else of those not yet out, less some standard errors."""
        merit = self.contrasts.mean - wariness * self.contrasts.error
        return int(np.lexsort((-merit, self.feasibility.out, ~self.feasibility.likely))[0])

    def led_by(self, leader: int) -> Self:
        other = type(self)(self.contrasts, leader)
        other.feasibility = self.feasibility
        return other

    def against(self, rivals: Array, shortfall: Array | float) -> Test:
        test = super().against(rivals, shortfall)
        return test._replace(cleared=test.cleared | self.feasibility.out[rivals])

    @property
    def infeasible(self) -> bool:
        return not self.untried and bool(self.feasibility.out.all())

    @property
    def picked(self) -> bool:
        """Whether the leader is certified."""
        return bool(self.feasibility.meets[self.leader]) and super().certified

    @property
    def certified(self) -> bool:
        return self.infeasible or self.picked

    @property
    def obstacle(self) -> str | None:
        return super().obstacle if self.feasibility.likely[self.leader] else None

    @property
    def refutation(self) -> str | None:
        return self.feasibility.refutation or super().refutation

    def assess(self) -> Assessment:
        return self.findings()

    def findings(self) -> Assessment:
        found, feasibility = super().findings(), self.feasibility
        found = replace(found, warnings=[*found.warnings, *feasibility.warnings])
        if feasibility.out[self.leader]:
            left = [] if self.infeasible else self._untried_points()
            return Assessment(
                table=found.table, contenders=left, infeasible=self.infeasible, warnings=found.warnings
            )
        return found if feasibility.meets[self.leader] else replace(found, gap=math.inf)

    def _lead(self) -> Lead | None:
        """The runner-up is one that looks feasible."""
        among = copy(self)
        among.others = self.others[self.feasibility.likely[self.others]]
        return Unordered._lead(among)
