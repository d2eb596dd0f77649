"""`maximize` and `minimize`."""

from typing import Required, TypedDict, Unpack

from nearbest._problem.assumptions import Noise, Shape
from nearbest._problem.budget import Duration
from nearbest._problem.problem import OnFailure
from nearbest._result.result import Result
from nearbest._runners.inline import Trial, run_inline
from nearbest._study.study import Study


class Keywords(TypedDict, total=False):
    within: Required[float | str]
    confidence: float
    shape: Shape | str | None
    noise: Noise | None
    rarest: float | None
    best_mean: float | None
    paired: bool
    batched: bool
    method: str
    max_trials: int | None
    max_time: Duration | None
    on_failure: OnFailure
    seed: int | None


def maximize(trial: Trial, space: object, **keywords: Unpack[Keywords]) -> Result:
    """Find a setting whose mean outcome is within `within` of the highest, and certify it."""
    return run_inline(Study(space, direction="maximize", **keywords), trial)


def minimize(trial: Trial, space: object, **keywords: Unpack[Keywords]) -> Result:
    """Find a setting whose mean outcome is within `within` of the lowest, and certify it."""
    return run_inline(Study(space, direction="minimize", **keywords), trial)
