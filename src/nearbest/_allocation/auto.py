"""The default method: a certificate for the declared shape, and a search that feeds it.

Both depend on the tally alone, so `auto` carries on from any trials, however they were chosen.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

from nearbest._allocation.curve_search import CurveSearch, make_forecaster
from nearbest._allocation.pair_search import FieldSearch, HillSearch
from nearbest._allocation.protocol import Order
from nearbest._certificates import checks as cautions
from nearbest._certificates.unimodal import Unimodal
from nearbest._certificates.unordered import Unordered
from nearbest._data.tally import Tally
from nearbest._evidence.levels import is_exact
from nearbest._problem.assumptions import Curved
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point
from nearbest._result.assessment import Assessment

# The first look at a knob, in sixteenths. Any first few of them are spread out, in case the run is cut short.
_SURVEY = [sixteenths / 16 for sixteenths in (8, 0, 16, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15)]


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


class Auto:
    def __init__(self, problem: Problem, tally: Tally) -> None:
        self._problem, self._tally = problem, tally
        self._version: tuple[int, int] | None = None
        self._latest: Search | None = None
        self._forecaster = make_forecaster(problem, tally)

    def observe(self, point: Point, count: int, mean: float) -> None:
        """The order of outcomes does not matter here."""

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        opening = 1 if self._problem.sigma is not None else 3
        tried, fresh = self._tally.points(), self._unsurveyed()
        if not fresh:
            search = self._search()
            return [] if search is None else search.propose(pending, opening)
        if self._problem.paired:
            return [Order((*fresh, *[p for p in tried if p not in self._tally.excluded][:1]), opening)]
        return [Order((point,), opening) for point in fresh]

    def finished(self) -> bool:
        if self._problem.space.size == 1:
            return True
        search = self._search()
        if search is None:
            return False
        if search.refutation or search.obstacle:
            return True
        return search.certified and not cautions.DRIFT_SUSPECTED < self._drift() <= cautions.DRIFT_CERTAIN

    def assess(self) -> Assessment:
        problem = self._problem
        if problem.space.size == 1:
            return self._only_option()
        search = self._search()
        if search is None:
            return Assessment(exact=is_exact(problem))
        found, drift = search.assess(), self._drift()
        doubts = [search.refutation, search.obstacle, cautions.drift_warning(drift)]
        if search.refutation or drift > cautions.DRIFT_SUSPECTED:
            found = replace(found, gap=float("inf"))
        stuck = bool(search.obstacle) or (found.certified and drift > cautions.DRIFT_CERTAIN)
        return replace(
            found,
            certified=found.certified and not any(doubts),
            refuted=bool(search.refutation),
            stuck=stuck,
            remaining=None if stuck or search.refutation else found.remaining,
            warnings=[
                *filter(None, doubts),
                *found.warnings,
                *cautions.likely_slips(problem),
                *cautions.blind_spots(problem, self._tally, found),
            ],
        )

    def _only_option(self) -> Assessment:
        standing = Unordered.of(self._problem, self._tally)
        found = Assessment() if standing is None else standing.assess()
        return replace(found, pick=0, certified=True, gap=0.0, exact=is_exact(self._problem), contenders=[0])

    def _search(self) -> Search | None:
        if self._version != self._tally.version:
            self._latest, self._version = self._new_search(), self._tally.version
        return self._latest

    def _new_search(self) -> Search | None:
        """`None` before any outcome."""
        problem, tally = self._problem, self._tally
        if isinstance(problem.shape, Curved):
            return CurveSearch(problem, tally, self._forecaster) if tally.trials else None
        standing = (Unimodal if problem.shape else Unordered).of(problem, tally)
        if isinstance(standing, Unimodal):
            return HillSearch(standing)
        return None if standing is None else FieldSearch(standing)

    def _drift(self) -> float:
        """Blocks cancel drift, unless each setting runs all its seeds in a row."""
        return 0.0 if self._problem.paired and not self._problem.batched else self._tally.drift()

    def _unsurveyed(self) -> list[Point]:
        """The settings that get a trial before the search begins: all options, or a grid along a knob."""
        space, known = self._problem.space, {*self._tally.points(), *self._tally.excluded}
        if self._problem.shape is None:
            assert space.size is not None
            return (
                [point for point in range(space.size) if point not in known]
                if len(known) < space.size
                else []
            )
        if self._tally.trials >= 3 * len(_SURVEY) or len(known) >= len(_SURVEY):
            return []
        return [point for point in dict.fromkeys(space.nearest(_SURVEY).tolist()) if point not in known]
