"""One call of a trial: what it is given, and what becomes of its answer."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from nearbest._problem.errors import OutcomeError, TrialError, UsageTypeError
from nearbest._problem.problem import Problem
from nearbest._result.notation import counted
from nearbest._study import answers
from nearbest._study.answers import Answer, Failure
from nearbest._study.ledger import Span
from nearbest._study.session import Session

Trial = Callable[..., Any]
Watcher = Callable[[Session], None]


class Raised:
    """What a trial raised. Not every exception survives pickling, so from another process only text comes."""

    def __init__(self, cause: str, error: BaseException) -> None:
        self.cause, self.error = cause, error

    def __reduce__(self) -> tuple[Any, ...]:
        kind = OutcomeError if isinstance(self.error, OutcomeError) else TrialError
        return Raised, (
            self.cause,
            kind("In the worker:\n" + "".join(traceback.format_exception(self.error))),
        )


def check_trial(trial: object, *, paired: bool, batched: bool) -> None:
    """Refuse a trial that cannot be called as it will be."""
    second = ("seeds" if batched else "seed") if paired else "n" if batched else None
    names = ("setting", second) if second else ("setting",)
    call = f"trial({', '.join(names)})"
    if not callable(trial):
        raise UsageTypeError(f"The first argument must be a function to call as {call}, not {trial!r:.60}.")
    if inspect.iscoroutinefunction(trial):
        raise UsageTypeError("The trial must be a plain function, not async. Wrap it in asyncio.run.")
    try:
        signature = inspect.signature(trial)
    except (TypeError, ValueError):
        return  # some built-in functions do not say
    try:
        signature.bind(*names)
    except TypeError:
        otherwise = (
            "leave out paired and batched"
            if second
            else "pass paired=True for a seed or batched=True for a count"
        )
        raise UsageTypeError(
            f"The trial will be called as {call}, but it takes {signature}. Change it, or {otherwise}."
        ) from None


def arguments(problem: Problem, span: Span) -> tuple[Any, ...]:
    setting = problem.space.setting(span.point)
    if span.seeds is None:
        return (setting, span.size) if problem.batched else (setting,)
    return setting, span.seeds if problem.batched else span.seeds[0]


def attempt(trial: Trial, given: tuple[Any, ...], token: str = "") -> object:
    """Return what the trial returns, or what it raises.

    `token` makes a call unlike all others. Dask would otherwise run equal calls once and repeat the outcome.
    """
    try:
        value = trial(*given)
        return list(value) if isinstance(value, Iterator) else value
    except Exception as error:
        return Raised(
            str(error) if isinstance(error, TrialError) else f"{type(error).__name__}: {error}", error
        )


def settle(study: Session, span: Span, value: object) -> TrialError | None:
    """Record what a call gave. Return the error that must end the run, if there is one."""
    return answers.settle(study, span, _screen(study.problem, span, value))


def _screen(problem: Problem, span: Span, value: object) -> list[Answer]:
    if isinstance(value, Raised):
        return [Failure(value.cause, span.size, error=value.error)]
    if not problem.batched:
        return [answers.screen_one(problem, value)]
    screened = answers.screen(problem, value)
    count = sum(map(answers.size_of, screened))
    if count == span.size:
        return screened
    cause = f"It was asked for {counted(span.size, 'outcome')} and returned {count:,}. Return as many."
    return [Failure(cause, span.size, fatal=True, error=OutcomeError(cause))]
