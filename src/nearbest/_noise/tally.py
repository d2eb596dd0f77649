"""Running totals of the outcomes that count, already multiplied by the problem's sign."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nearbest._problem.spaces import Array, Point

FIRST_SNAPSHOT = 100
SNAPSHOT_GROWTH = 1.25
DIFFERING = 10  # outcomes are "tied" while fewer than this differ from the commonest value


class Moments(NamedTuple):
    """Several streams of values, side by side. `scatter` is the sum of squared deviations from the mean."""

    size: Array
    mean: Array
    scatter: Array
    tied: Array

    def take(self, which: Array | slice | list[int]) -> "Moments":
        return Moments(self.size[which], self.mean[which], self.scatter[which], self.tied[which])

    @property
    def variance(self) -> Array:
        return np.asarray(self.scatter / np.maximum(self.size - 1, 1))


class Snapshot(NamedTuple):
    """The tried points in rising order, and their moments."""

    points: Array
    streams: Moments


@dataclass(slots=True)
class _Stream:
    size: int = 0
    origin: float = 0.0  # the first value. Far from 0, a running mean would round its own steps away.
    offset: float = 0.0  # the mean, less the origin
    scatter: float = 0.0
    values: Counter[float] | None = None  # kept only while the stream is tied
    last: float = math.nan
    steps: int = 0
    squared_steps: float = 0.0

    def extend(self, values: Sequence[float]) -> None:
        """Welford's update, one value at a time, so that how the values were grouped changes no bit."""
        origin = self.origin = self.origin if self.size else values[0]
        size, offset, scatter, last = self.size, self.offset, self.scatter, self.last
        for value in values:
            size += 1
            change = value - origin - offset
            offset += change / size
            scatter += change * (value - origin - offset)
            if last == last:
                self.steps += 1
                self.squared_steps += (value - last) ** 2
            last = value
        self.size, self.offset, self.scatter, self.last = size, offset, scatter, last
        if self.values is not None:
            self.values.update(values)
            self._review_ties()

    def merge(self, size: int, mean: float, scatter: float, differing: int | None) -> None:
        self.origin = self.origin if self.size else mean
        total, change = self.size + size, mean - self.origin - self.offset
        self.scatter += scatter + change * change * self.size * size / total
        self.offset += change * (size / total)
        self.size, self.last = total, math.nan
        if self.values is not None:
            self.values.update(_likely_values(size, mean, scatter, differing))
            self._review_ties()

    def _review_ties(self) -> None:
        if self.values and self.size - max(self.values.values()) >= DIFFERING:
            self.values = None


def _likely_values(size: int, mean: float, scatter: float, differing: int | None) -> dict[float, int]:
    """A summary hides its ties, except where they are total or the values look like zeros and ones."""
    if differing is not None:
        return {mean: size - differing}
    if scatter == 0:
        return {mean: size}
    ones = round(abs(mean) * size)
    if math.isclose(scatter, ones * (1 - ones / size), rel_tol=1e-6):
        return {math.copysign(1, mean): ones, 0.0: size - ones}
    return {mean: 1}


class Tally:
    """Counts, means and scatter per point and, for paired trials, the blocks themselves."""

    def __init__(self) -> None:
        self.trials = 0
        self.excluded: set[Point] = set()
        self.history: list[Snapshot] = []
        self.block_log: list[tuple[tuple[Point, ...], Array]] = []  # in the order counted
        self._next_snapshot = math.inf
        self._last_point: Point | None = None
        self._streams: dict[Point, _Stream] = {}
        self._blocks: dict[tuple[Point, ...], list[Array]] = {}

    @property
    def version(self) -> tuple[int, int]:
        """Changes whenever the contents do."""
        return self.trials, len(self.excluded)

    def keep_history(self) -> None:
        """Take snapshots from now on, each before the outcomes of another point once the trials have grown.

        When they fall does not depend on how the outcomes were grouped, so a replay takes the same ones.
        """
        self._next_snapshot = FIRST_SNAPSHOT

    def snapshot(self) -> Snapshot:
        points = self.points()
        return Snapshot(np.array(points), self.moments(points))

    def add(self, point: Point, values: Sequence[float]) -> None:
        """Outcomes in the order in which they were run."""
        if values:
            self._stream(point).extend(values)
            self.trials += len(values)

    def add_summary(
        self, point: Point, count: int, mean: float, variance: float | None, differing: int | None = None
    ) -> None:
        """Outcomes in no known order. `differing`, if known, is how many differ from the commonest."""
        scatter = math.nan if variance is None else variance * (count - 1)
        self._stream(point).merge(count, mean, scatter, differing)
        self.trials += count

    def add_blocks(self, points: Sequence[Point], outcomes: Array) -> None:
        """Complete blocks: a row of `outcomes` for each, and a column for each of `points`."""
        order = sorted(range(len(points)), key=points.__getitem__)
        self.block_log.append((tuple(points[i] for i in order), np.ascontiguousarray(outcomes[:, order])))
        self._blocks.setdefault(self.block_log[-1][0], []).append(self.block_log[-1][1])
        for point, column in zip(points, outcomes.T.tolist(), strict=True):
            self.add(point, column)

    def points(self) -> list[Point]:
        """The points with outcomes, in rising order."""
        return sorted(self._streams)

    def moments(self, points: Iterable[Point]) -> Moments:
        untried = _Stream(values=Counter())
        streams = [self._streams.get(point, untried) for point in points]
        return Moments(
            np.array([stream.size for stream in streams], dtype=float),
            np.array([stream.origin + stream.offset for stream in streams], dtype=float),
            np.array([stream.scatter for stream in streams], dtype=float),
            np.array([stream.values is not None for stream in streams], dtype=bool),
        )

    def blocks(self) -> list[tuple[tuple[Point, ...], Array]]:
        """The blocks, gathered by which points they hold."""
        for parts in self._blocks.values():
            if len(parts) > 1:
                parts[:] = [np.concatenate(parts)]
        return [(points, parts[0]) for points, parts in sorted(self._blocks.items())]

    def drift(self) -> float:
        """The pooled lag-1 autocorrelation as a z-score: near 0 for independent outcomes."""
        streams = [s for s in self._streams.values() if s.steps >= 2 and s.scatter > 0 and s.values is None]
        correlated = sum(s.steps - s.squared_steps * (s.size - 1) / (2 * s.scatter) for s in streams)
        return correlated / math.sqrt(max(sum(s.steps for s in streams), 1))

    def _stream(self, point: Point) -> _Stream:
        if point != self._last_point and self.trials >= self._next_snapshot:
            self.history.append(self.snapshot())
            self._next_snapshot = self.trials * SNAPSHOT_GROWTH
        self._last_point = point
        if point not in self._streams:
            self._streams[point] = _Stream(values=Counter())
        return self._streams[point]
