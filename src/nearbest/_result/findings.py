"""What a result holds, apart from how it is shown. Words and pictures are made from `Findings`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from nearbest._problem.problem import Problem
from nearbest._problem.product import Product
from nearbest._problem.spaces import Options, Point
from nearbest._result.assessment import Assessment, Verdict
from nearbest._result.notation import Notation

Reason = Literal[
    "certified",
    "budget",
    "interrupted",
    "failed",
    "shape-refuted",
    "running",
    "insufficient-data",
    "infeasible",
]


@dataclass(frozen=True)
class Row:
    """One tried setting: its number of trials, their mean, and an interval for its true mean.

    With `quantile`, `mean` and the interval are of that quantile. `metrics` has each named metric's mean.
    """

    setting: Any
    count: int
    mean: float
    low: float
    high: float
    metrics: Mapping[str, float] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class ChangeRow:
    """A setting's mean less the baseline's, as a fraction of the baseline's if `within` is relative.

    The true change lies from `low` to `high`. `verdict` is `"better"` or `"worse"` (by more than half the
    tolerance), `"same"` (within the tolerance either way) or `"undecided"`.
    """

    setting: Any
    estimate: float
    low: float
    high: float
    verdict: Verdict


class Margin(NamedTuple):
    """By how much the pick is better than the runner-up, in the outcome's unit, with an interval."""

    runner_up: Any
    estimate: float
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
    origin: Origin | None
    notation: Notation
    excluded: tuple[Point, ...]  # the points that failed

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the labels alone: what a trial is given may be a model, and a condition a lambda."""
        return Source, (replace(self.problem, space=_labels_of(self.problem.space)), *self[1:])


def _labels_of(space: Any) -> Any:
    if isinstance(space, Product):
        return Product({name: _labels_of(knob) for name, knob in space.knobs.items()}, None, space.listed)
    return Options(space.labels, space.labels, space.knob) if type(space) is Options else space


@dataclass(frozen=True, repr=False)
class Findings:
    """The fields of a `Result`, which documents them."""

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
    margin: Margin | None = None
    metrics: Mapping[str, float] = field(default_factory=dict, hash=False)
    top: float | None = None
