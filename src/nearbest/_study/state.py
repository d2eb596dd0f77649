"""All that a study knows. Only events change it, so a study read from its file is the one that wrote it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from nearbest._allocation.registry import make_method
from nearbest._data.tally import Tally
from nearbest._problem.budget import Budget
from nearbest._problem.outcomes import Summary
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point
from nearbest._problem.tolerance import Tolerance
from nearbest._result.assessment import Assessment
from nearbest._result.notation import counted
from nearbest._result.result import Reason, Result, make_result
from nearbest._store.events import Event, Run
from nearbest._study.ledger import Ledger, Span
from nearbest._study.requests import affordable, gather, lay_out, lay_out_blocks

_MOST_NAMED = 5


@dataclass(frozen=True)
class Terms:
    """What may change during a study. A `deadline`, in Unix time, takes the place of the time budget."""

    within: Tolerance
    budget: Budget
    deadline: float | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def event(self) -> Event:
        return Event("terms", facts=asdict(self))

    @classmethod
    def of(cls, facts: dict[str, Any]) -> "Terms":
        within, budget = Tolerance(**facts["within"]), Budget(**facts["budget"])
        return cls(within, budget, facts["deadline"], facts["options"])


class State:
    """`terms` are the latest. The method is built for their tolerance, and a new one needs a new state."""

    def __init__(self, problem: Problem, seed: int, terms: Terms) -> None:
        self.problem, self.seed, self.terms = replace(problem, tolerance=terms.within, seed=seed), seed, terms
        self.tally = Tally.for_problem(problem)
        self.method = make_method(self.problem, self.tally)
        self.ledger = Ledger(self.problem, self.tally, self.method)
        self.failures = 0
        self.stopped: Reason | None = None  # why the last run ended, if nothing has happened since
        self.sheets: list[dict[str, Any]] = []
        self._blocks = 0
        self._left_out = 0
        self._causes: dict[Point, str] = {}

    def apply(self, event: Event) -> None:
        kind, request, trial, _, facts = event
        if kind == "tell":
            self.ledger.tell(request, trial, event.outcomes)
        elif kind == "ask":
            self.ledger.count(facts["counted"])
            self.ledger.enter(facts)
            self._blocks += sum(len(order.get("seeds", ())) for order in facts["orders"])
        elif kind == "add":
            self.ledger.add([(facts["point"], event.outcomes)])
        elif kind == "fail":
            self._fail(request, trial, **facts)
        elif kind == "drop":
            self.ledger.trials += facts["count"]
            self.ledger.dropped[request] -= facts["count"]
        elif kind == "sheet":
            self.sheets.append(facts)
        elif kind == "terms":
            self.terms = replace(Terms.of(facts), within=self.terms.within)
            if self.stopped == "certified":
                return
        elif kind not in ("start", "stop"):
            raise ValueError(f"an event of the unknown kind {kind!r}")
        self.stopped = facts["reason"] if kind == "stop" else None

    def apply_run(self, run: Run) -> None:
        """The same as applying the events one by one."""
        if run.kind == "tell":
            self.ledger.tell_lone(run.rows)
        else:
            self.ledger.add((point, [outcome]) for point, outcome in run.rows)
        self.stopped = None

    @property
    def room(self) -> int | None:
        """How many more trials the budget allows."""
        limit = self.terms.budget.trials
        return None if limit is None else max(limit - self.ledger.trials, 0)

    @property
    def hopeless(self) -> bool:
        return len(self.tally.excluded) == self.problem.space.size

    def finished(self) -> bool:
        self.ledger.count()
        return self.hopeless or self.method.finished()

    def out_of_trials(self) -> bool:
        """Whether the budget is spent, or what is left of it cannot pay for a block."""
        room, problem = self.room, self.problem
        if not room or self.ledger.owed or not problem.paired or room >= (problem.space.size or room + 1):
            return room == 0
        return not self.finished() and not affordable(self.method.propose({}), room)

    def affordable_spans(self) -> Iterator[Span]:
        """The unanswered trials, as far as the budget goes: failures or traffic may have used some up."""
        room = self.ledger.owed if self.room is None else self.room
        for span in self.ledger.spans():
            if room < span.size:
                span = span._replace(size=room, seeds=span.seeds and span.seeds[:room])
            if not room:
                return
            room -= span.size
            yield span

    def next_round(self, least: int = 0) -> Event | None:
        """An `ask` event for the trials that the method wants next, as far as the budget allows."""
        ledger, problem = self.ledger, self.problem
        ledger.count()
        if least and problem.method == "auto":
            orders = gather(self.method, ledger.uncounted(), least)
        else:
            orders = self.method.propose(ledger.uncounted())
        orders = affordable(orders, None if self.room is None else max(self.room - ledger.owed, 0))
        if not orders:
            return None
        laid = (
            lay_out_blocks(orders, self.seed, self._blocks, problem.batched)
            if problem.paired
            else lay_out(orders)
        )
        return Event("ask", ledger.requests + 1, facts={"counted": ledger.counted, "orders": laid})

    def result(self, otherwise: Reason) -> Result:
        self.ledger.count()
        return make_result(
            self.problem,
            Assessment() if self.hopeless else self.method.assess(),
            otherwise="failed" if self.hopeless else otherwise,
            trials=self.ledger.trials,
            failures=self.failures,
            warnings=self._warnings(otherwise == "failed"),
        )

    def _fail(self, request: int, trial: int, count: int, cause: str, action: str | float) -> None:
        self.failures += count
        if not isinstance(action, str):
            compact = count > 1 and not self.problem.paired
            self.ledger.tell(request, trial, Summary(count, action, 0.0) if compact else [action] * count)
            return
        self.ledger.trials += count
        if action == "exclude":
            point = self.ledger.point(request)
            self._causes.setdefault(point, cause)
            self.ledger.exclude(point)
            self.ledger.dropped[request] -= count
        else:
            self._left_out += count

    def _warnings(self, failed: bool) -> list[str]:
        found = [
            f"{self.problem.space.label(point)!r} failed and was excluded: {cause}"
            for point, cause in list(self._causes.items())[:_MOST_NAMED]
        ]
        if len(self._causes) > _MOST_NAMED:
            found.append(f"{counted(len(self._causes) - _MOST_NAMED, 'more setting')} failed and went too.")
        if self._left_out and not failed:
            found.append(f"{counted(self._left_out, 'trial')} failed earlier. The means leave failures out.")
        return found
