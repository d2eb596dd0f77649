"""Requests with the outcomes that wait to be counted: one request, or a stack of shuffled blocks.

Every trial has a *place*: how many were asked for before it. A batch holds `requests` requests of `step`
trials each, with ids from `first` and places from `start` to `stop`. Those before `counted` are in the tally.

Numbers wait in arrays, which are smaller than lists: a round can hold millions.
"""

import math
from array import array
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

from nearbest._allocation.protocol import Method
from nearbest._data import moments
from nearbest._data.tally import Tally
from nearbest._problem.outcomes import Outcomes, Summary
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point

Part: TypeAlias = "array[float] | Summary"


class Single:
    """A request in an unpaired study."""

    __slots__ = ("_parts", "_point", "counted", "first", "start", "step", "stop")
    requests = 1

    def __init__(self, first: int, start: int, point: Point, count: int) -> None:
        self.first, self.start, self.stop, self.step, self.counted = first, start, start + count, count, start
        self._point = point
        self._parts: dict[int, Part] = {}

    def point(self, place: int) -> Point:
        return self._point

    def seeds(self, place: int, count: int) -> list[int] | None:
        return None

    def places_of(self, point: Point) -> Iterable[int]:
        """Where the point's requests start."""
        return [self.start] if point == self._point else []

    def uncounted(self) -> dict[Point, int]:
        return {self._point: self.stop - self.counted}

    def put(self, place: int, outcomes: Outcomes) -> None:
        self._parts[place] = outcomes if isinstance(outcomes, Summary) else array("d", outcomes)

    def count(self, limit: int, problem: Problem, tally: Tally, method: Method) -> None:
        """Count what lies before `limit`, where nothing is unanswered."""
        parts: list[Part] = []
        while (room := limit - self.counted) > 0 and (part := self._parts.get(self.counted)) is not None:
            size = part.count if isinstance(part, Summary) else len(part)
            if size > room:
                if isinstance(part, Summary):
                    break
                part, self._parts[limit] = part[:room], part[room:]
            del self._parts[self.counted]
            parts.append(part)
            self.counted += min(size, room)
        _count_parts(self._point, parts, problem, tally, method)
        if limit >= self.stop:
            self.counted = self.stop  # the rest was dropped when the setting was excluded


class Blocks:
    """Blocks of the same points. `order` says, for each request in turn, which of the points it is for.

    A request covers one block or, where a call takes many seeds, all of them.
    """

    def __init__(self, first: int, start: int, facts: Mapping[str, Any]) -> None:
        self._points: list[Point] = facts["points"]
        self._seeds: array[int] = array("i", facts["seeds"])
        self._order: array[int] = array("i", facts["order"])
        size = len(self._points) * len(self._seeds)
        self.first, self.start, self.stop, self.counted = first, start, start + size, start
        self.requests, self.step = len(self._order), size // len(self._order)
        self._row = len(self._points) * self.step  # the trials that are counted together
        self._values = array("d", [math.nan]) * size

    def point(self, place: int) -> Point:
        return self._points[self._order[(place - self.start) // self.step]]

    def seeds(self, place: int, count: int) -> list[int] | None:
        row, within = divmod(place - self.start, self._row)
        block = row * self.step + within % self.step
        return self._seeds[block : block + count].tolist()

    def places_of(self, point: Point) -> Iterable[int]:
        return [place for place in range(self.counted, self.stop, self.step) if self.point(place) == point]

    def uncounted(self) -> dict[Point, int]:
        return dict.fromkeys(self._points, (self.stop - self.counted) // len(self._points))

    def put(self, place: int, outcomes: Outcomes) -> None:
        assert isinstance(outcomes, list)
        index = place - self.start
        self._values[index : index + len(outcomes)] = array("d", outcomes)

    def count(self, limit: int, problem: Problem, tally: Tally, method: Method) -> None:
        """Count the blocks that lie wholly before `limit`. They lack only the settings since excluded."""
        width = len(self._points)
        low, high = ((place - self.start) // self._row for place in (self.counted, min(limit, self.stop)))
        if high <= low:
            return
        asked = np.frombuffer(self._values).reshape(-1, width, self.step)[low:high]
        back = np.argsort(np.reshape(self._order[low * width : high * width], (-1, width)), axis=1)
        blocks = np.take_along_axis(asked, back[:, :, None], axis=1).transpose(0, 2, 1).reshape(-1, width)
        missing = np.isnan(blocks)
        for alike in np.split(blocks, np.flatnonzero(np.diff(missing, axis=0).any(axis=1)) + 1):
            if present := np.flatnonzero(~np.isnan(alike[0])).tolist():
                tally.add_blocks(
                    [self._points[column] for column in present], problem.sign * alike[:, present]
                )
        self.counted = self.start + high * self._row


Batch = Single | Blocks


def batches_of(facts: Mapping[str, Any], first: int, start: int) -> list[Batch]:
    """The batches that an `ask` event describes."""
    batches: list[Batch] = []
    for described in facts["orders"]:
        batch = Blocks(first, start, described) if "seeds" in described else Single(first, start, **described)
        first, start = first + batch.requests, batch.stop
        batches.append(batch)
    return batches


def _count_parts(point: Point, parts: list[Part], problem: Problem, tally: Tally, method: Method) -> None:
    """Pass a point's outcomes to the tally, and then to the method."""
    for summaries, alike in groupby(parts, lambda part: isinstance(part, Summary)):
        run: Any = alike
        if summaries:
            for summary in run:
                count_unordered(point, summary, problem, tally, method)
        else:
            sign = problem.sign
            values = [sign * value for part in run for value in part]
            tally.add(point, values)
            method.observe(point, len(values), sum(values) / len(values))


def count_unordered(point: Point, outcomes: Outcomes, problem: Problem, tally: Tally, method: Method) -> None:
    """A summary with no variance gets the largest that the declared noise allows."""
    sign = problem.sign
    if isinstance(outcomes, list):
        tally.add_unordered(point, sign * np.array(outcomes))
        method.observe(point, len(outcomes), sign * sum(outcomes) / len(outcomes))
        return
    if outcomes.variance is not None:
        part = moments.Part.of_summary(
            outcomes.count, sign * outcomes.mean, outcomes.variance * (outcomes.count - 1)
        )
    elif limits := problem.outcome_range:
        variance = (outcomes.mean - limits[0]) * (limits[1] - outcomes.mean)
        part = moments.Part.of_summary(outcomes.count, sign * outcomes.mean, variance * outcomes.count)
    else:
        scatter = (problem.sigma or 0) ** 2 * (outcomes.count - 1)
        part = moments.Part.of_summary(outcomes.count, sign * outcomes.mean, scatter)._replace(
            scatter_known=False
        )
    tally.add_part(point, part)
    method.observe(point, part.size, part.mean)
