"""Scaffold for the default method: equal allocation and a fixed-sample rule."""

import math
from collections.abc import Mapping

import numpy as np

from nearbest._methods.protocol import Order
from nearbest._noise.tally import Tally
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point
from nearbest._result.assessment import Assessment, Estimate


class Auto:
    def __init__(self, problem: Problem, tally: Tally) -> None:
        self._problem, self._tally = problem, tally

    def observe(self, point: Point, count: int, mean: float) -> None:
        pass

    def _points(self) -> list[Point]:
        space = self._problem.space
        grid = (
            self._tally.points()
            + np.unique(space.nearest(np.linspace(0, 1, min(space.size or 9, 99)))).tolist()
        )
        return sorted(set(grid) - self._tally.excluded)

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        points = self._points()
        count = max(5, self._tally.trials // (10 * len(points)))
        return [Order(tuple(points), count)] if self._problem.paired else [Order((p,), count) for p in points]

    def finished(self) -> bool:
        return self.assess().certified

    def assess(self) -> Assessment:
        if not self._tally.trials:
            return Assessment()
        points = [p for p in self._tally.points() if p not in self._tally.excluded]
        m = self._tally.moments(points)
        r = (
            3
            * (self._problem.sigma or np.sqrt(m.variance) + np.where(m.size < 5, math.inf, 0))
            / np.sqrt(m.size)
        )
        i = int(np.argmax(m.mean))
        gap = max(0.0, float(np.max(np.delete(m.mean + r, i), initial=-math.inf) - m.mean[i] + r[i]))
        gap = self._problem.tolerance.express(gap, abs(m.mean[i]), self._problem.sign)
        table = [
            Estimate(p, int(n), x, x - e, x + e) for p, n, x, e in zip(points, m.size, m.mean, r, strict=True)
        ]
        return Assessment(
            points[i],
            m.mean[i],
            table[i][3:],
            gap <= self._problem.tolerance.size and len(points) == len(self._points()),
            gap,
            exact=False,
            remaining=100,
            contenders=[row.point for row in table if row.high >= table[i].low],
            table=table,
        )
