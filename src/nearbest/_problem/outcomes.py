"""What a trial returns, checked before it can reach the evidence."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np

from nearbest._problem.assumptions import Bernoulli, Deterministic, Noise, range_of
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


class Measured(float):
    """The optimized metric of a trial that gave several. `metrics` has them all."""

    metrics: dict[str, float]
    censored: bool

    @classmethod
    def of(cls, value: float, metrics: dict[str, float]) -> "Measured":
        outcome = cls(value)
        outcome.metrics, outcome.censored = metrics, isinstance(value, Censored)
        return outcome


Outcomes = list[float] | Summary


def count_of(outcomes: Outcomes) -> int:
    return outcomes.count if isinstance(outcomes, Summary) else len(outcomes)


def is_censored(outcome: object) -> bool:
    return isinstance(outcome, Censored) or (isinstance(outcome, Measured) and outcome.censored)


def is_failure(problem: Problem, value: object) -> bool:
    """Whether the trial gave NaN or an infinity, for its outcome or for a metric that must be known."""
    needed = [value.get(name) for name in problem.needed_metrics] if isinstance(value, Mapping) else [value]
    return any(map(_is_void, needed))


def check_outcome(problem: Problem, value: object) -> float:
    """One outcome as a float, still in the user's orientation."""
    if problem.metric is not None:
        return _check_metrics(problem, problem.metric, value)
    return _check_value(problem, value)


def check_outcomes(problem: Problem, given: object) -> Outcomes:
    """A number, several numbers or a `Summary`: all pass, or none."""
    if isinstance(given, Summary):
        return _check_summary(problem, given)
    return [check_outcome(problem, value) for value in each_outcome(given)]


def each_outcome(given: object) -> list[object]:
    """One outcome or several, unchecked. A mapping of metrics is one."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping):
        return list(given)
    return [given]


def _check_value(problem: Problem, value: object) -> float:
    number = value if type(value) is float and abs(value) <= LARGEST else _number(value)
    if isinstance(value, Censored):
        number = Censored(number)
    _check_noise(problem.noise, number)
    _check_best(problem, "outcome", number)
    return number


def _check_metrics(problem: Problem, optimized: str, given: object) -> Measured:
    """A metric that is neither optimized nor limited may be absent, None or NaN."""
    if isinstance(given, Measured):
        given = {**given.metrics, optimized: Censored(given) if given.censored else float(given)}
    needed = problem.needed_metrics
    if not isinstance(given, Mapping):
        raise OutcomeError(
            f"An outcome must be a mapping with {' and '.join(map(repr, needed))}, not {given!r:.80}. "
            "Have the trial return one."
        )
    if missing := [name for name in needed if name not in given]:
        raise OutcomeError(
            f"The metric {missing[0]!r} is missing: the outcome has {list(given)!r:.200}. "
            "Have the trial return it, or correct its name."
        )
    metrics, noises = {}, {limit.metric: limit.noise for limit in problem.limits}
    for name, value in given.items():
        if name in needed or not (value is None or _is_void(value)):
            try:
                metrics[str(name)] = _check_value(problem, value) if name == optimized else _number(value)
                _check_noise(noises.get(name), metrics[str(name)])
            except OutcomeError as error:
                raise OutcomeError(f"In the metric {name!r}: {error}") from None
    return Measured.of(metrics[optimized], {name: float(value) for name, value in metrics.items()})


def _check_summary(problem: Problem, summary: Summary) -> Summary:
    for needs_each, cause in (
        (problem.paired, "Paired trials need one outcome for each seed"),
        (problem.items, "A pool needs one outcome for each item"),
        (problem.quantile, "A quantile needs the outcomes themselves"),
        (problem.metric, "Named metrics need a mapping for each trial"),
    ):
        if needs_each:
            raise OutcomeError(f"{cause}. Return those instead of a Summary.")
    if summary.variance is None and problem.sigma is None and problem.noise != Deterministic():
        raise OutcomeError(
            "The noise is estimated, so a Summary needs its variance. Give it, or declare noise."
        )
    _check_range(problem.noise, "mean", summary.mean)
    _check_best(problem, "mean", summary.mean)
    return summary


def _check_noise(noise: Noise | None, number: float) -> None:
    if noise is None:
        return
    if isinstance(noise, Bernoulli) and number not in (0, 1):
        raise OutcomeError(
            f"The outcome {number:g} is not 0 or 1, as Bernoulli requires. For shares, use Bounded(0, 1)."
        )
    _check_range(noise, "outcome", number)


def _check_range(noise: Noise | None, what: str, number: float) -> None:
    bounds = range_of(noise)
    if bounds and not bounds[0] <= number <= bounds[1]:
        raise OutcomeError(
            f"The {what} {number!r} lies outside the declared bounds, {bounds[0]:g} to {bounds[1]:g}. "
            "Widen the bounds, or leave the noise to be estimated."
        )


def _check_best(problem: Problem, what: str, number: float) -> None:
    if problem.best_outcome is not None and problem.sign * (number - problem.best_outcome) > 0:
        raise OutcomeError(
            f"The {what} {number!r} is better than best_outcome, which is {problem.best_outcome:g}. "
            "Correct that, or leave it out."
        )


def _is_void(value: object) -> bool:
    return isinstance(value, Real) and (value != value or abs(value) == math.inf)


def _number(value: object) -> float:
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real | Decimal | np.bool_):
        otherwise = ", or say which to optimize with metric" * isinstance(value, Mapping)
        raise OutcomeError(
            f"An outcome must be a number, not {value!r:.80}. Have the trial return one{otherwise}."
        )
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not abs(number) <= LARGEST:
        raise OutcomeError(
            f"An outcome must be finite and at most {LARGEST:g} in size, not {number!r}. Mend the trial."
        )
    return number
