"""What happens in a study. Applying its events in order restores it; docs/study-file.md lists them."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from nearbest._problem.outcomes import Censored, Measured, Outcomes, Summary, is_censored

Kind = Literal["start", "terms", "ask", "tell", "fail", "drop", "add", "sheet", "stop", "split", "period"]


class Event(NamedTuple):
    """A lone outcome is kept in `value`, since most events hold nothing else and JSON is slow to read."""

    kind: Kind
    request: int = 0
    trial: int = 0
    value: float | None = None
    facts: Any = None

    @classmethod
    def of(cls, kind: Kind, outcomes: Outcomes, request: int = 0, trial: int = 0, **facts: Any) -> "Event":
        if isinstance(outcomes, list) and len(outcomes) == 1 and type(outcomes[0]) is float:
            return cls(kind, request, trial, outcomes[0], facts or None)
        return cls(kind, request, trial, None, facts | describe_outcomes(outcomes))

    @property
    def outcomes(self) -> Outcomes:
        return restore_outcomes(self.facts) if self.value is None else [self.value]

    @property
    def is_censored(self) -> bool:
        return self.kind in ("tell", "add") and bool(self.facts) and "censored" in self.facts


def describe_outcomes(outcomes: Outcomes) -> dict[str, Any]:
    """Outcomes of which some were cut short go under a key of their own, so that no reader overlooks it."""
    if isinstance(outcomes, Summary):
        return dict(vars(outcomes))
    facts: dict[str, Any] = {"outcomes": outcomes}
    if set(map(type, outcomes)) <= {float}:
        return facts
    if any(map(is_censored, outcomes)):
        facts = {"censored": [[outcome, is_censored(outcome)] for outcome in outcomes]}
    if metrics := [outcome.metrics for outcome in outcomes if isinstance(outcome, Measured)]:
        facts["metrics"] = metrics
    return facts


def restore_outcomes(facts: Mapping[str, Any]) -> Outcomes:
    if "count" in facts:
        return Summary(facts["count"], facts["mean"], facts["variance"])
    if "censored" in facts:
        values = [Censored(value) if cut else value for value, cut in facts["censored"]]
    else:
        values = list(facts["outcomes"])
    return list(map(Measured.of, values, facts["metrics"])) if "metrics" in facts else values


class Run(NamedTuple):
    """Events of one kind with one outcome each: (request, trial, outcome) or, to add, (point, outcome)."""

    kind: Literal["tell", "add"]
    rows: list[Any]
