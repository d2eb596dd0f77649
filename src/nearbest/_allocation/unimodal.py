"""Where to spend the next round on a unimodal knob: narrow the bracket, then clear it."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from nearbest._allocation import pairwise
from nearbest._allocation.hopeless import bet_needs
from nearbest._allocation.protocol import Allocator, Order
from nearbest._allocation.survey import survey_knob
from nearbest._certificates.protocol import Claims
from nearbest._certificates.unimodal import WITNESS_FRACTION, Unimodal
from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Test
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import MOST_OPTIONS, Array, Point
from nearbest._result.assessment import Assessment

# All by simulation, on the standard unimodal cases and on random ones.
WIDE = 200  # untried settings on a plateau that are worth a warning
CROWD = 6  # tried settings to keep inside the bracket while it narrows
LUCK = 3.0  # standard errors by which a setting must trail before it is counted on as a witness
FILL = 0.3  # all of a bracket is tried once its untried settings are this share of the trials so far
LEVEL = 60  # this many level settings make a plateau
CLEARLY = 2.0  # standard errors


class Bracketing(NamedTuple):
    """Which of `certificate.others` to prove lower (one a side at most) and to clear; the bracket's ends."""

    witnesses: list[int]
    inside: list[int]
    first: int
    last: int

    @property
    def untried(self) -> int:
        return self.last - self.first - len(self.inside)


class Plateau(NamedTuple):
    """The settings in the stretch that looks level with the pick."""

    tried: int
    untried: int


class UnimodalAllocator(Allocator[Unimodal]):
    @classmethod
    def survey(cls, problem: Problem, tally: Tally) -> list[Point]:
        return survey_knob(problem, tally)

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        certificate, opening = self.certificate, self.opening(self.certificate.problem)
        orders = pairwise.spend(targets(certificate, self._plan), pending)
        new = newcomers(certificate, self._plan, pending)
        if not certificate.problem.paired:
            orders = [Order((point,), opening) for point in new] + orders
        elif new:
            last = orders.pop() if orders else Order((certificate.contrasts.points[certificate.leader],), 1)
            orders.append(Order((*last.points, *new), min(last.trials, opening)))
        return orders + pairwise.second_look(certificate, pending)

    def remaining(self, found: Assessment) -> float:
        untried = max(self._plan.untried, self._plateau.untried)
        return pairwise.remaining(targets(self.certificate, self._plan), untried)

    @property
    def obstacle(self) -> str | None:
        endless = self._plateau.tried > WIDE and self._plateau.untried > MOST_OPTIONS
        return too_wide(self._plateau.untried) if endless else None

    @property
    def warnings(self) -> list[str]:
        settled = self.certificate.certified or self.certificate.obstacle or self.obstacle
        return [too_wide(self._plateau.untried)] if not settled and self._plateau.untried >= WIDE else []

    @cached_property
    def _plan(self) -> Bracketing:
        return make_plan(self.certificate)

    @cached_property
    def _plateau(self) -> Plateau:
        return find_plateau(self.certificate)


def too_wide(untried: int) -> str:
    return (
        f"The top looks like a plateau with {untried:,} untried settings. Any could be a spike, so each "
        "must be tried. Use a coarser list, or a concave or convex shape if one holds."
    )


def find_plateau(certificate: Unimodal) -> Plateau:
    contrasts, leader, rivals = certificate.contrasts, certificate.leader, certificate.rivals
    error = np.hypot(contrasts.error[rivals], contrasts.error[leader])
    level = certificate.indices[rivals[contrasts.mean[leader] - contrasts.mean[rivals] < CLEARLY * error]]
    if len(level) < LEVEL:
        return Plateau(0, 0)
    core = np.searchsorted(certificate.indices, level[[len(level) // 20, -1 - len(level) // 20]])
    first, last = certificate.indices[core].tolist()
    return Plateau(len(level), last - first - int(core[1] - core[0]))


def make_plan(certificate: Unimodal) -> Bracketing:
    leader, count = certificate.leader, len(certificate.others)
    left = _plan_side(certificate, np.arange(leader - 1, -1, -1), -1)
    right = _plan_side(certificate, np.arange(leader, count), certificate.size)
    return Bracketing(left[0] + right[0], left[1] + right[1], left[2] + 1, right[2] - 1)


def _plan_side(certificate: Unimodal, outward: Array, end: int) -> tuple[list[int], list[int], int]:
    """The cheapest way to deal with one side: a witness and all before it, or every setting to the end."""
    if not outward.size:
        return [], [], end
    contrasts, settings = certificate.contrasts, certificate.others[outward]
    test, falls = certificate.test.take(outward), certificate.falls.take(outward)
    error = np.hypot(contrasts.error[settings], contrasts.error[certificate.leader])
    drop = contrasts.mean[certificate.leader] - contrasts.mean[settings]
    finest = contrasts.error[settings].min()
    fit = scipy.optimize.isotonic_regression(
        drop, weights=np.maximum(finest / contrasts.error[settings], 1e-9) ** 2
    )
    pooled = np.repeat(finest / np.sqrt(fit.weights), np.diff(fit.blocks))
    drop = np.maximum(fit.x, 0)
    # The pick is the luckiest of many, so a drop from it is believed only well beyond chance.
    luck = LUCK * np.hypot(pooled, contrasts.error[certificate.leader])
    variance = 2 * error**2 * np.maximum(test.size, 1)
    climb = certificate.climb(settings)

    def cost(proof: Test, distance: Array, threshold: float) -> Array:
        total = variance * threshold / np.maximum(distance, error / 3) ** 2
        total = np.maximum(contrasts.caution.size_worth(total, proof.excess), proof.fewest)
        return np.where(proof.cleared, 0, np.maximum(total - proof.size, total / 10))

    threshold = certificate.threshold + 2
    clearing = cost(test, drop + np.maximum(climb, certificate.allowance.likely), threshold)
    proving = cost(falls, drop - luck / 3 + climb, threshold - np.log(WITNESS_FRACTION * contrasts.weight))
    if wager := certificate.wager():
        clearing = np.minimum(clearing, np.where(test.cleared, 0, bet_needs(wager, settings)))
    proving[(drop + climb < luck) & ~falls.cleared] = np.inf
    if wager := certificate.wager(settings):
        proving = np.minimum(proving, bet_needs(wager, settings))
    places = np.append(certificate.indices[settings], end)
    skipped = np.abs(np.diff(places, prepend=certificate.indices[certificate.leader])) - 1
    each = np.maximum(test.size + clearing, 1)
    totals = np.cumsum(skipped * np.append(each, each[-1]) + np.append(0, clearing)) + np.append(proving, 0)
    best = int(np.argmin(totals))
    return outward[best : best + 1].tolist(), outward[:best].tolist(), int(places[best])


def targets(certificate: Unimodal, plan: Bracketing) -> Claims:
    """The settings that the plan works on, each with its test."""
    inside, witnesses = np.array(plan.inside, dtype=int), np.array(plan.witnesses, dtype=int)
    # A far setting that still looks as if it could be best is the likeliest sign of a second hill.
    contrasts, others = certificate.contrasts, certificate.others
    doubt = (
        contrasts.mean[others] + CLEARLY * contrasts.error[others]
        > contrasts.mean[certificate.leader] + certificate.allowance.likely
    )
    doubt[inside] = doubt[witnesses] = False
    rivals = np.concatenate([inside, np.flatnonzero(doubt)])
    columns = zip(certificate.test.take(rivals), certificate.falls.take(witnesses), strict=True)
    settings, test = others[np.concatenate([rivals, witnesses])], Test(*map(np.concatenate, columns))
    return certificate.claims()[0]._replace(
        rivals=settings, test=test, wager=certificate.wager(others[witnesses])
    )


def newcomers(certificate: Unimodal, plan: Bracketing, pending: Mapping[Point, int]) -> list[int]:
    """Untried settings worth a first trial: all of the planned bracket, or the middles of some gaps."""
    if not plan.untried:
        return []
    if plan.untried <= min(FILL * certificate.tally.trials, MOST_OPTIONS):
        every = np.setdiff1d(np.arange(plan.first, plan.last + 1), certificate.indices).tolist()
        return [point for point in every if point not in pending]
    contrasts, leader = certificate.contrasts, certificate.leader
    members = np.sort(np.append(certificate.others[plan.inside + plan.witnesses], leader))
    places = certificate.indices[members]
    lower = contrasts.mean[leader] - contrasts.mean[members] > CLEARLY * np.hypot(
        contrasts.error[members], contrasts.error[leader]
    )
    settled = bool(certificate.test.cleared[plan.inside].all())
    middles = (places[:-1] + places[1:]) // 2
    crowd = len(members) - lower.sum()
    wanted = settled | ((lower[:-1] != lower[1:]) & (crowd < 4 * CROWD))
    if crowd < CROWD:
        wanted |= (members[:-1] == leader) | (members[1:] == leader)
    found = middles[wanted & (np.diff(places) > 1)].tolist()
    ends = [end for end in (0, certificate.size - 1) if plan.first <= end <= plan.last and end not in places]
    return [point for point in found + ends if point not in pending]
