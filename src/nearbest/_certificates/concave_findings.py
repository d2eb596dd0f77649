"""What a concave certificate can say beyond yes or no. It takes many solves, so it waits for a result."""

import math

import numpy as np

from nearbest._certificates.concave import Concave
from nearbest._data.tally import Tally
from nearbest._evidence.curves.fit import Outline
from nearbest._evidence.levels import is_exact, mean_bounds, share_of_each, within_limits
from nearbest._geometry.cells import Cell
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment, Band, Estimate

_BAND = 81  # places in a picture of the curve
_FEW = 4  # cells tested at a time


def gap(standing: Concave) -> float:
    return standing.yardstick.express(_shortfall(standing))


def assess(standing: Concave, proved: float) -> Assessment:
    """`proved` is the standing's `gap`."""
    problem, outline, table = standing.problem, standing.outline, _table(standing)
    low, high = _bounds(standing, np.array([standing.place]))
    estimate = outline.origin + float(np.interp(standing.place, outline.sites.place, outline.fit))
    first, last = region = _region(standing)
    return Assessment(
        pick=standing.pick,
        estimate=estimate,
        interval=(min(float(low[0]), estimate), max(float(high[0]), estimate)),
        certified=proved <= problem.tolerance.size,
        gap=proved,
        exact=is_exact(problem),
        contenders=[row.point for row in table if first <= row.point <= last],
        region=region,
        table=table,
        band=lambda: _band(standing),
    )


def sketch(problem: Problem, tally: Tally, outline: Outline, trust_shape: bool) -> Assessment:
    """A pick with no claim, for when the trials are too few to give evidence or the shape is refuted."""
    first, last = problem.space.nearest([0, 1]).tolist()
    means = outline.fit if trust_shape else outline.mean
    leader = outline.leader if trust_shape else int(np.argmax(outline.mean - outline.errors))
    return Assessment(
        pick=outline.sites.points[leader].item(),
        estimate=outline.origin + float(means[leader]),
        exact=is_exact(problem),
        contenders=tally.points(),
        region=(first, last),
        table=_plain_table(tally),
    )


def _shortfall(standing: Concave) -> float:
    """The most by which a curve that the evidence allows rises above the pick."""
    if standing.empty:
        return math.inf
    bounds, misfits = standing.tests
    waiting, worst = np.argsort(misfits, kind="stable"), 0.0
    # Bound the likeliest cell tightly. Then most others are settled by one test at that level.
    while waiting.size:
        halves = [standing.claim(half) for half in standing.cells[waiting[0]].halves()]
        worst = max(worst, min(bounds[waiting[0]], standing.highest(halves, rounds=5).max()))
        waiting = waiting[1:][bounds[waiting[1:]] > worst]
        if waiting.size:
            found = standing.bound(
                standing.solver.solve([standing.claim(standing.cells[i]) for i in waiting], worst)
            )
            waiting = waiting[np.argsort(-found, kind="stable")][: np.sum(found > worst)]
    return float(worst)


def _region(standing: Concave) -> tuple[Point, Point]:
    """The stretch of the cells in which the peak is not ruled out."""
    space, cells = standing.problem.space, standing.cells
    ends = np.array([standing.place, *_first_open(standing, cells), *_first_open(standing, cells[::-1])])
    first, last = space.nearest(np.array([ends.min(), ends.max()]) / space.span).tolist()
    return min(first, standing.pick), max(last, standing.pick)


def _first_open(standing: Concave, cells: list[Cell]) -> tuple[float, ...]:
    """The ends of the first cell in which the peak is not ruled out, if there is one."""
    for start in range(0, len(cells), _FEW):
        few = cells[start : start + _FEW]
        bounds = standing.bound(standing.solver.solve([standing.claim(cell) for cell in few], 0.0))
        if (open_ := (bounds >= 0) | standing.empty).any():
            return few[open_.argmax()]
    return ()


def _bounds(standing: Concave, places: Array) -> tuple[Array, Array]:
    """Bounds on the curve. Blocks show only differences, so half of δ goes on the level of one site."""
    problem = standing.problem
    pairs = [standing.mean_claims(where) for where in places.tolist()]
    if standing.empty or not pairs:
        return np.full(len(places), -math.inf), np.full(len(places), math.inf)
    low = high = standing.origin
    if problem.paired:
        standing = standing.with_share(standing.share / 2)
        anchor = int(np.argmax(standing.sites.streams.size))
        leader = np.eye(len(standing.mean))[anchor]
        pairs = [
            [below._replace(rows=below.rows + leader), above._replace(rows=above.rows - leader)]
            for below, above in pairs
        ]
        error = problem.delta * share_of_each(problem, len(standing.tally.points())) / 4
        low, high = (
            float(end[0]) for end in mean_bounds(problem, standing.sites.streams.take([anchor]), error)
        )
    below, above = standing.extremes([claim for pair in pairs for claim in pair], rounds=2).reshape(-1, 2).T
    return within_limits(problem, low - below, high + above)


def _plain_table(tally: Tally) -> list[Estimate]:
    points, streams = tally.snapshot()
    return list(map(Estimate, points.tolist(), streams.size.astype(int).tolist(), streams.mean.tolist()))


def _table(standing: Concave) -> list[Estimate]:
    """A row for every tried setting. Those that are sites of their own have bounds."""
    rows, sites = {row.point: row for row in _plain_table(standing.tally)}, standing.sites
    alone = sites.first == sites.last
    low, high = _bounds(standing, sites.place[alone])
    columns = (sites.points[alone], standing.evidence.mean[alone], low, high)
    for point, mean, least, most in zip(*(column.tolist() for column in columns), strict=True):
        if point in rows:
            rows[point] = rows[point]._replace(
                mean=mean if standing.problem.paired else rows[point].mean, low=least, high=most
            )
    return list(rows.values())


def _band(standing: Concave) -> Band:
    space, sites = standing.problem.space, standing.outline.sites
    points = np.unique(np.concatenate([space.nearest(np.linspace(0, 1, _BAND)), sites.points]))
    places = space.places(points)
    return Band(
        points,
        standing.origin + np.interp(places, sites.place, standing.outline.fit),
        *_bounds(standing, places),
    )
