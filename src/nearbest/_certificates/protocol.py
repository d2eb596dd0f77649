"""What every question provides."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

from nearbest._certificates.budget import ErrorBudget
from nearbest._certificates.hopeless import Wager
from nearbest._data.tally import Tally
from nearbest._evidence.contrasts import Contrasts, Test
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array
from nearbest._result.assessment import Assessment


class Claims(NamedTuple):
    """That none of `rivals` is far above `leader`. Both are indices into `contrasts.points`."""

    contrasts: Contrasts
    leader: int
    rivals: Array
    test: Test
    threshold: float
    tolerance: float  # in the outcome's unit: a rival's distance is expected to end no smaller than this
    wager: Wager | None = None  # another way to clear them


class Certificate(ABC):
    """What one tally proves. It is built anew when the tally changes, and keeps nothing else."""

    #: Whether it only compares settings, so that a lone one is certified with no trials.
    only_compares = False

    problem: Problem
    tally: Tally
    budget: ErrorBudget

    @classmethod
    @abstractmethod
    def of(cls, problem: Problem, tally: Tally) -> Self | None:
        """`None` while there is nothing to say."""

    @classmethod
    @abstractmethod
    def is_exact(cls, problem: Problem) -> bool:
        """Whether it is proved for the stated noise and shape, with nothing estimated."""

    @property
    @abstractmethod
    def certified(self) -> bool:
        """Whether all its claims hold. This is asked after every round, so it should be quick."""

    @abstractmethod
    def assess(self) -> Assessment:
        """All that it can say."""

    @property
    def refutation(self) -> str | None:
        """Why the data contradict what was declared, if they do."""
        return None

    @property
    def obstacle(self) -> str | None:
        """Why no number of further trials can bring a certificate, if that is so."""
        return None

    def claims(self) -> list[Claims]:
        """Its claims on pairs of settings. `PairwiseAllocator` feeds those that are not yet cleared."""
        return []
