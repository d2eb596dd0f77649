"""The certificate for a best share: the pick clears the first settings drawn at random from the space.

Rank the allowed settings by their means, with any that can fail to run last. For a share α, call those from
the best down to the edge of the best α *good*. They make up at least α of the space. The claim is that the
pick is within the tolerance of that edge. The draws depend on the seed alone, and on no outcome.

**One good draw is enough.** None of the first k draws is good with chance at most (1 − α)ᵏ. Otherwise the
first good one is a setting fixed before any outcome, and takes the part of the truly best option in
`unordered.py`: a pick that has cleared all k draws has cleared it, or is it. So there is no union over rivals.
A good draw cannot fail, so exclusions cost nothing. Half the error goes to the draws, and half to the tests.

**With independent trials, several good draws share the risk.** Set aside the claims about the pick: its
level, and that the leaders' weighted evidence, Σᵢ wᵢ M⁻ᵢ in `independent.py`, stays below 1/η. The leaders'
weights are multiplied by η, so on that event the leader's factor in a test is at most 1, and a rival is
wrongly cleared only if the evidence from its own outcomes misleads. Let that have chance p. It is independent
from rival to rival, and a wrong certificate needs it of every good draw, which has chance at most
(1 − α(1 − p))ᵏ. So p need not be small: a third more draws buy tests at p = 1/4.

**Any search may propose the pick.** Which setting is the i-th to be tried is settled before its first
outcome, so evidence on it is valid however it was found. It has the weight of the i-th place, and these sum to
1 (`setting_weight`). Proposals add no rivals, and a setting that is both proposed and drawn is one setting.

**Every stop at once.** The pick depends on the draws, so one α for each k would not hold for all k together:
sooner or later the best of k draws falls outside the best log(1/δ)/k. That is paid for. Only the shares on
a fixed ladder are ever claimed, each as a certificate of its own with a part of δ, most of which goes to the
share first asked for. Within one share no event involves the pick, the moment or the shortfall. So whichever
share is reported, at whatever stop, the chance of any wrong claim is at most δ.

**The end of a finite space.** Where a share needs as many draws as there are settings, all are rivals, the
best is surely among them, and the share reached is 0. The whole space also has its own place on the ladder.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from nearbest._certificates.budget import ErrorBudget, setting_weight
from nearbest._certificates.shares import Draws, draws_needed, ladder
from nearbest._certificates.unordered import Unordered
from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Contrasts
from nearbest._evidence.designs import design
from nearbest._evidence.independent import Independent
from nearbest._problem.assumptions import Deterministic
from nearbest._problem.problem import Problem
from nearbest._problem.product import Product
from nearbest._problem.spaces import Point
from nearbest._result.assessment import Assessment

SLIP = 0.25  # p; the trials, about log(1/p)/(1 − p) plus a fixed cost for each draw, change little near it
LEADERS = 0.04  # η, as a fraction of δ; only the leader's own trials pay for its being small
ON_ONE_RIVAL = ("rivals", "hopeless")  # the claims that rest on a rival's own outcomes
WARINESS = 2.0  # standard errors taken off each mean to choose the leader, as most have one lucky trial
STEADY = 0.2  # of the tolerance: a smaller gain is not worth a change of leader once all draws are in
LOOK_AHEAD = 2_000  # draws made beyond twice those tried; more than any round can use

NOT_ALLOWED = (
    "The condition no longer allows the leading setting, so it is not the one that the study began with. "
    "Restore it, or start a new study."
)
UNRECORDED = "Further draws need the study's Python condition. Open the study in Python, with its Space."


def shares_risk(problem: Problem) -> bool:
    """Whether errors on different rivals are independent, and each test is split as the argument needs."""
    return design(problem) is Independent and not problem.limits


class Top(Unordered):
    """The claim for one share of the ladder: at first, the largest that is no larger than `problem.top`."""

    def __init__(self, contrasts: Contrasts, leader: int) -> None:
        super().__init__(contrasts, leader)
        self.ladder = ladder(self.problem.first_top or 1)
        self._aim(next(share for share in self.ladder if share <= (self.problem.top or 0) * (1 + 1e-9)))

    @classmethod
    def of(cls, problem: Problem, tally: Tally) -> Self | None:
        if (first := super().of(problem, tally)) is None:
            return None
        contrasts = first.contrasts
        merit = contrasts.mean - WARINESS * contrasts.error
        if not first.untried and not isinstance(problem.noise, Deterministic):
            merit[np.argmax(contrasts.streams.size)] += STEADY * contrasts.scale
        leader = int(np.argmax(merit))
        return first if leader == first.leader else cls(contrasts, leader)

    @classmethod
    def weight_and_crowd(cls, problem: Problem, tried: int) -> tuple[float, int]:
        crowd = min(math.ceil(-math.log(problem.delta) / (problem.first_top or 1)), problem.space.size or 1)
        aside = LEADERS * problem.delta if shares_risk(problem) else 1
        return aside * setting_weight(problem, tried), crowd

    def at(self, share: float) -> Self:
        """The same leader's claim for another share of the ladder."""
        other = type(self)(self.contrasts, self.leader)
        other._aim(share)
        return other

    def _aim(self, share: float) -> None:
        """Set `needed`, the number of draws to clear, and the budget of the tests."""
        problem, together = self.problem, shares_risk(self.problem)
        self.share, self._draws = share, self.tally.cached(Draws, problem)
        part = self.ladder[share] * (1 - LEADERS * together)
        usual = ErrorBudget.divide(replace(problem, on_failure="stop"), self.fractions()).shares
        shares = {claim: part * error for claim, error in usual.items()}
        if together:
            error = sum(shares.get(claim, 0) for claim in ON_ONE_RIVAL)
            drawn = {
                claim: each * (SLIP / error if claim in ON_ONE_RIVAL else 1) for claim, each in shares.items()
            }
        else:
            kept = 0.01 if isinstance(problem.noise, Deterministic) and not problem.limits else 0.5
            error = (1 - kept) * part * problem.delta
            drawn = {claim: kept * each for claim, each in shares.items()}
        self.needed = min(
            draws_needed(share, self._draws.size, error, SLIP * together), self._draws.size or math.inf
        )
        # Draws far beyond those tried are not made: the share is out of reach either way.
        known = len(self.contrasts.points) + len(self.tally.excluded)
        self.drawn = self._draws.first(min(self.needed, 2 * known + LOOK_AHEAD))
        ended = self._draws.ended and len(self._draws.first(self.needed)) < self.needed
        self.needed = len(self._draws.first(self.needed)) if ended else self.needed
        self.whole = ended or self.needed == self._draws.size
        self.budget = ErrorBudget(problem.delta, shares if self.whole else drawn)
        places = {point: place for place, point in enumerate(self.contrasts.points)}
        self.waiting = [p for p in self.drawn if p not in places and p not in self.tally.excluded]
        tried = (places.get(point, self.leader) for point in self.drawn)
        self.others = np.array([place for place in tried if place != self.leader], dtype=int)

    @property
    def untried(self) -> int:
        return int(min(self.needed, 2**62)) - len(self.drawn) + len(self.waiting)

    @cached_property
    def certified(self) -> bool:
        return not self.untried and self.allowance.usable and bool(self.test.cleared.all())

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
        return replace(self.findings(), top=self.reached)

    @cached_property
    def reached(self) -> float:
        """The smallest share whose claim holds, or 1."""
        in_reach = []
        for share in self.ladder:
            claim = self if share == self.share else self.at(share)
            if not claim.untried:
                in_reach.append(claim)
            elif share < self.share:
                break
        holding = next((claim for claim in reversed(in_reach) if claim.certified), None)
        return 1.0 if holding is None else 0.0 if holding.whole else holding.share

    def _untried_points(self) -> list[Point]:
        return []
