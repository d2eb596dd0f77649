"""The interfaces: between a study and its method, and between the default method and its allocators."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Generic, NamedTuple, Protocol, TypeVar

from numpy.random import default_rng

from nearbest._certificates.hopeless import ceiling
from nearbest._certificates.protocol import Certificate
from nearbest._data.tally import Tally
from nearbest._evidence.designs import design
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point
from nearbest._result.assessment import Assessment

C = TypeVar("C", bound=Certificate)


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

    def leader(self) -> tuple[Point, float] | None:
        """The point in the lead and its mean, if the method has one that is quick to find."""

    def split(self) -> dict[Point, float]:
        """How to divide the next period's traffic."""


class Allocator(ABC, Generic[C]):
    """Feeds one kind of certificate. Like it, it is built anew when the tally changes."""

    def __init__(self, certificate: C) -> None:
        self.certificate = certificate

    @classmethod
    def survey(cls, problem: Problem, tally: Tally) -> list[Point]:
        """The settings that get a first trial before anything else is decided. By default, all."""
        size, known = problem.space.size or 0, {*tally.points(), *tally.excluded}
        if len(known) >= size:
            return []
        # Where one trial may count against a setting, its place in the list must not set its time.
        order = (
            range(size)
            if ceiling(problem) is None
            else default_rng(problem.seed % 2**64).permutation(size).tolist()
        )
        return [point for point in order if point not in known]

    @classmethod
    def opening(cls, problem: Problem) -> int:
        """The trials that a new setting starts with."""
        return design(problem).opening(problem) if ceiling(problem) is None else 1

    @abstractmethod
    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        """The next round, given the trials asked for but not yet counted."""

    @abstractmethod
    def remaining(self, found: Assessment) -> float | None:
        """The trials still needed, roughly."""

    def forecast(self, found: Assessment) -> Assessment:
        """The findings, with whatever else further trials should buy."""
        return found

    def split(self) -> dict[Point, float] | None:
        """Shares of the next period's traffic, or `None` for equal ones."""
        return None

    @property
    def obstacle(self) -> str | None:
        """Why the search cannot end, if that is so."""
        return None

    @property
    def warnings(self) -> list[str]:
        return []
