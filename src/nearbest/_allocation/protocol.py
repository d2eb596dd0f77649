"""The one interface between a study and whatever decides its trials."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from nearbest._problem.spaces import Point
from nearbest._result.assessment import Assessment


class Order(NamedTuple):
    """`trials` runs of one point or, in a paired study, that many blocks of all of `points`."""

    points: tuple[Point, ...]
    trials: int


class Method(Protocol):
    """A method is built on a problem and on the tally that the study fills.

    It is deterministic given the outcomes in the order asked, so replaying them restores it.
    """

    def observe(self, point: Point, count: int, mean: float) -> None:
        """Take note of outcomes that the tally has just counted, for a method that needs their order."""

    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        """The next trials, given those asked for but not yet counted. Empty if it must wait for them."""

    def finished(self) -> bool:
        """Whether it has certified, refuted or given up. Much cheaper than `assess`."""

    def assess(self) -> Assessment:
        """All that it can say now."""
