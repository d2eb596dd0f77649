"""Where to spend the next round on a concave knob: where the fit and its closest rivals differ. All heuristics."""

import math
from collections.abc import Mapping

import numpy as np

from nearbest._methods.protocol import Order
from nearbest._problem.spaces import Array, Point
from nearbest._shapes.concave import Concave

FASTEST, SLOWEST = 0.4, 0.04  # a round's size, as a share of the trials so far
DARING = 0.25
FOCUS = 1.0  # log evidence by which a rival may trail the closest and still draw trials
POWER = 2.0
BASE = 0.3
HIDDEN = 0.25  # the share of a rival's lead that may hide between two sites
NEWCOMERS = 3
MOST_SITES = 60
SHRUNK = 0.0
SURPRISE = 2.0
SCOUTING = 0.02
START = 0.5
BLOCK = 8
CUT = 0.2
PAIRPOWER = 0.5


def attention(standing: Concave) -> Array:
    """How much each cell's rival matters."""
    misfit, open_ = standing.verdicts.misfit, standing.verdicts.bound > standing.yardstick.allowed
    if not open_.any():  # only the caution owed to estimated noise is left, and any rival may need it
        weights = 1 / (misfit + 1e-9)
        return np.asarray(weights / weights.sum())
    misfit = np.where(open_, misfit, misfit + 1)
    weights = np.exp((misfit.min() - misfit) / (FOCUS * (0.3 + 0.15 * misfit.min())))
    return np.asarray(weights / weights.sum())


def shortage(standing: Concave | None) -> float:
    """Roughly, the factor by which the trials must still grow."""
    if standing is None:
        return 30.0
    bounds, likely = standing.verdicts.bound, standing.yardstick.likely
    return float(min(max(bounds.max(), 0) / likely, 30)) ** 1.5 if likely else 30.0


def newcomers(standing: Concave, pending: Mapping[Point, int]) -> list[Point]:
    """The middles of the cells in which the closest rivals hide much of their lead."""
    space, place, verdicts = standing.problem.space, standing.sites.place, standing.verdicts
    weights, lead = attention(standing), standing.yardstick.likely
    found: list[Point] = []
    known = set(standing.tally.points())
    for index in np.argsort(-weights, kind="stable").tolist():
        cell = standing.cells[index]
        if weights[index] < 0.2 * weights.max() or len(found) == NEWCOMERS:
            break
        rival = standing.mean + verdicts.rival[index]
        shown = np.interp(cell, place, rival).max() - rival @ standing.floor
        point = space.nearest((cell.start + cell.stop) / 2 / space.span).item()
        crowding = max(1, len(place) / 30) ** 2
        hides = lead - shown > HIDDEN * crowding * lead or not verdicts.misfit[index] or not lead
        if hides and point not in known and point not in pending:
            found.append(point)
    return found if len(place) < MOST_SITES or not verdicts.misfit.min() else []


def gains(standing: Concave) -> Array:
    """The evidence that one more trial at each site should bring against the rivals that matter."""
    verdicts, size = standing.verdicts, standing.sites.streams.size
    apart = standing.mean + verdicts.rival - standing.fit
    bets = verdicts.weights / size
    variance = standing.evidence.variance
    gain = (
        np.maximum(bets * apart - bets**2 * variance / 2, 0)
        if not SHRUNK
        else bets**2 * variance
        if SHRUNK == 1
        else apart**2 / variance
    )
    typical = np.maximum(gain @ size, 1e-300)
    return np.asarray(attention(standing) @ (gain / typical[:, None]))


def propose(standing: Concave, shortfall: float, pending: Mapping[Point, int], opening: int) -> list[Order]:
    """A round for a study whose trials must still grow by the factor `shortfall`."""
    size, total = standing.sites.streams.size, standing.tally.trials
    budget = max(total * min(max(DARING * (shortfall - 1), SLOWEST), FASTEST), 4)
    new = [] if standing.cleared else newcomers(standing, pending)
    if standing.problem.paired:
        return _blocks(standing, new, budget, opening)
    gain = gains(standing)
    wanted = (size + BASE * total / len(size)) * (gain / max(gain.max(), 1e-300) + 1e-6) ** POWER
    # A site that could still be much higher than the fit is the likeliest sign of a second hill.
    error = np.sqrt(np.diag(standing.evidence.covariance))
    doubtful = standing.mean - standing.fit > np.maximum(SURPRISE * error, standing.yardstick.likely)
    wanted = wanted / wanted.sum() + SCOUTING * np.where(doubtful, 10, 1) / len(size)
    counts = _whole(wanted / wanted.sum() * budget).tolist()
    start = max(opening, round(START * budget / len(size)))
    orders = [
        Order((point,), n) for point, n in zip(standing.sites.points.tolist(), counts, strict=True) if n
    ]
    return [Order((point,), start) for point in new] + orders


def _blocks(standing: Concave, new: list[Point], budget: float, opening: int) -> list[Order]:
    """Blocks of the sites on which the rivals are bet against most heavily."""
    points, size = standing.sites.points.tolist(), standing.sites.streams.size
    weights = standing.verdicts.weights / size**PAIRPOWER
    weights = weights / np.maximum(np.abs(weights).max(axis=1, keepdims=True), 1e-300)
    if standing.problem.sigma is None:
        stake = attention(standing) @ np.abs(weights)
        chosen = [i for i in np.argsort(-stake)[:BLOCK].tolist() if stake[i] >= CUT * stake.max()]
        members = sorted({standing.pick, *new, *(points[i] for i in chosen)})
        members = members if len(members) > 1 else points
        return [Order(tuple(members), max(math.ceil(budget / len(members)), opening if new else 1))]
    # A declared sigma grows with the size of a block, so these blocks are pairs.
    apart = np.einsum("c,cij->ij", attention(standing), (weights[:, :, None] - weights[:, None, :]) ** 2)
    first, second = np.triu_indices(len(points), 1)
    best = np.argsort(-apart[first, second])[:BLOCK]
    share = (apart[first, second][best] + 1e-9) ** POWER
    counts = _whole(share / share.sum() * budget / 2).tolist()
    orders = [Order((points[first[k]], points[second[k]]), n) for k, n in zip(best, counts, strict=True) if n]
    return [Order((standing.pick, point), max(opening, round(budget / 40))) for point in new] + orders


def _whole(amounts: Array) -> Array:
    return np.diff(np.rint(np.cumsum(amounts)), prepend=0).astype(np.int64)
