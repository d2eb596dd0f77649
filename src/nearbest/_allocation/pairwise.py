"""Where to spend the next round when the pick is tested against one rival at a time. All heuristics."""

import math
from collections.abc import Mapping

import numpy as np

from nearbest._allocation.protocol import Order
from nearbest._certificates.unordered import Unordered
from nearbest._evidence import estimated
from nearbest._evidence.contrasts import Independent, Test
from nearbest._problem.spaces import Array, Point

GROWTH = 0.04  # the least size of a round, as a share of the trials so far
STEP = 0.9  # the most by which one rival's trials grow in a round
LEADER_STEP = 0.3
CLEARED = 0.3  # the weight of a cleared rival in the leader's share
ALONE = 0.5  # the share of the usual cost below which a known best mean is worth chasing
KNOWN = 3  # with the best mean known, the leader's trials for each of its rivals'
MARGIN = 0.1  # log evidence aimed for beyond the bar


def caution(standing: Unordered) -> estimated.Caution:
    return estimated.Caution.of(standing.problem, standing.contest.field)


def pace(standing: Unordered, test: Test) -> Array:
    """The log evidence that one more trial of each rival should bring."""
    size = np.maximum(test.size, 1)
    error = np.sqrt(
        test.variance
        / size
        / (1 if standing.problem.noise else caution(standing).inflation(size, test.excess))
    )
    distance = np.maximum(np.maximum(test.distance, standing.yardstick.likely), error / 2)
    return np.asarray(np.clip(distance / np.sqrt(2 * test.variance), 1e-9, 1e3) ** 2)


def needs(standing: Unordered, test: Test) -> Array:
    """The trials that each rival should still need."""
    more = np.maximum(test.lacking + MARGIN, 0) / pace(standing, test)
    if standing.problem.noise is None:
        size = np.maximum(test.size, 1)  # the caution fades as the trials grow
        more = (
            caution(standing).size_worth(
                (size + more) / caution(standing).inflation(size, test.excess), test.excess
            )
            - size
        )
    return np.where(test.cleared, 0, np.maximum(np.maximum(np.ceil(more), test.fewest - test.size), 1))


def remaining(standing: Unordered, test: Test, untried: int) -> float:
    """The trials that the rivals of `test`, `untried` others and the leader should still need."""
    wanted = needs(standing, test)
    typical = float(np.median(test.size + wanted)) if wanted.size else 20.0
    leader = wanted.max(initial=0) if standing.problem.paired else math.sqrt(wanted @ wanted)
    return float(wanted.sum() + leader + untried * typical)


def spend(standing: Unordered, rivals: Array, test: Test, pending: Mapping[Point, int]) -> list[Order]:
    """A round for the leader and for `rivals`, whose test is `test`."""
    points = standing.contest.points
    rivals, test = rivals[~test.cleared], test.take(~test.cleared)
    coming = (
        np.array([pending.get(points[i], 0) for i in rivals.tolist()]) if pending else np.zeros(len(rivals))
    )
    if not isinstance(standing.contest, Independent):
        return [Order(tuple(points[i] for i in [standing.leader, *rivals]), _blocks(standing, test))]
    counts = _level_up(standing, test, coming)
    orders = [Order((points[i],), n) for i, n in zip(rivals.tolist(), counts.tolist(), strict=True) if n]
    lead = _for_leader(standing, standing.contest, rivals, counts + coming)
    if _quicker_alone(standing, standing.contest, test):
        lead = max(lead, min(KNOWN * float(counts.sum()), standing.contest.streams.size[standing.leader]))
    lead -= pending.get(points[standing.leader], 0)
    if lead > 0 or not orders:
        least = 0 if orders else GROWTH * standing.contest.streams.size[standing.leader]
        orders.append(Order((points[standing.leader],), math.ceil(max(lead, least, 1))))
    return orders


def second_look(standing: Unordered, pending: Mapping[Point, int]) -> list[Order]:
    """With no tolerance, tied rivals would race for ever once bad luck had cleared the true best."""
    if standing.problem.tolerance.size:
        return []
    points, size = standing.contest.points, standing.contest.streams.size
    starved = np.flatnonzero(size < math.sqrt(size.mean()) / 2).tolist()
    company = (points[standing.leader],) * standing.problem.paired
    return [
        Order((*company, points[i]), int(size[i]))
        for i in starved
        if i != standing.leader and points[i] not in pending
    ]


def _blocks(standing: Unordered, test: Test) -> int:
    so_far = float(standing.contest.streams.size[standing.leader])
    if not test.size.size:
        return math.ceil(GROWTH * so_far)
    short = float(np.minimum(test.fewest - test.size, np.maximum(test.size, 1)).max())
    share = float(np.clip(needs(standing, test).min() / 3 / so_far, GROWTH, 4 * GROWTH))
    return math.ceil(max(short, share * so_far))


def _level_up(standing: Unordered, test: Test, coming: Array) -> Array:
    """Pour a round's trials into the rivals least shown to be worse, as water fills a basin.

    A rival's level is half its squared z-score, plus the logarithm of its trials so that none is starved.
    """
    size, tolerance = test.size + coming, standing.yardstick.likely
    most = np.minimum(np.ceil(STEP * size), np.maximum(needs(standing, test) - coming, 0))
    least = np.clip(test.fewest - size, 0, size)
    deviation = np.sqrt(2 * test.variance)
    ahead = np.clip((test.distance - 0.15 * tolerance) / deviation, 0, 1e3)
    level = ahead**2 * size + 0.8 * np.log(size)
    rate = np.maximum(ahead, np.minimum(tolerance / 2 / deviation, 1e3)) ** 2 + 0.8 / size

    def poured(height: float) -> Array:
        return np.asarray(np.clip(np.ceil((height - level) / rate), 0, most))

    budget = max(_growth(standing, test) * standing.tally.trials, 1)
    low, high = float(level.min(initial=np.inf)), float((level + most * rate).max(initial=0))
    for _ in range(14 if most.sum() > budget else 0):
        middle = math.sqrt((low + 1) * (high + 1)) - 1
        low, high = (low, middle) if poured(middle).sum() >= budget else (middle, high)
    return np.asarray(np.maximum(poured(high), least).astype(np.int64))


def _growth(standing: Unordered, test: Test) -> float:
    """Large rounds while the end is far off, and small ones near it."""
    ahead = needs(standing, test).sum() / standing.tally.trials
    return float(np.clip(GROWTH * ahead, GROWTH, 4 * GROWTH))


def _for_leader(standing: Unordered, contest: Independent, rivals: Array, extra: Array) -> float:
    """Keep the leader's n²/σ² near the sum of its rivals'. Those already cleared count for less."""
    size, leader = contest.streams.size.copy(), standing.leader
    size[rivals] += extra
    weights = np.full(len(size), CLEARED)
    weights[rivals], weights[leader] = 1, 0
    own = contest.own_variance[leader]
    balanced = math.sqrt(weights @ (size**2 * (own / np.maximum(contest.variance, own / 1e12))))
    wanted = min(balanced - size[leader], math.ceil(LEADER_STEP * size[leader]))
    return float(max(wanted, min(contest.fewest[leader] - size[leader], size[leader])))


def _quicker_alone(standing: Unordered, contest: Independent, test: Test) -> bool:
    """With the best mean known, a leader that is near it can clear all rivals at once, on its own trials."""
    peak, tolerance, leader = standing.problem.peak, standing.yardstick.likely, standing.leader
    if peak is None or not tolerance:
        return False
    room = min(contest.mean[leader] + contest.error[leader] - peak + tolerance, tolerance)
    evidence = standing.bar - math.log(contest.weight) + 1.5
    alone = 2 * contest.variance[leader] * evidence / max(room, tolerance / 100) ** 2
    return bool(alone - contest.streams.size[leader] < ALONE * remaining(standing, test, 0))
