"""The certificate for means that rise to a peak and then fall.

A setting proved lower than the pick is a *witness*: the peak cannot lie at or beyond it. The nearest
witness on each side brackets the peak, and inside the bracket the pick must clear every setting, as if
there were no shape. See docs/guarantee.md.
"""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from nearbest._certificates.unordered import CHECK_LEVEL, Unordered
from nearbest._evidence.contrasts import Test
from nearbest._evidence.levels import FEW, share_of_each
from nearbest._problem.assumptions import Unimodal as Declared
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

WITNESS_SHARE = 0.1  # of δ
_WIDEST_FIELD = 16


class Unimodal(Unordered):
    @classmethod
    def weight_and_field(cls, problem: Problem, tried: int) -> tuple[float, int]:
        weight, field = super().weight_and_field(problem, tried)
        few = (problem.space.size or 1) <= FEW
        return weight if few else share_of_each(problem, tried), min(field, _WIDEST_FIELD)

    @property
    def bar(self) -> float:
        return -math.log(self.delta * (1 - WITNESS_SHARE))

    @cached_property
    def indices(self) -> Array:
        """The tried settings' places in the space."""
        return np.array(self.contest.points, dtype=np.int64)

    def climb(self, settings: Array) -> Array:
        """The least that the means must gain from the pick to each setting, if the peak is at or past it."""
        shape = self.problem.shape
        step = shape.min_step if isinstance(shape, Declared) else None
        return np.asarray((step or 0.0) * np.abs(self.indices[settings] - self.indices[self.leader]))

    def against(self, rivals: Array, shortfall: float) -> Test:
        shift = np.maximum(self.climb(rivals), shortfall)
        return self.contest.test(self.leader, rivals, shift, self.bar, self.problem.peak)

    @cached_property
    def falls(self) -> Test:
        """The test of all `others` as witnesses."""
        share = self.delta * WITNESS_SHARE * share_of_each(self.problem, len(self.indices))
        return self.contest.test(self.leader, self.others, self.climb(self.others), -math.log(share))

    @cached_property
    def bracket(self) -> tuple[int, int]:
        """The first and last setting that could be the peak."""
        witnesses, pick = self.indices[self.others[self.falls.cleared]], self.indices[self.leader]
        before = witnesses[witnesses < pick].max(initial=-1)
        return int(before) + 1, int(witnesses[witnesses > pick].min(initial=self.size)) - 1

    @cached_property
    def rivals(self) -> Array:
        places = self.indices[self.others]
        return np.asarray(self.others[(self.bracket[0] <= places) & (places <= self.bracket[1])])

    @cached_property
    def untried(self) -> int:
        return self.bracket[1] - self.bracket[0] - len(self.rivals)

    @cached_property
    def refutation(self) -> str | None:
        return self._valley() or self._short_step() or super().refutation

    def assess(self) -> Assessment:
        return replace(super().assess(), region=self.bracket)

    def _untried_points(self) -> list[Point]:
        return []  # they may number a billion; `region` stands for them

    def _valley(self) -> str | None:
        """Look for a setting that is lower than one on each side of it."""
        mean, error = self.contest.mean, self.contest.error
        # Few trials make some errors look small by luck, so try several ideas of what is clearly higher.
        for caution in (2, 10):
            floor = mean - caution * error
            left, right = _running_best(floor), len(mean) - 1 - _running_best(floor[::-1])[::-1]
            depth = np.minimum(floor[left], floor[right]) - mean - caution * error
            dip = int(np.argmax(depth))
            if depth[dip] > 0 and self._exceeds(left[dip], dip, 0.0) and self._exceeds(right[dip], dip, 0.0):
                names = [
                    repr(self.problem.space.label(self.indices[i])) for i in (dip, left[dip], right[dip])
                ]
                return (
                    "The means are not unimodal: {} is worse than both {} and {}. "
                    "Declare no shape, or narrow the space to one hill."
                ).format(*names)
        return None

    def _short_step(self) -> str | None:
        """Look for a setting so close to the pick's mean that the steps between them must be too small."""
        shape = self.problem.shape
        if not isinstance(shape, Declared) or shape.min_step is None:
            return None
        mean, error = self.contest.mean, self.contest.error
        room = shape.min_step - np.abs(np.diff(mean)) - 2 * (error[1:] + error[:-1])
        for i in np.flatnonzero((np.diff(self.indices) == 1) & (room > 0))[:3].tolist():
            if self._exceeds(i, i + 1, shape.min_step) and self._exceeds(i + 1, i, shape.min_step):
                return "Two neighbouring settings differ by less than min_step. Lower it, or leave it out."
        return None

    def _exceeds(self, first: int, second: int, slack: float) -> bool:
        share = min(self.problem.delta, CHECK_LEVEL) * share_of_each(self.problem, len(self.indices))
        return bool(self.contest.test(int(first), np.array([second]), slack, -math.log(share)).cleared[0])


def _running_best(values: Array) -> Array:
    """For each place, the index of the greatest value up to it."""
    is_record = values >= np.maximum.accumulate(values)
    return np.maximum.accumulate(np.where(is_record, np.arange(len(values)), 0))
