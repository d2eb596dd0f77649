"""What a concave certificate can say beyond yes or no. It takes many solves, so it waits for a result."""

import math
from functools import partial

import numpy as np

from nearbest._certificates.budget import setting_weight
from nearbest._certificates.concave_set import ConcaveSet
from nearbest._data.tally import Tally
from nearbest._evidence.curves.fit import CurveFit
from nearbest._evidence.noise.choice import noise_model
from nearbest._evidence.noise.model import within_range
from nearbest._geometry.cells import Cell
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment, Band, Estimate

_BAND = 81  # places in a picture of the curve
_FEW = 4  # cells tested at a time


def gap(proof: ConcaveSet) -> float:
    return proof.allowance.express(_shortfall(proof))


def assess(proof: ConcaveSet, proved: float) -> Assessment:
    """`proved` is the proof's `gap`."""
    problem, curve, table = proof.problem, proof.curve, _table(proof)
    low, high = _bounds(proof, np.array([proof.place]))
    estimate = curve.origin + float(np.interp(proof.place, curve.sites.place, curve.fit))
    first, last = region = _region(proof)
    return Assessment(
        pick=proof.pick,
        estimate=estimate,
        interval=(min(float(low[0]), estimate), max(float(high[0]), estimate)),
        certified=proved <= problem.tolerance.size,
        gap=proved,
        contenders=[row.point for row in table if first <= row.point <= last],
        region=region,
        table=table,
        band=partial(_band, proof),
    )


def sketch(problem: Problem, tally: Tally, curve: CurveFit, trust_shape: bool) -> Assessment:
    """A pick with no claim, for when the trials are too few to give evidence or the shape is refuted."""
    first, last = problem.space.nearest([0, 1]).tolist()
    means = curve.fit if trust_shape else curve.mean
    leader = curve.leader if trust_shape else int(np.argmax(curve.mean - curve.errors))
    return Assessment(
        pick=curve.sites.points[leader].item(),
        estimate=curve.origin + float(means[leader]),
        contenders=tally.points(),
        region=(first, last),
        table=_plain_table(tally),
    )


def _shortfall(proof: ConcaveSet) -> float:
    """The most by which a curve that the evidence allows rises above the pick."""
    if proof.empty:
        return math.inf
    bounds, misfits = proof.tests
    waiting, worst = np.argsort(misfits, kind="stable"), 0.0
    # Bound the likeliest cell tightly. Then most others are settled by one test at that level.
    while waiting.size:
        halves = [proof.claim(half) for half in proof.cells[waiting[0]].halves()]
        worst = max(worst, min(bounds[waiting[0]], proof.highest(halves, rounds=5).max()))
        waiting = waiting[1:][bounds[waiting[1:]] > worst]
        if waiting.size:
            found = proof.bound(proof.solver.solve([proof.claim(proof.cells[i]) for i in waiting], worst))
            waiting = waiting[np.argsort(-found, kind="stable")][: np.sum(found > worst)]
    return float(worst)


def _region(proof: ConcaveSet) -> tuple[Point, Point]:
    """The stretch of the cells in which the peak is not ruled out."""
    space, cells = proof.problem.space, proof.cells
    ends = np.array([proof.place, *_first_open(proof, cells), *_first_open(proof, cells[::-1])])
    first, last = space.nearest(np.array([ends.min(), ends.max()]) / space.span).tolist()
    return min(first, proof.pick), max(last, proof.pick)


def _first_open(proof: ConcaveSet, cells: list[Cell]) -> tuple[float, ...]:
    """The ends of the first cell in which the peak is not ruled out, if there is one."""
    for start in range(0, len(cells), _FEW):
        few = cells[start : start + _FEW]
        bounds = proof.bound(proof.solver.solve([proof.claim(cell) for cell in few], 0.0))
        if (open_ := (bounds >= 0) | proof.empty).any():
            return few[open_.argmax()]
    return ()


def _bounds(proof: ConcaveSet, places: Array) -> tuple[Array, Array]:
    """Bounds on the curve. Blocks show only differences, so half of δ goes on the level of one site."""
    problem = proof.problem
    pairs = [proof.mean_claims(where) for where in places.tolist()]
    if proof.empty or not pairs:
        return np.full(len(places), -math.inf), np.full(len(places), math.inf)
    low = high = proof.origin
    if problem.paired:
        proof = proof.with_half_the_error()
        anchor = int(np.argmax(proof.sites.streams.size))
        leader = np.eye(len(proof.mean))[anchor]
        pairs = [
            [below._replace(rows=below.rows + leader), above._replace(rows=above.rows - leader)]
            for below, above in pairs
        ]
        error = proof.budget.intervals * setting_weight(problem, len(proof.tally.points())) / 4
        low, high = (
            float(end[0]) for end in noise_model(problem).bounds(proof.sites.streams.take([anchor]), error)
        )
    below, above = proof.extremes([claim for pair in pairs for claim in pair], rounds=2).reshape(-1, 2).T
    return within_range(problem, low - below, high + above)


def _plain_table(tally: Tally) -> list[Estimate]:
    points, streams = tally.snapshot()
    return list(map(Estimate, points.tolist(), streams.size.astype(int).tolist(), streams.mean.tolist()))


def _table(proof: ConcaveSet) -> list[Estimate]:
    """A row for every tried setting. Those that are sites of their own have bounds."""
    rows, sites = {row.point: row for row in _plain_table(proof.tally)}, proof.sites
    alone = sites.first == sites.last
    low, high = _bounds(proof, sites.place[alone])
    columns = (sites.points[alone], proof.evidence.mean[alone], low, high)
    for point, mean, least, most in zip(*(column.tolist() for column in columns), strict=True):
        if point in rows:
            rows[point] = rows[point]._replace(
                mean=mean if proof.problem.paired else rows[point].mean, low=least, high=most
            )
    return list(rows.values())


def _band(proof: ConcaveSet) -> Band:
    space, sites = proof.problem.space, proof.curve.sites
    points = np.unique(np.concatenate([space.nearest(np.linspace(0, 1, _BAND)), sites.points]))
    places = space.places(points)
    return Band(
        points,
        proof.origin + np.interp(places, sites.place, proof.curve.fit),
        *_bounds(proof, places),
    )
