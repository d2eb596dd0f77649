"""Divide the trials among the search, new draws, and the proof that the leader clears the draws."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from nearbest._allocation.knob_search import KnobSearch
from nearbest._allocation.limits import LimitedAllocator
from nearbest._allocation.pairwise import PairwiseAllocator, merged, second_look, spend
from nearbest._allocation.protocol import Order
from nearbest._certificates.shares import Draws
from nearbest._certificates.top import LimitedTop, Top
from nearbest._data.tally import Tally
from nearbest._problem.assumptions import Deterministic
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

# All by simulation on tuning jobs of 3 to 8 knobs.
FIRST_DRAWS = 20
ROUND, GROWTH = 14, 0.03  # new settings in a round: at least so many, and this share of the trials so far
EAGER = 320  # trials during which the search comes first
SEARCHING = 0.75  # the search's share of the new settings until then
LATER = 0.04  # its share of all trials afterwards
EARLY_STEP, EARLY_RIVALS = 6, 4  # until then, the most trials of a setting and rivals in a round
MOST_FAILURES = 1_000  # settings that may fail before any has run
FORECASTS = 3


class TopAllocator(PairwiseAllocator[Top]):
    @classmethod
    def survey(cls, problem: Problem, tally: Tally) -> list[Point]:
        """The settings to start from, and a few draws at a time until one has run."""
        known, failed = {*tally.in_order_tried(), *tally.excluded}, len(tally.excluded)
        opening = len(known) == failed < MOST_FAILURES
        draws = tally.cached(Draws, problem).first(failed + FIRST_DRAWS) if opening else []
        return [point for point in dict.fromkeys([*problem.start, *draws]) if point not in known]

    @classmethod
    def opening(cls, problem: Problem) -> int:
        return 1

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        certificate, trials = self.certificate, self.certificate.tally.trials
        size = math.ceil(max(ROUND, GROWTH * trials))
        waiting: list[Point] = [point for point in certificate.waiting if point not in pending]
        found = self._search(pending, self._wanted(size, bool(waiting)))
        fresh = list(dict.fromkeys([*found, *waiting]))[: size if trials < EAGER else 2 * size]
        groups = [tuple(fresh)] if certificate.problem.paired and fresh else [(point,) for point in fresh]
        orders = [Order(self._with_leader(*group), 1) for group in groups]
        return merged([*orders, *self._race(pending), *self._proof(pending)])

    def remaining(self, found: Assessment) -> float | None:
        return self._cost

    def forecast(self, found: Assessment) -> Assessment:
        certificate, costs = self.certificate, list[tuple[float, int]]()
        for share in certificate.ladder:
            if share <= certificate.share and share < certificate.reached and len(costs) < FORECASTS:
                claim = certificate.at(share)
                if math.isfinite(cost := (self if claim is certificate else type(self)(claim))._cost):
                    costs.append((0.0 if claim.whole else share, round(cost)))
                if claim.whole:
                    break
        return replace(found, top_costs=costs)

    @property
    def merit(self) -> Array:
        """What the search tries to raise, for each setting tried."""
        return self.certificate.contrasts.mean

    def _wanted(self, size: int, drawing: bool) -> int:
        """How many settings the search may propose in this round."""
        certificate, trials = self.certificate, self.certificate.tally.trials
        if trials < EAGER:
            return math.ceil(SEARCHING * size)
        searched = len(certificate.contrasts.points) - len(certificate.others)
        owed = SEARCHING * EAGER * 0.8 + LATER * (trials - EAGER) - searched
        return int(min(owed, 2 * ROUND)) if owed >= ROUND else 0

    def _search(self, pending: Mapping[Point, int], count: int) -> list[Point]:
        if not count or np.isinf(self.merit).all():
            return []
        contrasts, tally = self.certificate.contrasts, self.certificate.tally
        means = dict(zip(map(int, contrasts.points), self.merit.tolist(), strict=True))
        means |= dict.fromkeys(sorted(map(int, tally.excluded)), -math.inf)
        sizes = np.append(contrasts.streams.size, np.ones(len(tally.excluded)))
        search = tally.cached(KnobSearch, contrasts.problem)
        return list(search.propose(means, sizes, {*means, *pending}, count))

    def _race(self, pending: Mapping[Point, int]) -> list[Order]:
        """A setting that looks better than the leader, but on too few trials, gets as many again."""
        contrasts, leader = self.certificate.contrasts, self.certificate.leader
        size, hope = contrasts.streams.size, self.merit - contrasts.error / 2
        ahead = np.flatnonzero((hope > contrasts.mean[leader]) & (size < size[leader]))
        return [
            Order(self._with_leader(contrasts.points[i]), int(min(size[i], self._step)))
            for i in ahead[np.argsort(-hope[ahead])[:2]].tolist()
            if contrasts.points[i] not in pending
        ]

    def _with_leader(self, *points: Point) -> tuple[Point, ...]:
        """In blocks, a setting is measured against the leader."""
        contrasts = self.certificate.contrasts
        linked = contrasts.problem.paired and contrasts.problem.noise != Deterministic()
        return (contrasts.points[self.certificate.leader], *points) if linked else points

    @property
    def _step(self) -> float:
        """The most trials that one setting gets in a round. Early leaders seldom last."""
        return EARLY_STEP if self.certificate.tally.trials < EAGER and self.certificate.untried else math.inf

    def _proof(self, pending: Mapping[Point, int]) -> list[Order]:
        """Nothing is spent on rivals until the leader has trials enough to clear them."""
        certificate, contrasts = self.certificate, self.certificate.contrasts
        point, size = contrasts.points[certificate.leader], contrasts.streams.size[certificate.leader]
        ripe = max(contrasts.fewest[certificate.leader], contrasts.streams.size.max() / 4)
        if size < ripe:
            count = min(ripe - size, size, self._step) - pending.get(point, 0)
            return [Order((point,), math.ceil(count))] if count > 0 else []
        if not certificate.untried:
            return super().propose(pending) + second_look(certificate, pending)
        # The earliest draws come first, since they alone decide the share reached so far.
        claims = certificate.claims()[0]
        first = np.flatnonzero(~claims.test.cleared & np.isfinite(self.merit[claims.rivals]))
        first = first[:EARLY_RIVALS] if certificate.tally.trials < EAGER else first
        orders = spend(claims._replace(rivals=claims.rivals[first], test=claims.test.take(first)), pending)
        return [Order(points, int(min(trials, self._step))) for points, trials in orders if first.size]

    @cached_property
    def _cost(self) -> float:
        """The further trials that the claim needs, if the untried draws are like those tried."""
        certificate, leader = self.certificate, self.certificate.leader
        if not math.isfinite(certificate.needed):
            return math.inf
        sizes, owed = certificate.contrasts.streams.size, super().remaining(Assessment()) or 0
        ripening = max(certificate.contrasts.fewest[leader] - sizes[leader], 0)
        each = (sizes[certificate.others].sum() + max(owed - ripening, 0)) / max(len(certificate.others), 1)
        return float(owed + certificate.untried * max(each, 1))


class LimitedTopAllocator(TopAllocator, LimitedAllocator):
    certificate: LimitedTop

    @property
    def merit(self) -> Array:
        return np.where(self.certificate.feasibility.likely, super().merit, -math.inf)
