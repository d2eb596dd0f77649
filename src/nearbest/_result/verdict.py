"""A result in plain words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nearbest._problem.budget import Budget
from nearbest._result.notation import Notation

if TYPE_CHECKING:
    from nearbest._result.result import Result


@dataclass(frozen=True)
class Occasion:
    """What the caller knows of the run behind a result."""

    budget: Budget | None = None
    pace: float | None = None  # seconds a trial
    resume: str | None = None  # a command that carries on, to which a budget is added
    advice: str | None = None  # otherwise, how to carry on


def verdict(
    result: "Result",
    notation: Notation | None = None,
    occasion: Occasion | None = None,
    *,
    warnings: bool = True,
) -> str:
    return (
        f"{result.reason} after {result.trials:,} trials: {result.best}, within {result.gap:.3g} of the best"
    )
