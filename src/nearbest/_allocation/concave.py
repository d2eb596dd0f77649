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
from nearbest._evidence.caution import Caution
from nearbest._evidence.curves.fit import RESOLUTION, CurveFit, top_step
from nearbest._geometry.alternatives import Solver, concavity
from nearbest._geometry.cells import Cell, cover, peak_claim
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

# Tuned by simulation on the curves in benchmarks/. They trade trials against time, and touch no guarantee.
FASTEST, SLOWEST = 0.5, 0.03  # a round's size, as a share of the trials so far
DARING = 0.22  # and as a share of the trials thought to remain
NEAR = 3.5  # with less log evidence than this to find, plans start from the evidence and not from the fit
LOPSIDED = 1.0  # with this much more to find on one side of the pick, a site is added to pick instead
WIDTH = 2.0  # of the first spread of trials, in tolerances below the top
COARSE = 0.08  # the share of the summit that may lie between two sites
HIDDEN = 0.18  # the share of a rival's lead that may hide between two sites
SCOUTING = 0.02  # the share of trials spread over all sites, which feeds the shape check
NEGLECTED = 0.05  # a site's trials as a share of the leader's
NEWCOMERS = 3  # new sites in a round, for each of the two reasons
SPARING = 3  # how much more reluctant blocks are to take in a new site
FEWEST_RIVALS, TRIALS_A_RIVAL = 6, 100  # how many rivals an early plan looks at
USUAL = (40, 110)  # measured trials to a certificate, in units of (σ/ε)²: unpaired, and in blocks
BLOCK = 20  # the most sites in a block

GOLDEN = 0.618034  # its multiples fall evenly between whole numbers


class Spread(NamedTuple):
    share: Array  # of the next trials, for each site
    places: list[float]  # where new sites are wanted
    pace: float  # log evidence per trial


class ConcaveAllocator(Allocator[Concave]):
    @classmethod
    def survey(cls, problem: Problem, tally: Tally) -> list[Point]:
        return survey_knob(problem, tally)

    @classmethod
    def opening(cls, problem: Problem) -> int:
        return 1 if _brackets_first(problem) else super().opening(problem)

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        certificate, problem = self.certificate, self.certificate.problem
        if _brackets_first(problem) and (bracket := _bracket(problem, certificate.fit)):
            return [] if pending else [bracket]
        curves = None if certificate.early else certificate.tightest
        return _round(problem, certificate.fit, curves, pending, super().opening(problem))

    def remaining(self, found: Assessment) -> float | None:
        """Early on, a gap says little: it comes from flanks that a few trials will rule out."""
        problem, trials, fit = (
            self.certificate.problem,
            self.certificate.tally.trials,
            self.certificate.fit,
        )
        if self.certificate.tightest is None:
            return max(trials, 100)
        if not (problem.tolerance.size and fit.tolerance):
            return None
        by_gap = min(found.gap / problem.tolerance.size, 1e30) ** 1.7
        by_noise = USUAL[problem.paired] * (fit.error / fit.tolerance) ** 2
        return float(max(trials * (min(by_gap, max(by_noise, 2)) - 1), 1))


def _brackets_first(problem: Problem) -> bool:
    return problem.paired and problem.noise is None and problem.rarest is None


def _bracket(problem: Problem, fit: CurveFit) -> Order | None:
    """A gap needs three sites with enough blocks to believe their noise. These are the first three."""
    points, size, least = fit.sites.points, fit.sites.streams.size, Caution.of(problem, 2).least
    step = len(points) // 5
    if not step or size.max() >= least:
        return None
    three = np.clip(fit.leader, step, len(points) - 1 - step) + np.array([-step, 0, step])
    return Order(tuple(points[three].tolist()), int(least - size[three].min()))


def _round(
    problem: Problem, fit: CurveFit, curves: ConcaveSet | None, pending: Mapping[Point, int], opening: int
) -> list[Order]:
    points, total, space = fit.sites.points.tolist(), fit.sites.streams.size.sum(), problem.space
    lacking = math.inf if curves is None else curves.lacking or 1.0
    near = curves if lacking < NEAR and not problem.paired and not fit.sites.binned else None
    plan = _plan(problem, fit, near)
    remaining = lacking * max(1 / plan.pace, total / (8 if problem.paired else 15))
    needed = fit.tolerance + top_step(space, fit.sites.points, fit.heights)
    most = total if fit.error > needed > 0 else FASTEST * total
    budget = float(max(min(max(DARING * remaining, SLOWEST * total), most), 4))
    wanted = space.nearest(np.array(plan.places) / space.span).tolist()
    if near is not None and (beside := near.neighbour(LOPSIDED)) is not None:
        wanted += space.nearest([(near.place + space.places(beside)) / 2 / space.span]).tolist()
    new = [point for point in dict.fromkeys(wanted) if point not in points and point not in pending]
    start = max(opening, round(0.3 * budget / len(points)))
    if problem.paired and problem.sigma is None:
        return [_one_block(fit, plan.share, budget, new, start)]
    if problem.paired:
        newcomers = [Order((points[fit.leader], point), start) for point in new]
        return newcomers + _in_pairs(fit, plan.share, budget) + _for_level(problem, fit, budget)
    counts = np.diff(np.rint(np.cumsum((plan.share + SCOUTING / len(points)) * budget)), prepend=0).tolist()
    orders = [Order((point,), int(count)) for point, count in zip(points, counts, strict=True) if count]
    return [Order((point,), start) for point in new] + orders


def _plan(problem: Problem, fit: CurveFit, curves: ConcaveSet | None) -> Spread:
    sites, heights, variance, place = fit.sites, fit.heights, fit.variance, fit.sites.place
    total, height = float(sites.streams.size.sum()), fit.origin + heights.max()
    tolerance = problem.tolerance.size * (abs(height) if problem.tolerance.relative else 1)
    step = top_step(problem.space, sites.points, heights)
    needed = tolerance + step
    resolved = max(needed, RESOLUTION * fit.error)  # what the trials so far can hope to resolve
    lead = max(resolved - step, 1e-6 * resolved)
    share, mass = _spread(fit, resolved)
    have, data, ahead, pick = sites.streams.size / variance, heights.copy(), total, place[fit.leader]
    if curves is not None:
        used, have = np.searchsorted(place, curves.sites.place), 1e-3 * have
        have[used], data[used] = 1 / np.diag(curves.evidence.covariance), curves.mean
        pick, ahead = curves.place, total * min(max(curves.lacking / 6, 0.1), 1)
    floor, cells = (place == pick) * 1.0, cover(problem.space, sites, fit.focus)
    crowding = max(1, len(cells) / 35) ** 2 * (SPARING if problem.paired else 1)
    distant = resolved >= 1.5 * needed > 0  # from a certificate
    if distant and not problem.paired:
        cells = _some(cells, total)
    peak = None if problem.peak is None or problem.paired else max(problem.peak, height) - fit.origin
    claims = [peak_claim(sites, cell, floor, problem.lipschitz, peak) for cell in cells]
    shifts, regrets = np.zeros((len(cells), len(place))), np.zeros(len(cells))
    if curves is not None:
        shifts[:, used], regrets = curves.evidence.leaning(cells)
    shape = concavity(place, problem.lipschitz)
    # An estimated covariance needs many blocks of the same few settings, so those plans change slowly.
    steady = problem.paired and problem.sigma is None
    for _ in range(1 if distant else 2):
        more = 0.8 * ahead * share / variance
        mean = (have * data + more * heights) / (have + more)
        solver = Solver(mean, shape, np.diag(1 / (have + more)))
        rivals = solver.solve(claims, lead, shifts * have / (have + more))
        strain = ((data + shifts - heights) ** 2 - (data - heights) ** 2) @ (have * more / (have + more)) / 2
        rivals = rivals._replace(misfit=rivals.misfit + strain - regrets)
        least = max(rivals.misfit.min() - solver.project().misfit[0], 1e-9)
        attention = np.exp((rivals.misfit.min() - rivals.misfit) / (0.1 + least / 4))
        gain = attention @ (mean + rivals.shift - heights) ** 2 / variance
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


def _spread(fit: CurveFit, lead: float) -> tuple[Array, Array]:
    """Shares for the sites that cover the summit evenly, and the summit's share between each two."""
    drop, widths = np.minimum((fit.heights.max() - fit.heights) / lead, 1e50), np.diff(fit.sites.place)
    height = np.exp(-((drop / WIDTH) ** 2)) + 0.04 / (1 + drop) ** 3
    mass = widths * (height[1:] + height[:-1])
    share = height * (np.append(widths, 0) + np.append(0, widths)) if widths.size else height
    share /= share.sum()
    share[max(fit.leader - 2, 0) : fit.leader + 3] += 0.01  # each flank needs a chord, however steep
    return share / share.sum(), mass / max(mass.sum(), 1e-300)


def _one_block(fit: CurveFit, share: Array, budget: float, new: list[Point], start: int) -> Order:
    points, leader = fit.sites.points.tolist(), fit.leader
    chosen = [i for i in np.argsort(-share, kind="stable")[:BLOCK].tolist() if share[i] >= share.max() / 20]
    members = {*new, *points[max(leader - 1, 0) : leader + 2], *(points[i] for i in chosen)}
    members.update(points[max(leader - 2, 0) : leader + 3] if len(members) < 5 else [])
    return Order(tuple(sorted(members)), max(math.ceil(budget / len(members)), start if new else 1))


def _in_pairs(fit: CurveFit, share: Array, budget: float) -> list[Order]:
    """A declared sigma grows with a block's size. So pair each trial with one a third of the plan away."""
    points, leader, size = fit.sites.points.tolist(), fit.leader, fit.sites.streams.size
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


def _for_level(problem: Problem, fit: CurveFit, budget: float) -> list[Order]:
    """In blocks, a relative tolerance is measured on the leader's own trials, so it must have some."""
    points, leader, size = fit.sites.points.tolist(), fit.leader, fit.sites.streams.size
    if not problem.tolerance.relative or size[leader] >= NEGLECTED * size.max():
        return []
    return [Order((points[leader], points[int(size.argmax())]), math.ceil(NEGLECTED * budget))]
