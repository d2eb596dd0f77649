"""Where to spend the next round when a leader is tested against one rival at a time."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from nearbest._allocation import items
from nearbest._allocation.hopeless import bet_orders, cheapest_route
from nearbest._allocation.protocol import Allocator, C, Order
from nearbest._certificates.protocol import Claims
from nearbest._certificates.unordered import Unordered
from nearbest._evidence.items import Items
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

# All by simulation, on the standard lists and on random ones.
GROWTH, FASTEST = 0.012, 0.16  # the least and the most size of a round, as shares of the trials so far
DARING = 0.03  # and between those, as a share of the trials thought to remain
STEP = 0.9  # the most by which one rival's trials grow in a round
LEADER_STEP = 0.3  # and the leader's
CLEARED = 0.1  # the weight of a cleared rival in the leader's share
ALONE = 0.5  # the share of the usual cost below which a known best mean is worth chasing
KNOWN = 3  # with the best mean known, the leader's trials for each of its rivals'
MARGIN = 0.1  # log evidence aimed for beyond the threshold


class PairwiseAllocator(Allocator[C]):
    """Serves any certificate that lists its claims."""

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        listed = self.certificate.claims()
        unproved = [claims for claims in listed if not claims.test.cleared.all()] or listed[:1]
        rounds = [spend(claims, pending) for claims in unproved]
        return rounds[0] if len(rounds) == 1 else merged(order for orders in rounds for order in orders)

    def remaining(self, found: Assessment) -> float | None:
        return sum(map(remaining, self.certificate.claims()))


class UnorderedAllocator(PairwiseAllocator[Unordered]):
    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        return super().propose(pending) + second_look(self.certificate, pending)

    def remaining(self, found: Assessment) -> float | None:
        return remaining(self.certificate.claims()[0], self.certificate.untried)

    def forecast(self, found: Assessment) -> Assessment:
        return replace(found, needs=by_point(self.certificate.claims()[0]))


def merged(orders: Iterable[Order]) -> list[Order]:
    """A trial serves every claim, so of several orders for the same points only the largest is kept."""
    largest: dict[frozenset[Point], Order] = {}
    for order in orders:
        key = frozenset(order.points)
        largest[key] = max(largest.get(key, order), order, key=lambda one: one.trials)
    return list(largest.values())


def needs(claims: Claims) -> Array:
    """The trials that each rival should still need."""
    test, caution = claims.test, claims.contrasts.caution
    size = np.maximum(test.size, 1)
    inflation = caution.inflation(size, test.excess)  # it fades as the trials grow
    distance = np.maximum(
        np.maximum(test.distance, claims.tolerance), np.sqrt(test.variance / size / inflation) / 2
    )
    pace = np.clip(distance / np.sqrt(2 * test.variance), 1e-9, 1e3) ** 2  # log evidence a trial
    more = np.maximum(test.lacking + MARGIN, 0) / pace
    more = caution.size_worth((size + more) / inflation, test.excess) - size
    more = np.where(test.lacking > 0, np.maximum(np.ceil(more), 1), 0)  # else it waits for the leader
    return np.where(test.cleared, 0, np.maximum(more, test.fewest - test.size))


def remaining(claims: Claims, untried: int = 0) -> float:
    """The trials that the rivals, `untried` others and the leader should still need."""
    if isinstance(claims.contrasts, Items):
        return items.remaining(claims, claims.contrasts)
    wanted, leader = _still_needed(claims)
    typical = float(np.median(claims.test.size + wanted)) if wanted.size else 20.0
    return float(wanted.sum() + leader + untried * typical)


def by_point(claims: Claims) -> dict[Point, float]:
    """The same for each tried setting."""
    if not claims.contrasts.of_fresh_trials:
        return {}
    (wanted, leader), points = _still_needed(claims), claims.contrasts.points
    counts = zip([claims.leader, *claims.rivals.tolist()], [leader, *wanted.tolist()], strict=True)
    return {points[i]: count for i, count in counts if count > 0}


def _still_needed(claims: Claims) -> tuple[Array, float]:
    """By each rival, and by the leader."""
    wanted, contrasts = needs(claims), claims.contrasts
    target, in_pairs = contrasts.fewest[claims.leader], wanted
    if claims.wager and wanted.any():
        route = cheapest_route(claims.wager, claims.rivals, wanted)
        target, in_pairs = route.target, np.where(route.needs > wanted, wanted, 0)
        wanted = np.minimum(wanted, route.needs)
    beside = wanted.max(initial=0) if contrasts.problem.paired else math.sqrt(in_pairs @ in_pairs)
    return wanted, float(max(target - contrasts.streams.size[claims.leader], beside))


def spend(claims: Claims, pending: Mapping[Point, int]) -> list[Order]:
    """A round for the leader and the rivals that it has not cleared, each by its cheaper route."""
    if isinstance(claims.contrasts, Items):
        return items.spend(claims, claims.contrasts, pending)
    claims = _among(claims, ~claims.test.cleared)
    wanted = needs(claims)
    if claims.wager is None or not wanted.size:
        return _in_pairs(_among(claims, wanted > 0), pending)
    route = cheapest_route(claims.wager, claims.rivals, wanted)
    by_bet = route.needs <= wanted
    close = _among(claims, ~by_bet & (wanted > 0))
    orders = _in_pairs(close, pending) if close.rivals.size else []
    if by_bet.any():
        route, blocks = route._replace(needs=route.needs[by_bet]), wanted[~by_bet].max(initial=0)
        orders = bet_orders(claims.wager, claims.rivals[by_bet], route, pending, orders, blocks) + orders
    return orders or _in_pairs(close, pending)


def _among(claims: Claims, which: Array) -> Claims:
    return claims._replace(rivals=claims.rivals[which], test=claims.test.take(which))


def _in_pairs(claims: Claims, pending: Mapping[Point, int]) -> list[Order]:
    contrasts, leader = claims.contrasts, claims.leader
    points, rivals, so_far = contrasts.points, claims.rivals.tolist(), contrasts.streams.size[leader]
    if contrasts.problem.paired:
        return [Order(tuple(points[i] for i in [leader, *rivals]), _blocks(claims))]
    coming = np.array([pending.get(points[i], 0) for i in rivals]) if pending else np.zeros(len(rivals))
    counts = _level_up(claims, coming)
    orders = [Order((points[i],), n) for i, n in zip(rivals, counts.tolist(), strict=True) if n]
    lead = _for_leader(claims, counts + coming)
    if _quicker_alone(claims):
        lead = max(lead, min(KNOWN * float(counts.sum()), so_far))
    lead -= pending.get(points[leader], 0)
    if lead > 0 or not orders:
        orders.append(Order((points[leader],), math.ceil(max(lead, 0 if orders else GROWTH * so_far, 1))))
    return orders


def second_look(certificate: Unordered, pending: Mapping[Point, int]) -> list[Order]:
    """With no tolerance, tied rivals would race for ever once bad luck had cleared the true best."""
    if certificate.problem.tolerance.size or certificate.problem.items:
        return []
    points, size = certificate.contrasts.points, certificate.contrasts.streams.size
    starved = np.flatnonzero(size < math.sqrt(size.mean()) / 2).tolist()
    company = (points[certificate.leader],) * certificate.problem.paired
    return [
        Order((*company, points[i]), int(size[i]))
        for i in starved
        if i != certificate.leader and points[i] not in pending
    ]


def _blocks(claims: Claims) -> int:
    test = claims.test
    so_far = float(claims.contrasts.streams.size[claims.leader])
    if not test.size.size:
        return math.ceil(GROWTH * so_far)
    short = float(np.minimum(test.fewest - test.size, np.maximum(test.size, 1)).max())
    share = float(np.clip(needs(claims).min() / 3 / so_far, GROWTH, 2 * FASTEST))
    return math.ceil(max(short, share * so_far))


def _level_up(claims: Claims, coming: Array) -> Array:
    """Pour a round's trials into the rivals least shown to be worse, as water fills a basin.

    A rival's level is half its squared z-score, plus the logarithm of its trials so that none is starved.
    """
    test = claims.test
    size, tolerance = test.size + coming, claims.tolerance
    most = np.minimum(np.ceil(STEP * size), np.maximum(needs(claims) - coming, 0))
    # Where σ is estimated, a few outcomes that happen to agree overstate the level, hence a floor.
    floor = np.where(test.fewest > 1, math.isqrt(int(claims.contrasts.streams.size[claims.leader])), 0)
    least = np.clip(np.maximum(test.fewest - size, np.minimum(floor - size, most)), 0, size)
    deviation = np.sqrt(2 * test.variance)
    ahead = np.clip((test.distance - 0.15 * tolerance) / deviation, 0, 1e3)
    level = ahead**2 * size + 0.8 * np.log(size)
    rate = np.maximum(ahead, np.minimum(tolerance / 2 / deviation, 1e3)) ** 2 + 0.8 / size

    def poured(height: float) -> Array:
        return np.asarray(np.clip(np.ceil((height - level) / rate), 0, most))

    budget = max(_growth(claims) * claims.contrasts.tally.trials, 1)
    low, high = float(level.min(initial=np.inf)), float((level + most * rate).max(initial=0))
    for _ in range(14 if most.sum() > budget else 0):
        middle = math.sqrt((low + 1) * (high + 1)) - 1
        low, high = (low, middle) if poured(middle).sum() >= budget else (middle, high)
    return np.asarray(np.maximum(poured(high), least).astype(np.int64))


def _growth(claims: Claims) -> float:
    """Large rounds while the end is far off, and small ones near it."""
    ahead = needs(claims).sum() / claims.contrasts.tally.trials
    return float(np.clip(DARING * ahead, GROWTH, FASTEST))


def _for_leader(claims: Claims, extra: Array) -> float:
    """Keep the leader's n²/σ² near the sum of its rivals'. Those already cleared count for less."""
    contrasts, rivals = claims.contrasts, claims.rivals
    size, leader = contrasts.streams.size.copy(), claims.leader
    size[rivals] += extra
    weights = np.full(len(size), CLEARED)
    weights[rivals], weights[leader] = 1, 0
    own = contrasts.own_variance[leader]
    balanced = math.sqrt(weights @ (size**2 * (own / np.maximum(contrasts.variance, own / 1e12))))
    wanted = min(balanced - size[leader], math.ceil(LEADER_STEP * size[leader]))
    # Unless σ is declared, a few outcomes give little evidence, however quiet they are.
    least = max(contrasts.fewest[leader], math.sqrt(size[rivals].max(initial=0)))
    return float(max(wanted, min(least - size[leader], size[leader])))


def _quicker_alone(claims: Claims) -> bool:
    """With the best mean known, a leader that is near it can clear all rivals at once, on its own trials."""
    contrasts = claims.contrasts
    peak, tolerance, leader = contrasts.problem.peak, claims.tolerance, claims.leader
    if peak is None or not tolerance:
        return False
    room = min(contrasts.mean[leader] + contrasts.error[leader] - peak + tolerance, tolerance)
    evidence = claims.threshold - math.log(contrasts.weight) + 1.5
    alone = 2 * contrasts.variance[leader] * evidence / max(room, tolerance / 100) ** 2
    return bool(alone - contrasts.streams.size[leader] < ALONE * remaining(claims))
