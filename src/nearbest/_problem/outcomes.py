"""What a trial returns, checked before it can reach the evidence."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np

from nearbest._problem.assumptions import Bernoulli
from nearbest._problem.checks import whole
from nearbest._problem.errors import OutcomeError
from nearbest._problem.problem import Problem

LARGEST = 1e100  # sums of squares stay far from overflow


@dataclass(frozen=True)
class Summary:
    """`count` outcomes by their `mean` and sample `variance` (ddof 1; needed if the noise is estimated)."""

    count: int
    mean: float
    variance: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "count", whole("A summary's count", self.count))
        object.__setattr__(self, "mean", _number(self.mean))
        if self.count == 1:
            object.__setattr__(self, "variance", 0.0)
        elif self.variance is not None:
            object.__setattr__(self, "variance", _number(self.variance))
            if self.variance < 0:
                raise OutcomeError(f"A variance cannot be negative, and {self.variance:g} is.")


class Censored(float):
    """The time at which a run was cut short. Its outcome would have been no less."""


Outcomes = list[float] | Summary


def count_of(outcomes: Outcomes) -> int:
    return outcomes.count if isinstance(outcomes, Summary) else len(outcomes)


def check_outcome(problem: Problem, value: object) -> float:
    """One outcome as a float, still in the user's orientation."""
    number = value if type(value) is float and abs(value) <= LARGEST else _number(value)
    if isinstance(problem.noise, Bernoulli) and number not in (0, 1):
        raise OutcomeError(
            f"The outcome {number:g} is not 0 or 1, as Bernoulli requires. For shares, use Bounded(0, 1)."
        )
    _check_limits(problem, "outcome", number)
    return number


def check_outcomes(problem: Problem, given: object) -> Outcomes:
    """A number, several numbers or a `Summary`: all pass, or none."""
    if isinstance(given, Summary):
        return _check_summary(problem, given)
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return [check_outcome(problem, value) for value in given]
    return [check_outcome(problem, given)]


def _check_summary(problem: Problem, summary: Summary) -> Summary:
    if problem.paired:
        raise OutcomeError("Paired trials need one outcome for each seed. Return those instead of a Summary.")
    if summary.variance is None and problem.sigma is None:
        raise OutcomeError(
            "The noise is estimated, so a Summary needs its variance. Give it, or declare noise."
        )
    _check_limits(problem, "mean", summary.mean)
    return summary


def _check_limits(problem: Problem, what: str, number: float) -> None:
    if problem.best_outcome is not None and problem.sign * (number - problem.best_outcome) > 0:
        raise OutcomeError(
            f"The {what} {number!r} is better than best_outcome, which is {problem.best_outcome:g}. "
            "Correct that, or leave it out."
        )
    limits = problem.outcome_range
    if limits and not limits[0] <= number <= limits[1]:
        raise OutcomeError(
            f"The {what} {number!r} lies outside the declared bounds, {limits[0]:g} to {limits[1]:g}. "
            "Widen the bounds, or leave the noise to be estimated."
        )


def _number(value: object) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real | Decimal | np.bool_):
        raise OutcomeError(f"An outcome must be a number, not {value!r:.80}. Have the trial return one.")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not abs(number) <= LARGEST:
        raise OutcomeError(
            f"An outcome must be finite and at most {LARGEST:g} in size, not {number!r}. Mend the trial."
        )
    return number
