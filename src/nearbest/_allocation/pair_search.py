"""A certificate from pairwise tests on the current tally, with the search that feeds it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from nearbest._allocation import pairwise as pairs
from nearbest._allocation import unimodal as hill
from nearbest._allocation.protocol import Order
from nearbest._certificates.unimodal import Unimodal
from nearbest._certificates.unordered import Unordered
from nearbest._problem.spaces import MOST_OPTIONS, Point
from nearbest._result.assessment import Assessment

WIDE = 200  # untried settings on a plateau that are worth a warning


class FieldSearch:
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
        return self._round(pending, opening) + pairs.second_look(self._standing, pending)

    def _round(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        return pairs.spend(self._standing, self._standing.others, self._standing.test, pending)

    def assess(self) -> Assessment:
        return replace(self._standing.best_to_report().assess(), remaining=round(self._remaining()))

    def _remaining(self) -> float:
        return pairs.remaining(self._standing, self._standing.test, self._standing.untried)


class HillSearch(FieldSearch):
    _standing: Unimodal

    @cached_property
    def _plan(self) -> hill.Plan:
        return hill.make_plan(self._standing)

    @cached_property
    def _plateau(self) -> hill.Plateau:
        return hill.find_plateau(self._standing)

    @property
    def _too_wide(self) -> str:
        return (
            f"The top looks like a plateau with {self._plateau.untried:,} untried settings. Any could be "
            "a spike, so each must be tried. Use a coarser list, or a concave or convex shape if one holds."
        )

    @property
    def obstacle(self) -> str | None:
        endless = self._plateau.tried > WIDE and self._plateau.untried > MOST_OPTIONS
        return super().obstacle or (self._too_wide if endless else None)

    def _round(self, pending: Mapping[Point, int], opening: int) -> list[Order]:
        return hill.propose(self._standing, self._plan, pending, opening)

    def assess(self) -> Assessment:
        warn = not self.certified and self.obstacle is None and self._plateau.untried >= WIDE
        return replace(super().assess(), warnings=[self._too_wide] if warn else [])

    def _remaining(self) -> float:
        untried = max(self._plan.untried, self._plateau.untried)
        return pairs.remaining(self._standing, hill.targets(self._standing, self._plan)[1], untried)
