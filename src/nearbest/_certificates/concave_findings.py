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


def gap(curves: ConcaveSet) -> float:
    return curves.allowance.express(_shortfall(curves))


def assess(curves: ConcaveSet, proved: float) -> Assessment:
    """`proved` is the set's `gap`."""
    problem, fit, table = curves.problem, curves.fit, _table(curves)
    low, high = _bounds(curves, np.array([curves.place]))
    estimate = fit.origin + float(np.interp(curves.place, fit.sites.place, fit.heights))
    first, last = region = _region(curves)
    return Assessment(
        pick=curves.pick,
        estimate=estimate,
        interval=(min(float(low[0]), estimate), max(float(high[0]), estimate)),
        certified=proved <= problem.tolerance.size,
        gap=proved,
        contenders=[row.point for row in table if first <= row.point <= last],
        region=region,
        table=table,
        band=partial(_band, curves),
    )


def sketch(problem: Problem, tally: Tally, fit: CurveFit, trust_shape: bool) -> Assessment:
    """A pick with no claim, for when the trials are too few to give evidence or the shape is refuted."""
    first, last = problem.space.nearest([0, 1]).tolist()
    means = fit.heights if trust_shape else fit.mean
    leader = fit.leader if trust_shape else int(np.argmax(fit.mean - fit.errors))
    return Assessment(
        pick=fit.sites.points[leader].item(),
        estimate=fit.origin + float(means[leader]),
        contenders=tally.points(),
        region=(first, last),
        table=_plain_table(tally),
    )


def _shortfall(curves: ConcaveSet) -> float:
    """The most by which a curve that the evidence allows rises above the pick."""
    if curves.empty:
        return math.inf
    bounds, misfits = curves.tests
    waiting, worst = np.argsort(misfits, kind="stable"), 0.0
    # Bound the likeliest cell tightly. Then most others are settled by one test at that level.
    while waiting.size:
        worst = max(worst, min(bounds[waiting[0]], curves.lead(curves.cells[waiting[0]])))
        waiting = waiting[1:][bounds[waiting[1:]] > worst]
        if waiting.size:
            found = curves.test([curves.cells[i] for i in waiting], worst)[0]
            waiting = waiting[np.argsort(-found, kind="stable")][: np.sum(found > worst)]
    return float(worst)


def _region(curves: ConcaveSet) -> tuple[Point, Point]:
    """The stretch of the cells in which the peak is not ruled out."""
    space, cells = curves.problem.space, curves.cells
    ends = np.array([curves.place, *_first_open(curves, cells), *_first_open(curves, cells[::-1])])
    first, last = space.nearest(np.array([ends.min(), ends.max()]) / space.span).tolist()
    return min(first, curves.pick), max(last, curves.pick)


def _first_open(curves: ConcaveSet, cells: list[Cell]) -> tuple[float, ...]:
    """The ends of the first cell in which the peak is not ruled out, if there is one."""
    for start in range(0, len(cells), _FEW):
        few = cells[start : start + _FEW]
        bounds = curves.test(few, 0.0)[0]
        if (open_ := (bounds >= 0) | curves.empty).any():
            return few[open_.argmax()]
    return ()


def _bounds(curves: ConcaveSet, places: Array) -> tuple[Array, Array]:
    """Bounds on the curve. Blocks show only differences, so half of δ goes on the level of one site."""
    problem = curves.problem
    pairs = [curves.mean_claims(where) for where in places.tolist()]
    if curves.empty or not pairs:
        return np.full(len(places), -math.inf), np.full(len(places), math.inf)
    low = high = curves.origin
    if problem.paired:
        curves = curves.with_half_the_error()
        anchor = int(np.argmax(curves.sites.streams.size))
        leader = np.eye(len(curves.mean))[anchor]
        pairs = [
            [below._replace(rows=below.rows + leader), above._replace(rows=above.rows - leader)]
            for below, above in pairs
        ]
        error = curves.budget.intervals * setting_weight(problem, len(curves.tally.points())) / 4
        low, high = (
            float(end[0]) for end in noise_model(problem).bounds(curves.sites.streams.take([anchor]), error)
        )
    below, above = curves.extremes([claim for pair in pairs for claim in pair], rounds=2).reshape(-1, 2).T
    return within_range(problem, low - below, high + above)


def _plain_table(tally: Tally) -> list[Estimate]:
    points, streams = tally.snapshot()
    return list(map(Estimate, points.tolist(), streams.size.astype(int).tolist(), streams.mean.tolist()))


def _table(curves: ConcaveSet) -> list[Estimate]:
    """A row for every tried setting. Those that are sites of their own have bounds."""
    rows, sites = {row.point: row for row in _plain_table(curves.tally)}, curves.sites
    alone = sites.first == sites.last
    low, high = _bounds(curves, sites.place[alone])
    columns = (sites.points[alone], curves.evidence.mean[alone], low, high)
    for point, mean, least, most in zip(*(column.tolist() for column in columns), strict=True):
        if point in rows:
            rows[point] = rows[point]._replace(
                mean=mean if curves.problem.paired else rows[point].mean, low=least, high=most
            )
    return list(rows.values())


def _band(curves: ConcaveSet) -> Band:
    space, sites = curves.problem.space, curves.fit.sites
    points = np.unique(np.concatenate([space.nearest(np.linspace(0, 1, _BAND)), sites.points]))
    places = space.places(points)
    return Band(
        points,
        curves.origin + np.interp(places, sites.place, curves.fit.heights),
        *_bounds(curves, places),
    )
