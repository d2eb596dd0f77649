"""The part of a call that runs on a worker. It imports little, since each new process must load it."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from nearbest._problem.errors import OutcomeError, TrialError

Trial = Callable[..., Any]


class Raised:
    """What a trial raised. Not every exception survives pickling, so from another process only text comes."""

    def __init__(self, error: BaseException, cause: str | None = None) -> None:
        self.error = error
        self.cause = cause or f"{type(error).__name__}: " * (not isinstance(error, TrialError)) + str(error)

    def __reduce__(self) -> tuple[Any, ...]:
        kind = OutcomeError if isinstance(self.error, OutcomeError) else TrialError
        told = "In the worker:\n" + "".join(traceback.format_exception(self.error))
        return Raised, (kind(told), self.cause)


def attempt(trial: Trial, given: tuple[Any, ...]) -> object:
    """Return what the trial returns, or what it raises."""
    try:
        value = trial(*given)
        if type(value) is float:
            return value
        if inspect.isawaitable(value):
            from nearbest._runners.coroutines import wait_for

            value = wait_for(value)
        return _whole(value)
    except Exception as error:
        return Raised(error)


async def attempt_async(trial: Trial, given: tuple[Any, ...]) -> object:
    try:
        return _whole(await trial(*given))
    except Exception as error:
        return Raised(error)


def is_async(trial: Trial) -> bool:
    return inspect.iscoroutinefunction(trial) or inspect.iscoroutinefunction(type(trial).__call__)


def _whole(value: object) -> object:
    return list(value) if isinstance(value, Iterator) else value
