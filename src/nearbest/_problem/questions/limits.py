"""Named metrics, and limits on their means."""

from collections.abc import Iterable
from typing import Any

from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.limits import Limit, metric_name
from nearbest._problem.questions.scope import Scope

SCOPE = Scope(
    "limits",
    ("a shape",),
    "Limits work with no shape, paired or not, and with prefer, items or top.",
)


def read_metric(metric: object) -> str | None:
    return None if metric is None else metric_name(metric)


def read(given: object, metric: str | None) -> tuple[Limit, ...]:
    if given is None:
        return ()
    limits: tuple[Any, ...] = tuple(given) if isinstance(given, Iterable) else (given,)
    if not all(isinstance(limit, Limit) for limit in limits):
        raise UsageTypeError(f"limits must be a list such as [Limit('size', at_most=5)], not {given!r:.60}.")
    if limits and metric is None:
        raise UsageError(
            "With limits, the trial returns a mapping of metrics. Say which to optimize, as in metric='time'."
        )
    names = [limit.metric for limit in limits]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"There are two limits on {twice[0]!r}. Give one, with both of its bounds.")
    return limits
