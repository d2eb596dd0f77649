"""Where to spend the next round on a concave knob.

Start from trials spread over the summit, imagine that they confirm the fit, and find the rivals that would
still stand. Then move the trials to where those rivals differ most from the fit, and look again.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nearbest._allocation.protocol import Allocator, Order
from nearbest._allocation.survey import survey_knob
from nearbest._certificates.concave import Concave
from nearbest._certificates.concave_set import ConcaveSet
from nearbest._data.tally import Tally
from nearbest._evidence.curves.fit import RESOLUTION, CurveFit, top_step
from nearbest._geometry.alternatives import Solver, concavity
from nearbest._geometry.cells import Cell, cover, peak_claim
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

FASTEST, SLOWEST = 0.5, 0.03  # a round's size, as a share of the trials so far
DARING = 0.22  # and as a share of the trials thought to remain
NEAR = 3.5  # with less log evidence than this to find, plans start from the evidence and not from the fit
WIDTH = 2.3  # of the first spread of trials, in tolerances below the top
COARSE = 0.08  # the share of the summit that may lie between two sites
HIDDEN = 0.18  # the share of a rival's lead that may hide between two sites
SCOUTING = 0.02  # the share of trials spread over all sites, which feeds the shape check
NEGLECTED = 0.05  # a site's trials as a share of the leader's
NEWCOMERS = 3  # new sites in a round, for each of the two reasons
SPARING = 3  # how much more reluctant blocks are to take in a new site
FEWEST_RIVALS, TRIALS_A_RIVAL = 6, 100  # how many rivals an early plan looks at
GOLDEN = 0.618034  # its multiples fall evenly between whole numbers
USUAL = (45, 110)  # trials to a certificate, in units of (σ/ε)²: unpaired, and in blocks
BLOCK = 20  # the most sites in a block


class Spread(NamedTuple):
    share: Array  # of the next trials, for each site
    places: list[float]  # where new sites are wanted
    pace: float  # log evidence per trial


class ConcaveAllocator(Allocator[Concave]):
    @classmethod
    def survey(cls, problem: Problem, tally: Tally) -> list[Point]:
        return survey_knob(problem, tally)

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        certificate, problem = self.certificate, self.certificate.problem
        closest = None if certificate.early else certificate.closest
        return _round(problem, certificate.fit, closest, pending, self.opening(problem))

    def remaining(self, found: Assessment) -> float | None:
        """Early on, a gap says little: it comes from flanks that a few trials will rule out."""
        problem, trials, curve = (
            self.certificate.problem,
            self.certificate.tally.trials,
            self.certificate.fit,
        )
        if self.certificate.closest is None:
            return max(trials, 100)
        if not (problem.tolerance.size and curve.tolerance):
            return None
        by_gap = min(found.gap / problem.tolerance.size, 1e30) ** 1.7
        by_noise = USUAL[problem.paired] * (curve.error / curve.tolerance) ** 2
        return float(max(trials * (min(by_gap, max(by_noise, 2)) - 1), 1))


def _round(
    problem: Problem, curve: CurveFit, closest: ConcaveSet | None, pending: Mapping[Point, int], opening: int
) -> list[Order]:
    points, total, space = curve.sites.points.tolist(), curve.sites.streams.size.sum(), problem.space
    lacking = math.inf if closest is None else closest.lacking or 1.0
    plan = _plan(problem, curve, closest if lacking < NEAR else None)
    remaining = lacking * max(1 / plan.pace, total / (8 if problem.paired else 15))
    needed = curve.tolerance + top_step(space, curve.sites.points, curve.fit)
    most = total if curve.error > needed > 0 else FASTEST * total
    budget = float(max(min(max(DARING * remaining, SLOWEST * total), most), 4))
    wanted = space.nearest(np.array(plan.places) / space.span).tolist()
    new = [point for point in dict.fromkeys(wanted) if point not in points and point not in pending]
    start = max(opening, round(0.3 * budget / len(points)))
    if problem.paired and problem.sigma is None:
        return [_one_block(curve, plan.share, budget, new, start)]
    if problem.paired:
        newcomers = [Order((points[curve.leader], point), start) for point in new]
        return newcomers + _in_pairs(curve, plan.share, budget) + _for_level(problem, curve, budget)
    counts = np.diff(np.rint(np.cumsum((plan.share + SCOUTING / len(points)) * budget)), prepend=0).tolist()
    orders = [Order((point,), int(count)) for point, count in zip(points, counts, strict=True) if count]
    return [Order((point,), start) for point in new] + orders


def _plan(problem: Problem, curve: CurveFit, closest: ConcaveSet | None) -> Spread:
    sites, fit, variance, place = curve.sites, curve.fit, curve.variance, curve.sites.place
    total, height = float(sites.streams.size.sum()), curve.origin + fit.max()
    tolerance = problem.tolerance.size * (abs(height) if problem.tolerance.relative else 1)
    step = top_step(problem.space, sites.points, fit)
    needed = tolerance + step
    resolved = max(needed, RESOLUTION * curve.error)  # what the trials so far can hope to resolve
    lead = max(resolved - step, 1e-6 * resolved)
    share, mass = _spread(curve, resolved)
    have, data, ahead, pick = sites.streams.size / variance, fit.copy(), total, place[curve.leader]
    if closest is not None and not problem.paired and not sites.binned:
        used, have = np.searchsorted(place, closest.sites.place), 1e-3 * have
        have[used], data[used] = 1 / np.diag(closest.evidence.covariance), closest.mean
        pick, ahead = closest.place, total * min(max(closest.lacking / 6, 0.1), 1)
    floor, cells = (place == pick) * 1.0, cover(problem.space, sites, curve.focus)
    crowding = max(1, len(cells) / 35) ** 2 * (SPARING if problem.paired else 1)
    distant = resolved >= 1.5 * needed > 0  # from a certificate
    if distant and not problem.paired:
        cells = _some(cells, total)
    peak = None if problem.peak is None or problem.paired else max(problem.peak, height) - curve.origin
    claims = [peak_claim(sites, cell, floor, problem.lipschitz, peak) for cell in cells]
    shape = concavity(place, problem.lipschitz)
    # An estimated covariance needs many blocks of the same few settings, so those plans change slowly.
    steady = problem.paired and problem.sigma is None
    for _ in range(1 if distant else 2):
        more = 0.8 * ahead * share / variance
        mean = (have * data + more * fit) / (have + more)
        solver = Solver(mean, shape, np.diag(1 / (have + more)))
        rivals = solver.solve(claims, lead)
        least = max(rivals.misfit.min() - solver.project().misfit[0], 1e-9)
        attention = np.exp((rivals.misfit.min() - rivals.misfit) / (0.1 + least / 4))
        gain = attention @ (mean + rivals.shift - fit) ** 2 / variance
        share = share * (np.minimum(gain / max(share @ gain, 1e-300), 10) + 0.02) ** (0.4 if steady else 1.15)
        share /= share.sum()
    pace = least * (needed / resolved if needed else 1) ** 2 / (total + ahead) + 1e-200
    if pace * total > 12:  # the sites serve already, and only the caution owed to estimated noise is left
        return Spread(share, [], pace)
    widest = np.argsort(-mass, kind="stable")[:NEWCOMERS]
    wide = [Cell(place[i], place[i + 1]) for i in widest if mass[i] > COARSE * crowding]
    for index in np.argsort(-attention, kind="stable")[:NEWCOMERS].tolist():
        rival = mean + rivals.shift[index]
        shown = np.interp(cells[index], place, rival).max() - rival @ floor
        if attention[index] > 0.3 and lead - shown > min(HIDDEN * crowding, 0.6) * lead:
            wide.append(cells[index])
    return Spread(share, [(cell.start + cell.stop) / 2 for cell in wide], pace)


def _some(cells: list[Cell], trials: float) -> list[Cell]:
    """Cells from end to end. While the trials are few, neighbouring cells have much the same rival."""
    count = min(len(cells), max(FEWEST_RIVALS, int(trials / TRIALS_A_RIVAL)))
    return [cells[round(index)] for index in np.linspace(0, len(cells) - 1, count).tolist()]


def _spread(curve: CurveFit, lead: float) -> tuple[Array, Array]:
    """Shares for the sites that cover the summit evenly, and the summit's share between each two."""
    drop, widths = np.minimum((curve.fit.max() - curve.fit) / lead, 1e50), np.diff(curve.sites.place)
    height = np.exp(-((drop / WIDTH) ** 2)) + 0.02 / (1 + drop) ** 3
    mass = widths * (height[1:] + height[:-1])
    share = height * (np.append(widths, 0) + np.append(0, widths)) if widths.size else height
    share /= share.sum()
    share[max(curve.leader - 2, 0) : curve.leader + 3] += 0.01  # each flank needs a chord, however steep
    return share / share.sum(), mass / max(mass.sum(), 1e-300)


def _one_block(curve: CurveFit, share: Array, budget: float, new: list[Point], start: int) -> Order:
    points, leader = curve.sites.points.tolist(), curve.leader
    chosen = [i for i in np.argsort(-share, kind="stable")[:BLOCK].tolist() if share[i] >= share.max() / 20]
    members = {*new, *points[max(leader - 1, 0) : leader + 2], *(points[i] for i in chosen)}
    members.update(points[max(leader - 2, 0) : leader + 3] if len(members) < 5 else [])
    return Order(tuple(sorted(members)), max(math.ceil(budget / len(members)), start if new else 1))


def _in_pairs(curve: CurveFit, share: Array, budget: float) -> list[Order]:
    """A declared sigma grows with a block's size. So pair each trial with one a third of the plan away."""
    points, leader, size = curve.sites.points.tolist(), curve.leader, curve.sites.streams.size
    # The comb shifts from round to round, or a site with a small share would always fall between its teeth.
    steps = (np.arange(12) + size.sum() * GOLDEN % 1) / 12
    reached = np.cumsum((1 - SCOUTING) * share + SCOUTING / len(points))
    ends = np.minimum(np.searchsorted(reached, [steps, (steps + 1 / 3) % 1]), len(points) - 1)
    pairs = [(points[a], points[b]) for a, b in ends.T.tolist() if a != b]
    if len(pairs) < 6:
        pairs += [(points[leader], point) for point in points[max(leader - 2, 0) : leader + 3]]
        pairs = [pair for pair in pairs if pair[0] != pair[1]]
    # Pairs learn less from a seldom tried site than the plan supposes, so keep up those beside the leader.
    beside = range(max(leader - 1, 0), min(leader + 2, len(points)))
    seldom = [i for i in beside if size[i] < NEGLECTED * size[leader]]
    scouts = [Order((points[leader], points[i]), math.ceil(SCOUTING * budget)) for i in seldom]
    return [Order(pair, math.ceil(budget / 2 / len(pairs))) for pair in pairs] + scouts


def _for_level(problem: Problem, curve: CurveFit, budget: float) -> list[Order]:
    """In blocks, a relative tolerance is measured on the leader's own trials, so it must have some."""
    points, leader, size = curve.sites.points.tolist(), curve.leader, curve.sites.streams.size
    if not problem.tolerance.relative or size[leader] >= NEGLECTED * size.max():
        return []
    return [Order((points[leader], points[int(size.argmax())]), math.ceil(NEGLECTED * budget))]
