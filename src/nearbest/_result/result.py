"""The answer, in the user's terms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from nearbest._problem.assumptions import Normal, SubGaussian
from nearbest._problem.problem import Problem
from nearbest._result.assessment import Assessment
from nearbest._result.verdict import verdict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Reason = Literal[
    "certified", "budget", "interrupted", "failed", "shape-refuted", "running", "insufficient-data"
]

_SUBSTITUTED = (
    "Failures were counted as a number, and the declared noise may not cover that. "
    "Declare bounds that hold it, or leave the noise to be estimated."
)


@dataclass(frozen=True)
class Row:
    """One tried setting: its number of trials, their mean, and an interval for its true mean."""

    setting: Any
    count: int
    mean: float
    low: float
    high: float


class Need(NamedTuple):
    """More trials to run of one setting."""

    setting: Any
    trials: int


class Origin(NamedTuple):
    """What sets a result from a log apart."""

    open_ended: bool = False  # no tolerance was asked for; the problem's is then 0
    planned: bool = False  # the bound is for sample sizes that were fixed beforehand
    advice: str | None = None  # how to carry on


class Source(NamedTuple):
    """What a result was made from, for verdicts and pictures."""

    problem: Problem
    assessment: Assessment
    origin: Origin | None = None


@dataclass(frozen=True, repr=False)
class Result:
    """A pick and what the data prove about it.

    Attributes:
        best: The pick (its label, for a mapping), or `None` before any trial.
        estimate: Its estimated mean.
        interval: An interval for that mean which allows for its having been picked.
        certified: Whether the pick is within the tolerance of the best, at the confidence asked for.
        gap: The tolerance that the data support: a fraction if `within` is relative, `inf` if none.
        reason: Why the run stopped, or `"running"`.
        guarantee: `"exact"` if proved for the stated noise and shape; `"approximate"` if noise is estimated.
        trials: Trials spent, failed ones included.
        failures: Trials that failed.
        remaining: An estimate of the trials still needed, or `None` where there is none.
        next_trials: From `certify`, how to share out those trials, as (setting, trials) pairs, largest first.
        contenders: The settings that could still be best. With a shape, the tried ones.
        region: With a shape, the first and last setting of the stretch that could hold the best.
        table: A row for each tried setting.
        warnings: What the user should know.
    """

    best: Any
    estimate: float
    interval: tuple[float, float]
    certified: bool
    gap: float
    reason: Reason
    guarantee: Literal["exact", "approximate"]
    trials: int
    failures: int
    remaining: int | None
    next_trials: tuple[Need, ...]
    contenders: tuple[Any, ...]
    region: tuple[Any, Any] | None
    table: tuple[Row, ...]
    warnings: tuple[str, ...]
    _source: Source = field(compare=False)

    def __repr__(self) -> str:
        return verdict(self)

    def _repr_html_(self) -> str:
        from nearbest._report.page import fragment

        return fragment(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the means, or a knob's curve, on Matplotlib axes (by default new ones), and return those."""
        from nearbest._report.plot import plot

        return plot(self, ax)

    def to_dict(self) -> dict[str, Any]:
        """The result and its question as strict JSON values. A missing bound is `None`."""
        problem = self._source.problem
        found = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        asked: dict[str, Any] = {
            "direction": problem.direction,
            "within": str(problem.tolerance) if problem.tolerance.relative else problem.tolerance.size,
            "confidence": problem.confidence,
        }
        if self._source.origin and self._source.origin.open_ended:
            asked["within"] = None
        return {name: _plain(value) for name, value in (found | asked).items()}


def _plain(value: object) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Row):
        value = vars(value)
    if isinstance(value, Need):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return getattr(value, "__name__", None) or str(value)


def make_result(
    problem: Problem,
    assessment: Assessment,
    *,
    otherwise: Reason,
    trials: int,
    failures: int = 0,
    warnings: Sequence[str] = (),
    next_trials: Sequence[Need] = (),
    origin: Origin | None = None,
) -> Result:
    """Translate an assessment. `otherwise` is the reason unless the assessment itself settles the matter."""
    label, sign = problem.space.label, problem.sign

    def oriented(low: float, high: float) -> tuple[float, float]:
        return (float(low), float(high)) if sign > 0 else (-float(high), -float(low))

    exact = assessment.exact
    if failures and isinstance(problem.on_failure, float) and isinstance(problem.noise, SubGaussian | Normal):
        exact, warnings = False, [*warnings, _SUBSTITUTED]
    reason = otherwise
    if assessment.refuted:
        reason = "shape-refuted"
    elif otherwise != "failed" and (assessment.certified or assessment.stuck):
        reason = "certified" if assessment.certified else "insufficient-data"
    return Result(
        best=None if assessment.pick is None else label(assessment.pick),
        estimate=sign * float(assessment.estimate),
        interval=oriented(*assessment.interval),
        certified=reason == "certified",
        gap=float(assessment.gap),
        reason=reason,
        guarantee="exact" if exact else "approximate",
        trials=trials,
        failures=failures,
        remaining=0 if reason == "certified" else assessment.remaining,
        next_trials=tuple(next_trials),
        contenders=tuple(map(label, assessment.contenders)),
        region=assessment.region and (label(assessment.region[0]), label(assessment.region[1])),
        table=tuple(
            Row(label(row.point), int(row.trials), sign * float(row.mean), *oriented(row.low, row.high))
            for row in assessment.table
        ),
        warnings=(*warnings, *assessment.warnings),
        _source=Source(problem, assessment, origin),
    )
