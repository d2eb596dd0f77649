"""Where to spend the next round on rivals that a bet can clear. It saves time, not trials."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nearbest._allocation.protocol import Order
from nearbest._certificates.hopeless import Wager
from nearbest._problem.spaces import Array, Point

LADDER = (1, 1.2, 1.5, 2, 3, 5, 9)  # the leader's trials to consider, as multiples of the least
EXTRA = 0.3  # of a rival's trials: it covers one that is at least a third worse, at a tolerance of 5%


class Route(NamedTuple):
    """The trials that the leader should reach, and those that each rival's bet should then still need."""

    target: float
    needs: Array


def bet_needs(wager: Wager, rivals: Array, size: float = 0) -> Array:
    """The trials that each rival's bet should still need, if the leader comes to have `size`."""
    bet, shortfall = wager.bet, wager.shortfall[rivals]
    floor = bet.likely_floor(max(size, bet.fewest, bet.contrasts.streams.size[bet.leader]))
    if floor == -math.inf:
        return np.full(len(rivals), math.inf)
    lacking = wager.threshold[rivals] - bet.evidence(rivals, shortfall, floor)
    return np.asarray(np.ceil(np.maximum(lacking, 0) / np.maximum(bet.pace(rivals, shortfall, floor), 1e-12)))


def cheapest_route(wager: Wager, rivals: Array, in_pairs: Array) -> Route:
    """A tighter floor costs trials of the leader and spares those of its rivals, which need `in_pairs` at
    most.
    """
    bet = wager.bet
    streams = bet.contrasts.streams
    # Where outcomes are minimized from 0 they are usually what a trial costs.
    timed = bet.contrasts.problem.sign < 0 and bet.best == 0
    cost = np.maximum(-streams.mean, 1e-100) if timed else np.ones(len(streams.mean))
    least, best, lowest = max(bet.fewest, streams.size[bet.leader]), None, math.inf
    for target in (math.ceil(least * multiple) for multiple in LADDER):
        if cost[bet.leader] * target >= lowest:
            break
        needs = bet_needs(wager, rivals, target)
        total = cost[bet.leader] * target + cost[rivals] @ np.minimum(needs, in_pairs)
        if total < lowest:
            best, lowest = Route(target, needs), total
    return best or Route(least, np.full(len(rivals), math.inf))


def bet_orders(
    wager: Wager,
    rivals: Array,
    route: Route,
    pending: Mapping[Point, int],
    beside: list[Order],
    blocks: float,
) -> list[Order]:
    """`beside` is the rest of the round, and `blocks` how many the leader's other rivals should still need.

    No setting's trials more than double in a round, in case the lead changes hands.
    """
    contrasts, leader = wager.bet.contrasts, wager.bet.leader
    points, size = contrasts.points, contrasts.streams.size
    coming = np.array([pending.get(points[i], 0) for i in rivals.tolist()]) if pending else 0
    # The verdict reads better where a plain loser is ruled out, and not only cleared. That is worth a little.
    to_rule_out = bet_needs(wager._replace(shortfall=0 * wager.shortfall), rivals, route.target)
    cheap = to_rule_out - route.needs <= EXTRA * (size[rivals] + route.needs)
    counts = (
        np.minimum(np.where(cheap, np.maximum(to_rule_out, route.needs), route.needs), size[rivals]) - coming
    )
    wanted = [points[i] for i in rivals[counts > 0].tolist()]
    counts = counts[counts > 0].astype(int).tolist()
    lead, short = points[leader], route.target - size[leader]
    if contrasts.problem.paired:
        orders = [Order((lead, *wanted), min(counts))] if wanted else []
        short -= max(blocks, route.needs.max())  # it is in their blocks as well
    else:
        orders = [Order((point,), count) for point, count in zip(wanted, counts, strict=True)]
        short -= sum(order.trials for order in beside if order.points == (lead,))
    if (cheap & (to_rule_out > size[rivals])).any():
        short -= 1  # the leader's last trial would end the run
    alone = int(min(short, size[leader] + 1)) - pending.get(lead, 0)
    return [Order((lead,), alone)] * (alone > 0) + orders
