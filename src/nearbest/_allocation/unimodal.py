"""Where to spend the next round on a unimodal knob: narrow the bracket, then clear it. All heuristics."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from nearbest._allocation import pairwise as pairs
from nearbest._allocation.protocol import Order
from nearbest._certificates.unimodal import WITNESS_SHARE, Unimodal
from nearbest._evidence.contrasts import Test
from nearbest._problem.spaces import MOST_OPTIONS, Array, Point

CROWD = 6  # tried settings to keep inside the bracket while it narrows
LUCK = 3.0  # standard errors by which a setting must trail before it is counted on as a witness
FILL = 0.3  # all of a bracket is tried once its untried settings are this share of the trials so far
LEVEL = 60  # this many level settings make a plateau
CLEARLY = 2.0  # standard errors


class Plan(NamedTuple):
    """Which of `standing.others` to prove lower (one a side at most) and to clear; the bracket's ends."""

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


def find_plateau(standing: Unimodal) -> Plateau:
    contest, leader, rivals = standing.contest, standing.leader, standing.rivals
    error = np.hypot(contest.error[rivals], contest.error[leader])
    level = standing.indices[rivals[contest.mean[leader] - contest.mean[rivals] < CLEARLY * error]]
    if len(level) < LEVEL:
        return Plateau(0, 0)
    core = np.searchsorted(standing.indices, level[[len(level) // 20, -1 - len(level) // 20]])
    first, last = standing.indices[core].tolist()
    return Plateau(len(level), last - first - int(core[1] - core[0]))


def make_plan(standing: Unimodal) -> Plan:
    leader, count = standing.leader, len(standing.others)
    left = _plan_side(standing, np.arange(leader - 1, -1, -1), -1)
    right = _plan_side(standing, np.arange(leader, count), standing.size)
    return Plan(left[0] + right[0], left[1] + right[1], left[2] + 1, right[2] - 1)


def _plan_side(standing: Unimodal, outward: Array, end: int) -> tuple[list[int], list[int], int]:
    """The cheapest way to deal with one side: a witness and all before it, or every setting to the end."""
    if not outward.size:
        return [], [], end
    contest, settings = standing.contest, standing.others[outward]
    test, falls = standing.test.take(outward), standing.falls.take(outward)
    error = np.hypot(contest.error[settings], contest.error[standing.leader])
    drop = contest.mean[standing.leader] - contest.mean[settings]
    finest = contest.error[settings].min()
    fit = isotonic_regression(drop, weights=np.maximum(finest / contest.error[settings], 1e-9) ** 2)
    pooled = np.repeat(finest / np.sqrt(fit.weights), np.diff(fit.blocks))
    drop = np.maximum(fit.x, 0)
    # The pick is the luckiest of many, so a drop from it is believed only well beyond chance.
    luck = LUCK * np.hypot(pooled, contest.error[standing.leader])
    variance = 2 * error**2 * np.maximum(test.size, 1)
    climb = standing.climb(settings)

    def cost(proof: Test, distance: Array, bar: float) -> Array:
        total = variance * bar / np.maximum(distance, error / 3) ** 2
        total = np.maximum(
            total if standing.problem.noise else pairs.caution(standing).size_worth(total, proof.excess),
            proof.fewest,
        )
        return np.where(proof.cleared, 0, np.maximum(total - proof.size, total / 10))

    bar = standing.bar + 2
    clearing = cost(test, drop + np.maximum(climb, standing.yardstick.likely), bar)
    proving = cost(falls, drop - luck / 3 + climb, bar - np.log(WITNESS_SHARE * contest.weight))
    proving[(drop + climb < luck) & ~falls.cleared] = np.inf
    places = np.append(standing.indices[settings], end)
    skipped = np.abs(np.diff(places, prepend=standing.indices[standing.leader])) - 1
    each = np.maximum(test.size + clearing, 1)
    totals = np.cumsum(skipped * np.append(each, each[-1]) + np.append(0, clearing)) + np.append(proving, 0)
    best = int(np.argmin(totals))
    return outward[best : best + 1].tolist(), outward[:best].tolist(), int(places[best])


def targets(standing: Unimodal, plan: Plan) -> tuple[Array, Test]:
    """The settings that the plan works on, each with its test."""
    inside, witnesses = np.array(plan.inside, dtype=int), np.array(plan.witnesses, dtype=int)
    # A far setting that still looks as if it could be best is the likeliest sign of a second hill.
    contest, others = standing.contest, standing.others
    doubt = (
        contest.mean[others] + CLEARLY * contest.error[others]
        > contest.mean[standing.leader] + standing.yardstick.likely
    )
    doubt[inside] = doubt[witnesses] = False
    rivals = np.concatenate([inside, np.flatnonzero(doubt)])
    columns = zip(standing.test.take(rivals), standing.falls.take(witnesses), strict=True)
    return others[np.concatenate([rivals, witnesses])], Test(*map(np.concatenate, columns))


def newcomers(standing: Unimodal, plan: Plan, pending: Mapping[Point, int]) -> list[int]:
    """Untried settings worth a first trial: all of the planned bracket, or the middles of some gaps."""
    if not plan.untried:
        return []
    if plan.untried <= min(FILL * standing.tally.trials, MOST_OPTIONS):
        every = np.setdiff1d(np.arange(plan.first, plan.last + 1), standing.indices).tolist()
        return [point for point in every if point not in pending]
    contest, leader = standing.contest, standing.leader
    members = np.sort(np.append(standing.others[plan.inside + plan.witnesses], leader))
    places = standing.indices[members]
    lower = contest.mean[leader] - contest.mean[members] > CLEARLY * np.hypot(
        contest.error[members], contest.error[leader]
    )
    settled = bool(standing.test.cleared[plan.inside].all())
    middles = (places[:-1] + places[1:]) // 2
    crowd = len(members) - lower.sum()
    wanted = settled | ((lower[:-1] != lower[1:]) & (crowd < 4 * CROWD))
    if crowd < CROWD:
        wanted |= (members[:-1] == leader) | (members[1:] == leader)
    found = middles[wanted & (np.diff(places) > 1)].tolist()
    ends = [end for end in (0, standing.size - 1) if plan.first <= end <= plan.last and end not in places]
    return [point for point in found + ends if point not in pending]


def propose(standing: Unimodal, plan: Plan, pending: Mapping[Point, int], opening: int) -> list[Order]:
    orders = pairs.spend(standing, *targets(standing, plan), pending)
    new = newcomers(standing, plan, pending)
    if standing.problem.paired:
        return [Order((*orders[0].points, *new), min(orders[0].trials, opening) if new else orders[0].trials)]
    return [Order((point,), opening) for point in new] + orders
