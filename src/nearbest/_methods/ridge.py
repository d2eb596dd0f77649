"""Where to spend the next round on a concave knob. All heuristics.

Start from trials spread over the hilltop, imagine that they confirm the fit, and find the rivals that would
still stand. Then move the trials to where those rivals differ most from the fit, and look again.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nearbest._methods.protocol import Order
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._shapes.cells import Cell, cover, peak_claim
from nearbest._shapes.concave import Concave
from nearbest._shapes.outline import RESOLUTION, Outline
from nearbest._shapes.rivals import Solver, concavity

FASTEST, SLOWEST = 0.5, 0.03  # a round's size, as a share of the trials so far
DARING = 0.3  # and as a share of the trials thought to remain
WIDTH = 2.0  # of the first spread of trials, in tolerances below the top
COARSE = 0.1  # the share of the hilltop that may lie between two sites
HIDDEN = 0.2  # the share of a rival's lead that may hide between two sites
SCOUTING = 0.02  # the share of trials spread over all sites, which feeds the shape check
NEWCOMERS = 3
BLOCK = 9  # the most sites in a block
GAMMA = 1.0
ATT = 0.15
LOOKS = 2
NEAR = 3.5
START = 0.2
CUT = 0.2
PAIRED_COARSE = 2.0


class Plan(NamedTuple):
    share: Array  # of the next trials, for each site
    places: list[float]  # where new sites are wanted
    pace: float  # log evidence per trial


def propose(
    problem: Problem, outline: Outline, judge: Concave | None, pending: Mapping[Point, int], opening: int
) -> list[Order]:
    total, space = float(outline.sites.streams.size.sum()), problem.space
    lacking = math.inf if judge is None else judge.lacking or 1.0
    plan = _plan(problem, outline, judge if lacking < NEAR else None)
    remaining = lacking * max(1 / plan.pace, total / 15)
    budget = max(min(max(DARING * remaining, SLOWEST * total), FASTEST * total), 4)
    known = {*outline.sites.points.tolist(), *pending}
    wanted = space.nearest(np.array(plan.places) / space.span).tolist()
    new = [point for point in dict.fromkeys(wanted) if point not in known]
    points, start = outline.sites.points.tolist(), max(opening, round(START * budget / len(plan.share)))
    if problem.paired:
        return _in_blocks(problem, outline, plan.share, budget, new, start)
    counts = _whole((plan.share + SCOUTING / len(points)) * budget)
    return [Order((point,), start) for point in new] + [
        Order((p,), n) for p, n in zip(points, counts, strict=True) if n
    ]


def _plan(problem: Problem, outline: Outline, judge: Concave | None) -> Plan:
    """With a `judge`, the end is near, so the plan starts from its evidence rather than from the fit."""
    sites, fit, variance, place = outline.sites, outline.fit, outline.variance, outline.sites.place
    total = float(sites.streams.size.sum())
    tolerance = problem.tolerance.size * (
        abs(outline.origin + fit.max()) if problem.tolerance.relative else 1
    )
    lead = max(tolerance, RESOLUTION * outline.error)
    share, mass = _spread(outline, lead)
    have, data, ahead = sites.streams.size / variance, fit, total
    floor = np.eye(len(place))[outline.leader]
    if judge is not None and not problem.paired and not sites.binned:
        used, have, data = np.searchsorted(place, judge.sites.place), 1e-3 * have, fit.copy()
        have[used], data[used] = 1 / np.diag(judge.evidence.covariance), judge.mean
        floor, ahead = (place == judge.place) * 1.0, total * min(max(judge.lacking / 6, 0.1), 1)
    cells = cover(problem.space, sites, outline.focus)
    peak = None if problem.peak is None or problem.paired else max(problem.peak - outline.origin, fit.max())
    claims = [peak_claim(sites, cell, floor, problem.lipschitz, peak) for cell in cells]
    shape = concavity(place, problem.lipschitz)
    for _ in range(LOOKS if lead < 1.5 * tolerance or not tolerance else 1):
        more = 0.8 * ahead * share / variance
        mean = (have * data + more * fit) / (have + more)
        solver = Solver(mean, shape, np.diag(1 / (have + more)))
        rivals = solver.solve(claims, lead)
        least = max(rivals.misfit.min() - solver.project().misfit[0], 1e-9)
        attention = np.exp((rivals.misfit.min() - rivals.misfit) / (0.1 + ATT * least))
        gain = attention @ (mean + rivals.shift - fit) ** 2 / variance
        share = share * (np.minimum(gain / max(share @ gain, 1e-300), 10) + 0.02) ** GAMMA
        share /= share.sum()
    pace = least * (tolerance / lead) ** 2 / (total + ahead) + 1e-300
    if pace * total > 12:  # the sites serve already, and only the caution owed to estimated noise is left
        return Plan(share, [], pace)
    crowding = max(1, len(cells) / 35) ** 2 * (PAIRED_COARSE if problem.paired else 1)
    wide = [
        Cell(place[i], place[i + 1]) for i in np.argsort(-mass)[:NEWCOMERS] if mass[i] > COARSE * crowding
    ]
    for index in np.argsort(-attention)[:NEWCOMERS].tolist():
        rival = mean + rivals.shift[index]
        shown = np.interp(cells[index], place, rival).max() - rival @ floor
        if attention[index] > 0.3 and lead - shown > min(HIDDEN * crowding, 0.6) * lead:
            wide.append(cells[index])
    return Plan(share, [(cell.start + cell.stop) / 2 for cell in wide], pace)


def _spread(outline: Outline, lead: float) -> tuple[Array, Array]:
    """Shares for the sites that cover the hilltop evenly, and the hilltop's share between each two of them."""
    drop, widths = (outline.fit.max() - outline.fit) / lead, np.diff(outline.sites.place)
    height = np.exp(-(np.minimum(drop / WIDTH, 30) ** 2)) + 0.02 / (1 + drop) ** 3
    mass = widths * (height[1:] + height[:-1])
    share = height * (np.append(widths, 0) + np.append(0, widths)) if widths.size else height
    share /= share.sum()
    # However steep the sides, a chord on each of them is needed.
    share[max(outline.leader - 2, 0) : outline.leader + 3] += 0.01
    return share / share.sum(), mass / max(mass.sum(), 1e-300)


def _in_blocks(
    problem: Problem, outline: Outline, share: Array, budget: float, new: list[Point], start: int
) -> list[Order]:
    points, leader = outline.sites.points.tolist(), outline.leader
    if problem.sigma is None:
        chosen = {i for i in np.argsort(-share)[:BLOCK].tolist() if share[i] >= CUT * share.max()}
        members = {*new, *(points[i] for i in chosen | {leader})}
        if len(members) < 5:
            members.update(points[max(leader - 2, 0) : leader + 3])
        return [Order(tuple(sorted(members)), max(math.ceil(budget / len(members)), start if new else 1))]
    # A declared sigma grows with the size of a block, so these are pairs: each site with one far from it in
    # the order of the trials planned, once half-way round and once a third of the way.
    edges, steps = np.cumsum(share), (np.arange(12) + 0.5) / 12
    ends = np.minimum(np.searchsorted(edges, np.stack([steps, (steps + 1 / 3) % 1])), len(points) - 1)
    pairs = [(points[a], points[b]) for a, b in ends.T.tolist() if a != b]
    pairs = pairs or [(points[leader], points[leader - 1])]
    orders = [Order(pair, math.ceil(budget / 2 / len(pairs))) for pair in pairs]
    return [Order((points[leader], point), start) for point in new] + orders


def _whole(amounts: Array) -> list[int]:
    return [int(count) for count in np.diff(np.rint(np.cumsum(amounts)), prepend=0)]
