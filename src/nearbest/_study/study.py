"""A search whose loop belongs to the caller."""

import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from nearbest._problem.assumptions import Deterministic, Noise, Shape
from nearbest._problem.budget import Budget, Duration
from nearbest._problem.checks import whole
from nearbest._problem.errors import OutcomeError, TrialError, UsageError
from nearbest._problem.limits import Limit
from nearbest._problem.outcomes import Outcomes, Summary, check_outcomes, count_of
from nearbest._problem.problem import Direction, OnFailure, Problem, make_problem
from nearbest._problem.spaces import Options, Point
from nearbest._result.result import Reason, Result
from nearbest._store.events import Event
from nearbest._store.journal import Journal, StoragePath
from nearbest._store.problems import tightened
from nearbest._study import answers
from nearbest._study.answers import Answer, Failure
from nearbest._study.interrupts import Hold
from nearbest._study.keeper import Keeper
from nearbest._study.ledger import Span
from nearbest._study.requests import Request
from nearbest._study.signatures import checked
from nearbest._study.state import State, Terms

Told = float | Iterable[float] | Summary

MOST_AT_ONCE = 10**7  # paired trials in one call of `ask`; each has its own seed
MOST_COUNTED = 10**12  # unpaired trials asked for or added at once; more is a slip, and a file never forgets


class Study:
    """Ask what to try, run it wherever you like, and tell the outcomes.

    The keywords are those of `maximize`, with a `direction` of `"maximize"` or `"minimize"`. With `storage`,
    every change is in that file before the call returns, and any number of threads and processes may share
    the study. If the file holds the same problem already, the study carries on under the budgets given here.
    """

    @checked
    def __init__(
        self,
        space: object,
        *,
        direction: Direction,
        within: float | str,
        confidence: float = 0.95,
        shape: Shape | str | None = None,
        noise: Noise | None = None,
        rarest: float | None = None,
        best_mean: float | None = None,
        paired: bool = False,
        batched: bool = False,
        method: str = "auto",
        max_trials: int | None = None,
        max_time: Duration | None = None,
        on_failure: OnFailure = "stop",
        seed: int | None = None,
        storage: StoragePath | None = None,
        best_outcome: float | None = None,
        quantile: float | None = None,
        baseline: object = None,
        periods: bool = False,
        items: Iterable[Any] | int | None = None,
        metric: str | None = None,
        limits: Iterable[Limit] | None = None,
        prefer: Mapping[Any, float] | Callable[[Any], float] | None = None,
        top: float | str | None = None,
        start: Iterable[Any] | None = None,
    ) -> None:
        ours = ("self", "max_trials", "max_time", "seed", "storage")
        keywords = {name: value for name, value in locals().items() if name not in ("ours", *ours)}
        problem = make_problem(**keywords)
        terms = Terms(problem.tolerance, Budget.parse(max_trials, max_time))
        seed = secrets.randbits(63) if seed is None else whole("seed", seed, least=0)
        self._keeper = Keeper(State(problem, seed, terms), {})
        self._started = time.monotonic()
        _check_ending(problem, terms)
        if storage is not None:
            self._store(storage)

    @classmethod
    @checked
    def load(
        cls,
        path: StoragePath,
        *,
        within: float | str | None = None,
        max_trials: int | None = None,
        max_time: Duration | None = None,
    ) -> Self:
        """Carry on with the study in a file, if wanted with a smaller tolerance or another budget.

        `max_trials` counts the earlier trials too; `max_time` counts from now. Where the space was a mapping
        to objects that are not JSON values, requests give the labels in their place.
        """
        given = Budget.parse(max_trials, max_time)
        study = cls.__new__(cls)
        study._keeper = Keeper.load(Journal(path))
        problem, old = study._problem, study._keeper.state.terms
        terms = replace(
            old,
            within=old.within if within is None else tightened(problem, within).tolerance,
            budget=Budget(given.trials or old.budget.trials, given.seconds or old.budget.seconds),
            deadline=time.time() + given.seconds if given.seconds and old.deadline else old.deadline,
        )
        _check_ending(problem, terms)
        study._carry_on(None if terms == old else terms)
        return study

    @property
    def seed(self) -> int:
        """The seed of the blocks' order and of their seeds. Give it again to repeat the study."""
        return self._keeper.state.seed

    @property
    def done(self) -> bool:
        """Whether there is nothing more to run: the question is settled or the budget is spent."""
        with self._look() as state:
            return self._is_done(state)

    def ask(self, *, more: bool = False, at_least: int | None = None) -> list[Request]:
        """The unanswered requests. New ones are made only if none remain, or with `more=True`.

        A round is small, so that no trial is wasted. Where outcomes come back only now and then, `at_least`
        makes as many new requests as it takes for that many trials to be open, within the budget.
        """
        with self._look():
            spans = self._open_spans(more, at_least)
            return [self._request(list(own)) for _, own in groupby(spans, lambda span: span.request)]

    def tell(self, request: Request | int, outcomes: Told) -> None:
        """Answer a request (or its id), in whole or in part, with a number, several, or a `Summary`.

        If any outcome is refused, none is recorded. A NaN is a failed trial, unless `on_failure` is `"stop"`:
        then it is refused.
        """
        screened = answers.screen(self._problem, outcomes)
        for answer in screened:
            if isinstance(answer, Failure) and answer.stops(self._problem):
                error = OutcomeError(answer.cause)
                error.result = self.result()
                raise error
        self._answer(request, screened)

    def fail(self, request: Request | int, cause: str = "no cause given") -> None:
        """Report that the request's next trial failed, and apply `on_failure`.

        Under `"stop"` this raises `TrialError`, and the request stays open.
        """
        self._answer(request, [Failure(str(cause))])

    def add(self, setting: object, outcomes: Told) -> None:
        """Record outcomes that nobody asked for. Only for unpaired `auto` studies with no shape."""
        point = self._open_to_traffic().locate(setting)
        checked = self._as_traffic(outcomes)
        if count_of(checked):
            with self._change():
                self._keeper.record(Event.of("add", checked, point=point))

    def result(self) -> Result:
        """What the outcomes so far prove. Looking costs the guarantee nothing."""
        with self._look() as state:
            if self._keeper.journal:
                self._keeper.journal.flush()
            spent = self._out_of_time() or state.out_of_trials()
            resting = state.stopped if state.stopped in ("budget", "interrupted", "failed") else None
            return state.result("budget" if spent and resting != "failed" else resting or "running")

    def close(self) -> None:
        """Let go of the file, so that it can be moved or copied. Using the study opens it again."""
        if self._keeper.journal:
            self._keeper.journal.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        where = f" in {self._path}" if self._path else ""
        problem = self._problem
        return f"<Study to {problem.direction} within {problem.tolerance}: {self._trials:,} trials{where}>"

    # The rest is for runners and commands.

    @property
    def _problem(self) -> Problem:
        return self._keeper.state.problem

    @property
    def _budget(self) -> Budget:
        return self._keeper.state.terms.budget

    @property
    def _trials(self) -> int:
        return self._keeper.state.ledger.trials

    @property
    def _path(self) -> Path | None:
        return self._keeper.journal.path if self._keeper.journal else None

    @property
    def _facts(self) -> dict[str, Any]:
        return {**self._keeper.facts, "options": self._keeper.state.terms.options}

    def _store(
        self, path: StoragePath, facts: Mapping[str, Any] | None = None, *, calendar: bool = False
    ) -> None:
        """Give a study that has only just been made its file.

        `facts` must match the file's, except for `facts["options"]`, which replaces the stored ones. With
        `calendar`, the time budget runs on while no process has the study open.
        """
        state, fixed = self._keeper.state, dict(facts or {})
        budget, options = state.terms.budget, fixed.pop("options", {})
        deadline = time.time() + budget.seconds if calendar and budget.seconds else None
        state.terms = replace(state.terms, deadline=deadline, options=options)
        self._keeper = Keeper(state, fixed).stored(path)
        old = self._keeper.state.terms
        if old.deadline and budget.seconds == old.budget.seconds:
            deadline = old.deadline
        self._carry_on(replace(old, budget=budget, deadline=deadline, options=options or old.options))

    def _carry_on(self, terms: Terms | None) -> None:
        if terms is not None:
            self._keeper.amend(terms)
        with self._keeper.lock:
            self._keeper.current()
        self._started = time.monotonic()

    @contextmanager
    def _look(self) -> Iterator[State]:
        with Hold(), self._keeper.lock:
            yield self._keeper.current()

    @contextmanager
    def _change(self) -> Iterator[State]:
        """Make several changes to a stored study, all or none."""
        with Hold(), self._keeper.change() as state:
            yield state

    def _result(self, otherwise: Reason) -> Result:
        with self._look() as state:
            return state.result(otherwise)

    def _out_of_time(self) -> bool:
        terms = self._keeper.state.terms
        if terms.deadline is not None:
            return time.time() >= terms.deadline
        return terms.budget.seconds is not None and time.monotonic() - self._started >= terms.budget.seconds

    def _is_done(self, state: State) -> bool:
        return self._out_of_time() or state.finished() or state.out_of_trials()

    def _extend(self, least: int = 0) -> bool:
        """Make another round of requests, if one is called for."""
        if self._is_done(self._keeper.state):
            return False
        with self._keeper.change() as state:
            event = None if self._is_done(state) else state.next_round(least)
            if event:
                self._keeper.record(event)
        return event is not None

    def _open_spans(self, more: bool, at_least: int | None) -> list[Span]:
        """The unanswered trials, after making any new requests."""
        least = 0 if at_least is None else whole("at_least", at_least)
        most = MOST_AT_ONCE if self._problem.paired else MOST_COUNTED
        if least > most:
            raise UsageError(f"This study can ask for at most {most:,} trials at once. Ask for fewer.")
        state = self._keeper.state
        if (more or state.ledger.owed < max(least, 1)) and not self._is_done(state):
            with self._keeper.change() as state:  # another process may have asked meanwhile
                if more or state.ledger.owed < max(least, 1):
                    self._extend(max(least - state.ledger.owed, 0))
        return list(state.affordable_spans())

    def _new_spans(self, at_least: int | None) -> list[Span]:
        """Trials that nobody else has been given."""
        with self._change() as state:
            first, least = state.ledger.asked, at_least and whole("at_least", at_least) + state.ledger.owed
            return [span for span in self._open_spans(True, least) if span.place >= first]

    def _request(self, spans: list[Span]) -> Request:
        space, first = self._problem.space, spans[0]
        seeds = first.seeds and tuple(seed for span in spans for seed in span.seeds or ())
        count = sum(span.size for span in spans)
        return Request(
            first.request, space.setting(first.point), space.label(first.point), count, seeds or None
        )

    def _answer(self, request: Request | int, given: list[Answer]) -> None:
        number = request.id if isinstance(request, Request) else whole("A request's id", request)
        with self._change() as state:
            if answers.drop(self._keeper, number, given):
                return
            placed = answers.place(state.ledger, number, given)
            point = state.ledger.point(number)
            failure = answers.record(self._keeper, number, placed)
        if failure:
            error = self._failed(point, failure)
            error.result = self._result("failed")
            raise error

    def _failed(self, point: Point, failure: Failure) -> TrialError:
        kind = OutcomeError if isinstance(failure.error, OutcomeError) else TrialError
        last = "Every setting has failed. " * self._keeper.state.hopeless
        return kind(f"{last}The trial of {self._problem.space.label(point)!r} failed: {failure.cause}")

    def _open_to_traffic(self) -> Options:
        problem = self._problem
        if (
            problem.paired
            or problem.shape
            or problem.method != "auto"
            or not isinstance(problem.space, Options)
        ):
            raise UsageError(
                "Only an unpaired study with no shape and the auto method takes unrequested outcomes. "
                "Ask for requests, and tell those."
            )
        return problem.space

    def _as_traffic(self, given: object) -> Outcomes:
        outcomes = check_outcomes(self._problem, given)
        if count_of(outcomes) > MOST_COUNTED:
            raise UsageError(f"At most {MOST_COUNTED:,} outcomes can be added at once. Check the count.")
        return outcomes


def _check_ending(problem: Problem, terms: Terms) -> None:
    endless = terms.within.size == 0 and problem.space.size != 1 and problem.method != "unimodal-halving"
    if (
        endless
        and not (problem.items or problem.periods or problem.noise == Deterministic())
        and terms.budget == Budget()
    ):
        raise UsageError("With within=0 a tie would never end. Give max_trials or max_time as well.")
