"""Tests of one setting against others, from independent trials or from blocks.

A test of leader i against rival j rejects "j's mean is at least `shift` above i's". For a fixed j, the chance
that it ever wrongly rejects, for any leader and any shift, is at most exp(−bar). See docs/guarantee.md.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import lambertw

from nearbest._data.blocks import differences, indexed_blocks
from nearbest._data.tally import Moments, Tally
from nearbest._evidence.estimated import excess, outliers, shared_outlier
from nearbest._evidence.models import difference_evidence, stream_evidence, tolerance_scale
from nearbest._evidence.split import Side, split
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point

REACH = 1.6  # a close rival is expected this many tolerances from where it would be too good
IDLE_RIVAL = 0.02  # the weight on not betting at all, which keeps a quiet stream from vetoing a noisy one
IDLE_LEADER = 0.45  # with many rivals, it also spares each rival most of the price of their number
_CHUNK = 4096  # rivals tested at once, which bounds the memory


class Test(NamedTuple):
    """Each field has an entry for each rival."""

    cleared: Array
    lacking: Array  # roughly, the log evidence still to be found
    distance: Array  # how far the data are from the hypothesis
    variance: Array  # of the distance, times `size`
    size: Array  # the rival's trials that count
    fewest: Array  # the least `size` that gives evidence
    excess: Array  # kurtosis

    def take(self, which: Array) -> "Test":
        return Test(*(column[which] for column in self))


class Contest(ABC):
    """The tried points at one moment. Settings are named by their index in `points`.

    `weight` is each leader's share of the error, and `field` how many close rivals to expect.
    """

    mean: Array  # comparable between settings
    error: Array  # a rough standard error of `mean`

    def __init__(
        self, problem: Problem, tally: Tally, points: list[Point], weight: float, field: int
    ) -> None:
        self.problem, self.points, self.weight, self.field = problem, points, weight, field
        self.streams = tally.moments(points)
        self.scale = tolerance_scale(problem, self.streams)

    def test(
        self, leader: int, rivals: Array, shift: Array | float, bar: float, peak: float | None = None
    ) -> Test:
        """`peak` is the rival's mean under the hypothesis, where that is known."""
        shifts = np.broadcast_to(shift, rivals.shape)
        starts = range(0, max(len(rivals), 1), _CHUNK)
        parts = [
            self._test(leader, rivals[i : i + _CHUNK], shifts[i : i + _CHUNK], bar, peak) for i in starts
        ]
        return parts[0] if len(parts) == 1 else Test(*map(np.concatenate, zip(*parts, strict=True)))

    @abstractmethod
    def _test(self, leader: int, rivals: Array, shift: Array, bar: float, peak: float | None) -> Test: ...

    def _plain_variance(self, streams: Moments, assumed: Array) -> Array:
        """A fair guess at each variance: what the noise model assumes, or else a shrunk estimate."""
        if self.problem.sigma is not None:
            return assumed
        known = streams.variance[streams.size > 1]
        typical = float(np.median(known)) if known.size else 0.0
        return np.asarray((streams.scatter + 2 * typical + self.scale**2) / (streams.size + 1) + 1e-290)


class Independent(Contest):
    """Trials that share nothing: the leader's evidence and the rival's multiply."""

    def __init__(
        self, problem: Problem, tally: Tally, points: list[Point], weight: float, field: int
    ) -> None:
        super().__init__(problem, tally, points, weight, field)
        # The leader is run about √field times as often as a rival, and so covers less of the distance.
        share = 1 / (1 + math.sqrt(field))
        low, high = (
            shared_outlier(self.streams, side, self.scale) if problem.noise is None else 0 for side in (1, -1)
        )
        self._rising = stream_evidence(problem, 1.4 * REACH * share, self.scale, field, low)
        self._falling = stream_evidence(problem, REACH * (1 - share), self.scale, field, high)
        self._idle = IDLE_LEADER * (field / (field + 1)) ** 2
        self.mean = self.streams.mean
        self.variance = self._falling.variance(self.streams, -1)
        self.own_variance = self._rising.variance(self.streams, 1)
        self.fewest = self._falling.fewest(self.streams)
        self.error = np.sqrt(self._plain_variance(self.streams, self.variance) / self.streams.size)

    def _test(self, leader: int, rivals: Array, shift: Array, bar: float, peak: float | None) -> Test:
        own, others = self.streams.take([leader]), self.streams.take(rivals)
        errors = np.sqrt(np.append(self.own_variance[leader] / own.size, self.variance[rivals] / others.size))
        multiplies = self._rising.multiplies
        idle, idle_rival = (self._idle, IDLE_RIVAL) if multiplies else (1.0, 1.0)

        def rises(_: Array, distance: Array) -> Array:
            evidence = self._rising.against(own, distance, 1)
            return _hedge(evidence, self.weight, idle) if multiplies else np.maximum(evidence, 0)

        def falls(pairs: Array, distance: Array) -> Array:
            evidence = self._falling.against(others.take(pairs), distance, -1)
            return _hedge(evidence, 1.0, idle_rival) if multiplies else np.maximum(evidence, 0)

        if not multiplies:
            bar = _bar_for_two_p_values(bar - math.log(self.weight))
        distance = own.mean - others.mean + shift
        variance = self.variance[rivals] + self.own_variance[leader] * np.minimum(others.size / own.size, 1)
        sides = Side(rises, math.log(idle), errors[:1]), Side(falls, math.log(idle_rival), errors[1:])
        least, proved = split(*sides, distance, bar, convex=multiplies)
        if peak is not None:
            # The best rival's mean is known, so there is no distance to share. Evidence that it is lower
            # is left out, lest an overstated best mean certify anything.
            everyone = np.arange(len(rivals))
            pinned = rises(everyone, (own.mean - peak + shift)[:, None])
            pinned += np.minimum(falls(everyone, (peak - others.mean)[:, None]), 0)
            least, proved = np.maximum(least, pinned[:, 0]), proved | (pinned[:, 0] >= bar)
        enough = (others.size >= self.fewest[rivals]) & (own.size >= self.fewest[leader])
        return Test(
            proved & enough,
            bar - least,
            distance,
            variance,
            others.size,
            self.fewest[rivals],
            excess(others, -1),
        )


class Blocked(Contest):
    """Trials in blocks: each pair of settings has one stream, of their differences."""

    def __init__(
        self, problem: Problem, tally: Tally, points: list[Point], weight: float, field: int
    ) -> None:
        super().__init__(problem, tally, points, weight, field)
        self._evidence = difference_evidence(problem, REACH, self.scale, field)
        self._groups = indexed_blocks(tally, points)
        self._differences: dict[int, Moments] = {}
        # Raw means are not comparable under drift, so all are measured from the most tried setting.
        anchor = int(np.lexsort((-self.streams.mean, -self.streams.size))[0])
        below = self._from(anchor)
        self.mean = np.where(below.size > 0, self.streams.mean[anchor] - below.mean, self.streams.mean)
        variance = self._plain_variance(below, self._evidence.variance(below, 1))
        self.error = np.sqrt(variance / np.maximum(below.size, 1) / 2)

    def _from(self, leader: int) -> Moments:
        if leader not in self._differences:
            self._differences[leader] = differences(self._groups, leader, len(self.points))
        return self._differences[leader]

    def _test(self, leader: int, rivals: Array, shift: Array, bar: float, peak: float | None) -> Test:
        streams = self._from(leader).take(rivals)
        evidence = difference_evidence(self.problem, REACH, self.scale, self.field, outliers(streams, -1))
        distance, fewest = streams.mean + shift, evidence.fewest(streams)
        if self.problem.noise is None:
            own = evidence.fewest(self.streams)
            fewest = np.maximum(fewest, np.maximum(own[rivals], own[leader]))
        lacking = bar - math.log(self.weight) - evidence.against(streams, distance[:, None], 1)[:, 0]
        cleared = (lacking <= 0) & (streams.size >= fewest)
        return Test(
            cleared,
            lacking,
            distance,
            evidence.variance(streams, 1),
            streams.size,
            fewest,
            excess(streams, 1),
        )


def _hedge(evidence: Array, weight: float, idle: float) -> Array:
    return np.asarray(np.logaddexp(math.log(idle), evidence + math.log((1 - idle) * weight)))


def _bar_for_two_p_values(bar: float) -> float:
    """The h at which two independent p-values' product is below exp(−h) with chance exp(−bar)."""
    return float(-lambertw(-math.exp(-bar - 1), -1).real - 1)


def make_contest(problem: Problem, tally: Tally, points: list[Point], weight: float, field: int) -> Contest:
    return (Blocked if problem.paired else Independent)(problem, tally, points, weight, field)
