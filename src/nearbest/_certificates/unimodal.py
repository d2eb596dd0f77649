"""The certificate for means that rise to a peak and then fall.

A setting proved lower than the pick is a *witness*: were the peak at or beyond it, it would be no lower. So
the nearest witness on each side brackets the peak, and inside the bracket the pick must clear every setting,
as if there were no shape. Claims, and their shares of δ:

- level and rivals: as in `unordered.py`, with j a peak.
- witnesses (a tenth, divided among the settings): none is ever wrongly proved lower than a leader.

A known `min_step` raises the shortfall at which a setting is tested to that step times its distance.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from nearbest._certificates.budget import FEW, setting_weight
from nearbest._certificates.hopeless import Wager
from nearbest._certificates.unordered import STRICTLY, Unordered
from nearbest._evidence.contrasts import Test
from nearbest._problem.assumptions import Unimodal as Declared
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

WITNESS_FRACTION = 0.1  # a witness is usually far below the pick, so it needs little
_WIDEST_CROWD = 16


class Unimodal(Unordered):
    @classmethod
    def weight_and_crowd(cls, problem: Problem, tried: int) -> tuple[float, int]:
        weight, crowd = super().weight_and_crowd(problem, tried)
        few = (problem.space.size or 1) <= FEW
        return weight if few else setting_weight(problem, tried), min(crowd, _WIDEST_CROWD)

    def fractions(self) -> dict[str, float]:
        fractions = super().fractions()
        bet = {"hopeless witnesses": WITNESS_FRACTION / 2} if "hopeless" in fractions else {}
        return {"witnesses": WITNESS_FRACTION / (1 + len(bet)), **bet, **fractions}

    def wager(self, witnesses: Array | None = None) -> Wager | None:
        """`witnesses` are to be proved lower, and not only cleared."""
        if (wager := super().wager()) and witnesses is not None:
            wager.shortfall[witnesses] = self.climb(witnesses)
            wager.threshold[witnesses] = self.budget.threshold("hopeless witnesses", self.each)
        return wager

    @cached_property
    def indices(self) -> Array:
        """The tried settings' places in the space."""
        return np.array(self.contrasts.points, dtype=np.int64)

    def climb(self, settings: Array) -> Array:
        """The least that the means must gain from the pick to each setting, if the peak is at or past it."""
        shape = self.problem.shape
        step = shape.min_step if isinstance(shape, Declared) else None
        return np.asarray(
            (step or 0.0) * np.abs(self.indices[settings] - self.indices[self.leader]) + STRICTLY
        )

    def against(self, rivals: Array, shortfall: Array | float) -> Test:
        return super().against(rivals, np.maximum(self.climb(rivals), shortfall))

    @cached_property
    def falls(self) -> Test:
        """The test of all `others` as witnesses."""
        threshold = self.budget.threshold("witnesses", self.each)
        test = self.contrasts.test(self.leader, self.others, climb := self.climb(self.others), threshold)
        return self._with_bet(test, self.others, climb, "hopeless witnesses", self.each)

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

    def findings(self) -> Assessment:
        return replace(super().findings(), region=self.bracket)

    def _untried_points(self) -> list[Point]:
        return []  # they may number a billion; `region` stands for them

    def _valley(self) -> str | None:
        """Look for a setting that is lower than one on each side of it."""
        mean, error = self.contrasts.mean, self.contrasts.error
        # Few trials make some errors look small by luck, so try several ideas of what is clearly higher.
        for caution in (2, 10):
            floor = mean - caution * error
            left, right = _running_best(floor), len(mean) - 1 - _running_best(floor[::-1])[::-1]
            depth = np.minimum(floor[left], floor[right]) - mean - caution * error
            dip = int(np.argmax(depth))
            if (
                depth[dip] > 0
                and self._exceeds(left[dip], dip, STRICTLY)
                and self._exceeds(right[dip], dip, STRICTLY)
            ):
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
        mean, error = self.contrasts.mean, self.contrasts.error
        room = shape.min_step - np.abs(np.diff(mean)) - 2 * (error[1:] + error[:-1])
        for i in np.flatnonzero((np.diff(self.indices) == 1) & (room > 0))[:3].tolist():
            if self._exceeds(i, i + 1, shape.min_step) and self._exceeds(i + 1, i, shape.min_step):
                return "Two neighbouring settings differ by less than min_step. Lower it, or leave it out."
        return None

    def _exceeds(self, first: int, second: int, slack: float) -> bool:
        threshold = -np.log(self.budget.checks * self.each)
        return bool(self.contrasts.test(int(first), np.array([second]), slack, threshold).cleared[0])


def _running_best(values: Array) -> Array:
    """For each place, the index of the greatest value up to it."""
    is_record = values >= np.maximum.accumulate(values)
    return np.maximum.accumulate(np.where(is_record, np.arange(len(values)), 0))
