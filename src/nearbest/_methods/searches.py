"""For each shape, its certificate on the current tally together with the search that feeds it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from nearbest._methods import hill, pairs, ridge
from nearbest._methods.protocol import Order
from nearbest._noise.tally import Tally
from nearbest._problem.assumptions import Curved
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import MOST_OPTIONS, Point
from nearbest._result.assessment import Assessment
from nearbest._shapes import concave_findings
from nearbest._shapes.concave import Concave
from nearbest._shapes.unimodal import Unimodal
from nearbest._shapes.unordered import Unordered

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


def make_search(problem: Problem, tally: Tally) -> Search | None:
    """`None` before any outcome."""
    if isinstance(problem.shape, Curved):
        guide = Concave.of(problem, tally, cautious=False)
        return guide and _Ridge(guide)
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
    """The search follows `guide`, which takes estimated noise as it seems. Only `_judge` certifies or refutes."""

    def __init__(self, guide: Concave) -> None:
        self._guide = guide

    @cached_property
    def _judge(self) -> Concave | None:
        guide = self._guide
        return guide if guide.problem.sigma is not None else Concave.of(guide.problem, guide.tally)

    @property
    def certified(self) -> bool:
        return self._guide.cleared and self._judge is not None and self._judge.certified

    @property
    def refutation(self) -> str | None:
        return self._guide.refutation and self._judge and self._judge.refutation

    @property
    def obstacle(self) -> str | None:
        return self._guide.yardstick.obstacle and self._judge and self._judge.yardstick.obstacle

    def propose(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        measure = self._judge if self._guide.cleared else self._guide
        return ridge.propose(self._guide, ridge.shortage(measure), pending, opening)

    def assess(self) -> Assessment:
        trials = self._guide.tally.trials
        if self._judge is None:
            return replace(concave_findings.sketch(self._guide), remaining=max(trials, 100))
        found = concave_findings.assess(self._judge)
        tolerance = self._guide.problem.tolerance.size
        ratio = found.gap / tolerance if tolerance else float("inf")
        return replace(found, remaining=max(round(trials * (ratio**1.7 - 1)), 1) if ratio < 1e4 else None)
