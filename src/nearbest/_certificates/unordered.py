"""The certificate for options in no order: the pick must clear every other option, one pair at a time.

Only the pair of the pick and the truly best option can make a certificate wrong, so the error is shared
among the possible picks and not among the rivals. See docs/guarantee.md.
"""

import math
from functools import cached_property

import numpy as np

from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Contest, Test, make_contest
from nearbest._evidence.levels import (
    LEVEL_SHARE,
    Yardstick,
    is_exact,
    mean_bounds,
    needs_level,
    share_of_each,
    within_limits,
)
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment, Estimate

LOYALTY = 0.6  # standard errors by which a well-tried leader is preferred to a lucky newcomer
CHECK_LEVEL = 0.01  # the most that a true assumption risks being refuted
BEST_MEAN_BEATEN = "Some setting is better than the best_mean given. Correct it, or leave it out."
BEST_MEAN_UNMET = "No setting is as good as the best_mean given. Correct it, or leave it out."


def spendable(problem: Problem, tally: Tally) -> float:
    """δ, or where failures exclude options and so change which is best, this field's share of it."""
    gone = len(tally.excluded)
    return problem.delta / ((gone + 1) * (gone + 2)) if problem.on_failure == "exclude" else problem.delta


class Unordered:
    """What the tally proves about one pick: `leader`, an index into `contest.points`."""

    def __init__(self, problem: Problem, tally: Tally, contest: Contest, leader: int) -> None:
        self.problem, self.tally, self.contest, self.leader = problem, tally, contest, leader
        self.size = problem.space.size or 0
        delta = spendable(problem, tally)
        self.delta = delta * (1 - LEVEL_SHARE) if needs_level(problem) else delta
        self.yardstick = Yardstick.from_stream(
            problem,
            contest.streams.take([leader]),
            delta * LEVEL_SHARE * share_of_each(problem, len(contest.points)),
        )
        self.others = np.delete(np.arange(len(contest.points)), leader)

    @classmethod
    def of(cls, problem: Problem, tally: Tally) -> "Unordered | None":
        """The certificate for the current leader, or `None` before any outcome."""
        points = [point for point in tally.points() if point not in tally.excluded]
        if not points:
            return None
        contest = make_contest(problem, tally, points, *cls.weight_and_field(problem, len(points)))
        return cls(problem, tally, contest, int(np.argmax(contest.mean - LOYALTY * contest.error)))

    @classmethod
    def weight_and_field(cls, problem: Problem, tried: int) -> tuple[float, int]:
        rivals = max((problem.space.size or 1) - 1, 1)
        return 1 / rivals, rivals

    @property
    def bar(self) -> float:
        return -math.log(self.delta)

    @property
    def rivals(self) -> Array:
        """The tried settings that the pick must clear."""
        return self.others

    @property
    def untried(self) -> int:
        """How many settings that the pick must clear have no outcomes."""
        return self.size - len(self.contest.points) - len(self.tally.excluded)

    def against(self, rivals: Array, shortfall: float) -> Test:
        """Test that none of `rivals` is the best setting and more than `shortfall` above the pick."""
        return self.contest.test(self.leader, rivals, shortfall, self.bar, self.problem.peak)

    @cached_property
    def test(self) -> Test:
        """The test of all `others` at the tolerance."""
        return self.against(self.others, self.yardstick.allowed)

    @cached_property
    def certified(self) -> bool:
        needed = self.rivals - (self.rivals > self.leader)
        return not self.untried and self.yardstick.usable and bool(self.test.cleared[needed].all())

    @cached_property
    def refutation(self) -> str | None:
        """Why the data contradict what was declared, if they do."""
        peak, contest = self.problem.peak, self.contest
        if peak is None or self.problem.paired:
            return None
        above = (contest.mean - peak) / contest.error
        if above.max() < 3 and (self.untried or above[[self.leader, *self.rivals]].max() > -3):
            return None
        low, high = self._bounds(min(self.problem.delta, CHECK_LEVEL))
        if low.max() > peak:
            return BEST_MEAN_BEATEN
        if not self.untried and high[[self.leader, *self.rivals]].max() < peak:
            return BEST_MEAN_UNMET
        return None

    @cached_property
    def shortfall(self) -> float:
        """The least shortfall from the best that the pick is proved to be within, to 0.1% or so."""
        if self.untried:
            return math.inf
        rivals = self._uncleared(self.rivals, 0.0)
        if not rivals.size:
            return 0.0
        low, high = 0.0, self.yardstick.allowed
        if not self.certified:
            low, high = high, max(2 * high, float(np.ptp(self.contest.mean) + self.contest.error.max()))
            for _ in range(12):
                if not (left := self._uncleared(rivals, high)).size:
                    break
                rivals, low, high = left, high, 8 * high
            else:
                return math.inf
        for _ in range(40):
            middle = (low + high) / 2
            if (left := self._uncleared(rivals, middle)).size:
                rivals, low = left, middle
            else:
                high = middle
            if high - low < 1e-3 * high:
                break
        return high

    def best_to_report(self) -> "Unordered":
        """The setting with the highest mean, unless the leader's claim is clearly stronger."""
        top = int(np.argmax(self.contest.mean))
        if top == self.leader:
            return self
        other = type(self)(self.problem, self.tally, self.contest, top)
        if self.certified:
            return other if other.certified else self
        return self if self.shortfall < 0.8 * other.shortfall else other

    def assess(self) -> Assessment:
        contest = self.contest
        low, high = self._bounds(self.problem.delta)
        # In blocks a setting's mean is measured from the most tried one's. Its bounds stretch to follow.
        moved = contest.mean - contest.streams.mean
        low, high = within_limits(self.problem, low + np.minimum(moved, 0), high + np.maximum(moved, 0))
        columns = (contest.streams.size.astype(int), contest.mean, low, high)
        table = list(map(Estimate, contest.points, *(column.tolist() for column in columns)))
        return Assessment(
            pick=contest.points[self.leader],
            estimate=table[self.leader].mean,
            interval=(table[self.leader].low, table[self.leader].high),
            certified=self.certified,
            gap=self.yardstick.express(self.shortfall),
            exact=is_exact(self.problem),
            contenders=self._contenders(),
            table=table,
        )

    def _contenders(self) -> list[Point]:
        still_in = sorted([self.leader, *self._uncleared(self.rivals, 0.0).tolist()])
        return [self.contest.points[i] for i in still_in] + self._untried_points()

    def _untried_points(self) -> list[Point]:
        known = {*self.contest.points, *self.tally.excluded}
        return [point for point in range(self.size) if point not in known] if self.untried else []

    def _uncleared(self, rivals: Array, shortfall: float) -> Array:
        return np.asarray(rivals[~self.against(rivals, shortfall).cleared])

    def _bounds(self, error: float) -> tuple[Array, Array]:
        each = share_of_each(self.problem, len(self.contest.points))
        return mean_bounds(self.problem, self.contest.streams, error * each / 2)
