"""The certificate for a concave list on which pairs may be cheaper than the curve.

A concave curve is unimodal, so both certificates apply. They divide δ in a ratio that the problem fixes, and
either may certify. Pairs win where the list is very short, or where most of it can be cleared by a bet.
"""

from dataclasses import replace
from typing import Self

from nearbest._certificates.budget import ErrorBudget
from nearbest._certificates.concave import Concave
from nearbest._certificates.hopeless import ceiling
from nearbest._certificates.protocol import Certificate
from nearbest._certificates.unimodal import Unimodal
from nearbest._data.tally import Tally
from nearbest._problem.assumptions import Curved
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import MOST_OPTIONS
from nearbest._result.assessment import Assessment

SHORT = 8  # settings, beyond which the curve was cheaper in every simulation with no bet


def applies(problem: Problem) -> bool:
    size = problem.space.size
    if not isinstance(problem.shape, Curved) or size is None:
        return False
    return size <= (SHORT if ceiling(problem) is None else MOST_OPTIONS)


def _curve_fraction(problem: Problem) -> float:
    """Little on the shortest lists, so that the shape costs under a tenth more than no shape."""
    return 0.12 if (problem.space.size or 0) <= SHORT else 0.3


class _Pairs(Unimodal):
    def fractions(self) -> dict[str, float]:
        return {"curve": _curve_fraction(self.problem), **super().fractions()}


class _Curve(Concave):
    def fractions(self) -> dict[str, float]:
        return {"pairs": 1 - _curve_fraction(self.problem), **super().fractions()}


class ConcaveList(Certificate):
    only_compares = True

    def __init__(self, pairs: Unimodal, curve: Concave) -> None:
        self.problem, self.tally, self.pairs, self.curve = pairs.problem, pairs.tally, pairs, curve
        shares = {
            f"pairs: {claim}": share for claim, share in pairs.budget.shares.items() if claim != "curve"
        }
        shares |= {
            f"curve: {claim}": share for claim, share in curve.budget.shares.items() if claim != "pairs"
        }
        self.budget = ErrorBudget(pairs.budget.delta, shares)

    @classmethod
    def of(cls, problem: Problem, tally: Tally) -> Self | None:
        pairs = _Pairs.of(problem, tally)
        return None if pairs is None else cls(pairs, _Curve(problem, tally))

    @classmethod
    def is_exact(cls, problem: Problem) -> bool:
        return Concave.is_exact(problem)

    @property
    def certified(self) -> bool:
        return self.pairs.certified or self.curve.certified

    @property
    def refutation(self) -> str | None:
        return self.curve.refutation or self.pairs.refutation

    @property
    def obstacle(self) -> str | None:
        return self.pairs.obstacle

    def assess(self) -> Assessment:
        """The findings with the smaller gap."""
        curve, pairs = self.curve.assess(), self.pairs.assess()
        if self.curve.refutation or (curve.gap, len(curve.contenders)) <= (pairs.gap, len(pairs.contenders)):
            return replace(curve, lead=pairs.lead if pairs.pick == curve.pick else None)
        return replace(pairs, band=curve.band)
