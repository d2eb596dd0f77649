"""The certificate for a best share: the pick clears the first settings drawn at random from the space.

Rank the allowed settings by their means, with any that can fail to run last. For a share α, call those from
the best down to the edge of the best α *good*. They make up at least α of the space. The claim is that the
pick is within the tolerance of that edge. The draws depend on the seed alone, and on no outcome.

**One good draw is enough.** None of the first k draws is good with chance at most (1 − α)ᵏ. Otherwise the
first good one is a setting fixed before any outcome, and takes the part of the truly best option in
`unordered.py`: a pick that has cleared all k draws has cleared it, or is it. So there is no union over
rivals. A good draw cannot fail, so exclusions cost nothing. Half the error goes to the draws, and half to the
tests.

**With independent trials, several good draws share the risk.** Set aside the claims about the pick: its
level, its floor, and that the leaders' evidence, Σᵢ wᵢ M⁻ᵢ in `independent.py`, stays below 1/η. The leaders'
weights are multiplied by η, so on that event the leader's factor in a test is at most 1, and a rival is
wrongly cleared only if the evidence from its own outcomes misleads. Let that have chance p, over the
pairwise test and the bet together. It is independent from rival to rival, as it is an event on the rival's
whole stream at its true mean. A wrong certificate needs it of every good draw, which has chance at most
(1 − α(1 − p))ᵏ. So p need not be small: a third more draws buy tests at p = 1/4.

**Any search may propose the pick.** Which setting is the i-th to be tried is settled before its first
outcome, so evidence on it is valid however it was found. It has the weight of the i-th place, and these sum
to 1 (`setting_weight`, which gives all the least weight so far). Proposals add no rivals.

**Every stop at once.** The pick depends on the draws, so one α for each k would not hold for all k together:
sooner or later the best of k draws falls outside the best log(1/δ)/k. That is paid for. Only the shares on
a fixed ladder are ever claimed, each with its own part of the error for draws and rivals, most of which goes
to the share first asked for. The claims about the pick are common to all. No event involves which setting is
picked, the moment or the shortfall. So whichever share is reported, at whatever stop, the chance of any wrong
claim is at most δ.

**The end of a finite space.** Where a share needs as many draws as there are settings, all are rivals, the
best is surely among them, and the share reached is 0. The whole space also has its own place on the ladder.

**Failures by chance.** If any setting can fail now and then, all rank last and the claim is empty. So once a
setting fails after it has worked, the result says so and is no longer called exact.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from nearbest._certificates.budget import ErrorBudget, setting_weight
from nearbest._certificates.feasibility import noisy_limits
from nearbest._certificates.limits import Limited
from nearbest._certificates.shares import Draws, draws_needed, ladder
from nearbest._certificates.unordered import Unordered
from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Contrasts
from nearbest._evidence.designs import design
from nearbest._evidence.independent import Independent
from nearbest._problem.assumptions import Deterministic
from nearbest._problem.problem import Problem
from nearbest._problem.product import Product
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment, Lead

SLIP = 0.25  # p; the trials, about log(1/p)/(1 − p) plus a fixed cost for each draw, change little near it
LEADERS = 0.04  # η, as a fraction of δ; only the leader's own trials pay for its being small
ON_THE_PICK = ("level", "pick", "meets")  # the claims that name no rival, and so serve every share
ON_ONE_RIVAL = {"rivals": 1, "hopeless": 2}  # the claims on a rival's own outcomes, and their parts of p
SURE = 0.01  # the fraction left to tests that cannot err
WARINESS = 2.0  # standard errors taken off each mean to choose the leader, as most have one lucky trial
STEADY = 0.1  # of the tolerance: a smaller gain is not worth a change of leader
LOOK_AHEAD = 200  # draws made beyond twice the settings tried, for the next rounds

NOT_ALLOWED = (
    "The condition no longer allows the leading setting, so it is not the one that the study began with. "
    "Restore it, or start a new study."
)
FEW_FEASIBLE = "Some untried setting may meet the limits. Give a smaller top, or one that does as start."
FLAKY = (
    "Some settings failed after they had worked. They count as the worst, though the best are run most and "
    "so are lost most often, so the confidence does not cover them. If failures come by chance, set retries."
)
UNRECORDED = "Further draws need the study's Python condition. Open the study in Python, with its Space."


def shares_risk(problem: Problem) -> bool:
    """Whether errors on different rivals are independent, and each test is split as the argument needs."""
    return design(problem) is Independent and not noisy_limits(problem)


def _merit(contrasts: Contrasts) -> Array:
    """The leader is the setting with the most."""
    merit = contrasts.mean - WARINESS * contrasts.error
    if contrasts.streams.size.max() > 1:
        merit[np.argmax(contrasts.streams.size)] += STEADY * contrasts.scale
    return np.asarray(merit)


def _with_draws(problem: Problem, plain: dict[str, float]) -> tuple[dict[str, float], float, float]:
    """Make room in a budget for the draws: the tests' new shares, the draws' own, and p."""
    if shares_risk(problem):
        parts = {claim: part for claim, part in ON_ONE_RIVAL.items() if claim in plain}
        slips = {claim: SLIP * part / sum(parts.values()) for claim, part in parts.items()}
        return plain | slips, sum(plain[claim] for claim in parts), SLIP
    kept = SURE if problem.noise == Deterministic() and not noisy_limits(problem) else 0.5
    return {claim: kept * error for claim, error in plain.items()}, (1 - kept) * sum(plain.values()), 0


class Top(Unordered):
    """The claim for one share of the ladder: at first, the largest that is no larger than `problem.top`."""

    def __init__(self, contrasts: Contrasts, leader: int, share: float | None = None) -> None:
        super().__init__(contrasts, leader)
        self.ladder, most = ladder(self.problem.first_top or 1), (self.problem.top or 0) * (1 + 1e-9)
        self._aim(next(rung for rung in self.ladder if rung <= most) if share is None else share)

    @classmethod
    def of(cls, problem: Problem, tally: Tally) -> Self | None:
        points = tally.survivors()
        if not points:
            return None
        weighting = cls.weight_and_crowd(problem, len(tally.in_order_tried()))
        contrasts = design(problem)(problem, tally, points, *weighting)
        return cls(contrasts, int(np.argmax(_merit(contrasts))))

    @classmethod
    def weight_and_crowd(cls, problem: Problem, tried: int) -> tuple[float, int]:
        crowd = min(math.ceil(-math.log(problem.delta) / (problem.first_top or 1)), problem.space.size or 1)
        aside = LEADERS * problem.delta if shares_risk(problem) else 1
        return aside * setting_weight(problem, tried), crowd

    def at(self, share: float) -> Self:
        """The same leader's claim for another share of the ladder."""
        return self if share == self.share else type(self)(self.contrasts, self.leader, share)

    @property
    def each(self) -> float:
        """A setting that has since failed still holds its place in the order."""
        return setting_weight(self.problem, len(self.tally.in_order_tried()))

    def _aim(self, share: float) -> None:
        """Find the draws that `share` needs, and divide its part of δ."""
        problem, tally, points = self.problem, self.tally, self.contrasts.points
        left, weight = 1 - LEADERS * shares_risk(problem), self.ladder[share]
        usual = ErrorBudget.divide(replace(problem, on_failure="stop"), self.fractions()).shares
        common = {claim: left * error for claim, error in usual.items() if claim in ON_THE_PICK}
        plain = {claim: left * weight * error for claim, error in usual.items() if claim not in common}
        tests, error, slip = _with_draws(problem, plain)
        draws = tally.cached(Draws, problem)
        needed = min(draws_needed(share, draws.size, error, slip), draws.size or math.inf)
        self.drawn = draws.first(min(needed, 2 * (len(points) + len(tally.excluded)) + LOOK_AHEAD))
        self.needed = len(draws.first(needed)) if draws.ended else needed
        self.share, self.whole = share, self.needed < needed or needed == draws.size
        self.budget = ErrorBudget(problem.delta, common | (plain if self.whole else tests))
        places = {point: place for place, point in enumerate(points)}
        self.waiting = [point for point in self.drawn if point not in places and point not in tally.excluded]
        tried = (places.get(point, self.leader) for point in self.drawn)
        self.others = np.array([place for place in tried if place != self.leader], dtype=int)

    @property
    def untried(self) -> int:
        return int(min(self.needed, 2**62)) - len(self.drawn) + len(self.waiting)

    @cached_property
    def certified(self) -> bool:
        return not self.untried and self.allowance.usable and bool(self.test.cleared.all())

    @property
    def picked(self) -> bool:
        return self.certified

    @property
    def obstacle(self) -> str | None:
        if self.untried and not self.waiting:
            return UNRECORDED
        return super().obstacle

    @cached_property
    def refutation(self) -> str | None:
        space, point = self.problem.space, int(self.contrasts.points[self.leader])
        return (
            NOT_ALLOWED if isinstance(space, Product) and space.allows(point) is False else super().refutation
        )

    def assess(self) -> Assessment:
        """The gap is that of the share reached, once that is no larger than the one asked for."""
        holding, tally = self._holding, self.tally
        claim = holding if holding is not None and holding.share < self.share else self
        found = replace(claim.findings(), top=self.reached)
        if tally.excluded.isdisjoint(tally.in_order_tried()):
            return found
        return replace(found, exact=False, warnings=[*found.warnings, FLAKY])

    @property
    def reached(self) -> float:
        holding = self._holding
        return 1.0 if holding is None else 0.0 if holding.whole else holding.share

    @cached_property
    def _holding(self) -> Self | None:
        """The claim for the smallest share that holds."""
        in_reach = []
        for share in self.ladder:
            claim = self.at(share)
            if not claim.untried:
                in_reach.append(claim)
            elif share < self.share or self.untried:
                break
        return next((claim for claim in reversed(in_reach) if claim.picked), None)

    def _lead(self) -> Lead | None:
        """The best of some draws is no runner-up."""
        return super()._lead() if self.whole else None

    def _contenders(self) -> tuple[list[Point], str | None]:
        """Short of the whole space nothing is ruled out, so these are the draws that hold up the claim."""
        if self.whole:
            return super()._contenders()
        holding_up = sorted([self.leader, *self.others[~self.test.cleared].tolist()])
        return [self.contrasts.points[i] for i in holding_up], None

    def _untried_points(self) -> list[Point]:
        return list(self.waiting) if self.whole else []


class LimitedTop(Limited, Top):
    """Settings that lack the room to spare under a limit rank last, so a good draw is never put out."""

    def _lead(self) -> Lead | None:
        return super()._lead() if self.whole else None

    def choose(self) -> int:
        return int(np.lexsort((-_merit(self.contrasts), self.feasibility.out, ~self.feasibility.likely))[0])

    def assess(self) -> Assessment:
        found = Top.assess(self)
        if not self.infeasible:
            return found
        if self.whole:
            return replace(found, top=0.0)
        return replace(found, top=self.share, warnings=[*found.warnings, FEW_FEASIBLE])
