"""What happens in a study. Applying its events in order restores it; docs/study-file.md lists them."""

from typing import Any, Literal, NamedTuple

from nearbest._problem.outcomes import Outcomes, Summary

Kind = Literal["start", "terms", "ask", "tell", "fail", "drop", "add", "sheet", "stop"]


class Event(NamedTuple):
    """A lone outcome is kept in `value`, since most events hold nothing else and JSON is slow to read."""

    kind: Kind
    request: int = 0
    trial: int = 0
    value: float | None = None
    facts: Any = None

    @classmethod
    def of(cls, kind: Kind, outcomes: Outcomes, request: int = 0, trial: int = 0, **facts: Any) -> "Event":
        if isinstance(outcomes, Summary):
            return cls(kind, request, trial, None, facts | vars(outcomes))
        if len(outcomes) == 1:
            return cls(kind, request, trial, outcomes[0], facts or None)
        return cls(kind, request, trial, None, facts | {"outcomes": outcomes})

    @property
    def outcomes(self) -> Outcomes:
        if self.value is not None:
            return [self.value]
        if "outcomes" in self.facts:
            return list(self.facts["outcomes"])
        return Summary(self.facts["count"], self.facts["mean"], self.facts["variance"])


class Run(NamedTuple):
    """Events of one kind with one outcome each: (request, trial, outcome) or, to add, (point, outcome)."""

    kind: Literal["tell", "add"]
    rows: list[Any]
