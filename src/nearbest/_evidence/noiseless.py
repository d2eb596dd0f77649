"""Contrasts between deterministic outcomes, which are simply their differences."""

import numpy as np

from nearbest._data.blocks import ROUNDING
from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Contrasts, Test
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point


class Noiseless(Contrasts):
    """A rival exactly at the shift is cleared too: no claim is wrong there, and ties must end."""

    def __init__(
        self, problem: Problem, tally: Tally, points: list[Point], weight: float, crowd: int
    ) -> None:
        super().__init__(problem, tally, points, weight, crowd)
        self.mean = self.streams.mean
        self.error = np.full(len(points), 1e-15 * np.abs(self.mean).max() + 1e-100)
        self.own_variance = self.variance = self.error**2
        self.fewest = np.ones(len(points))

    @classmethod
    def drift(cls, problem: Problem, tally: Tally) -> float:
        return 0.0

    @classmethod
    def opening(cls, problem: Problem) -> int:
        return 1

    @property
    def refutation(self) -> str | None:
        return varying(self.problem, self.tally, self.points)

    def _test(self, leader: int, rivals: Array, shift: Array, threshold: float, peak: float | None) -> Test:
        distance, size = self.mean[leader] - self.mean[rivals] + shift, self.streams.size[rivals]
        return Test(
            distance >= 0, 0 * size - 1, distance, self.variance[rivals], size, self.fewest[rivals], 0 * size
        )


def varying(problem: Problem, tally: Tally, points: list[Point]) -> str | None:
    """Why the outcomes are not deterministic after all, if some setting's differ."""
    streams = tally.moments(points)
    differ = np.flatnonzero(np.sqrt(streams.variance) > ROUNDING * np.abs(streams.mean))
    if not differ.size:
        return None
    return (
        f"{problem.space.label(points[differ[0]])!r} gave different outcomes, so it is not deterministic. "
        "Leave the noise to be estimated."
    )
