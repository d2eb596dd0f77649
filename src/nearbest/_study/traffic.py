"""Outcomes that answer no request: those added singly, and whole periods of live traffic."""

from collections.abc import Mapping
from typing import Any

from nearbest._problem.errors import OutcomeError, UsageError, UsageTypeError
from nearbest._problem.outcomes import Outcomes, check_outcomes, count_of
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Options, Point
from nearbest._store.events import Event, describe_outcomes
from nearbest._study.asking import MOST_COUNTED
from nearbest._study.session import Session


def add(session: Session, label: object, given: object) -> None:
    point = open_to_traffic(session.problem).locate(label)
    outcomes = as_traffic(session.problem, given)
    if count_of(outcomes):
        with session.change():
            session.record(Event.of("add", outcomes, point=point))


def split(session: Session) -> dict[Point, float]:
    """The shares for the next period. They are noted, so that its counts can be held against them."""
    _in_periods(session.problem)
    with session.look() as state:
        if (shares := state.split()) == state.shares:
            return shares
    with session.change() as state:
        shares = state.split()
        session.record(Event("split", facts={"shares": list(shares.items())}))
    return shares


def add_period(session: Session, name: object, given: object) -> None:
    space = _in_periods(session.problem)
    if not isinstance(given, Mapping):
        raise UsageTypeError(
            f"A period maps each setting to a Summary or to its outcomes, and {given!r:.60} does not."
        )
    record_period(session, name, {space.locate(label): told for label, told in given.items()})


def record_period(session: Session, name: object, given: Mapping[Any, object]) -> None:
    """The same, by point."""
    space, title = _in_periods(session.problem), str(name).strip()
    if name is None or not title:
        raise UsageError("A period needs a name, such as its date.")
    parts = []
    for point in sorted(given):
        try:
            outcomes = as_traffic(session.problem, given[point])
        except OutcomeError as error:
            raise OutcomeError(f"In the period {title}, for {space.label(point)!r}: {error}") from None
        if count_of(outcomes):
            parts.append({"point": int(point), **describe_outcomes(outcomes)})
    if not parts:
        raise UsageError(f"The period {title} has no outcomes. Leave it out.")
    with session.change() as state:
        if title in state.periods:
            raise UsageError(
                f"The period {title} was added already, so nothing was recorded. "
                "Add each period once, when it is complete, under a name of its own."
            )
        shares = state.shares and list(state.shares.items())
        session.record(Event("period", facts={"name": title, "shares": shares, "parts": parts}))


def open_to_traffic(problem: Problem) -> Options:
    if problem.periods:
        raise UsageError("This study takes its outcomes by period. Use add_period, or give a period column.")
    in_order = problem.paired or problem.shape or problem.items or problem.top or problem.method != "auto"
    if in_order or not isinstance(problem.space, Options):
        raise UsageError(
            "Only an unpaired study with no shape, items or top and the auto method takes unrequested "
            "outcomes. Ask for requests, and tell those."
        )
    return problem.space


def as_traffic(problem: Problem, given: object) -> Outcomes:
    outcomes = check_outcomes(problem, given)
    if count_of(outcomes) > MOST_COUNTED:
        raise UsageError(f"At most {MOST_COUNTED:,} outcomes can be added at once. Check the count.")
    return outcomes


def _in_periods(problem: Problem) -> Options:
    if not problem.periods:
        raise UsageError("This study has no periods. Start one with periods=True (--periods).")
    assert isinstance(problem.space, Options)
    return problem.space
