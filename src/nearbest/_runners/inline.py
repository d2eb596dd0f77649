"""Run a study's trials one after another in this process."""

from collections.abc import Callable
from typing import Any

from nearbest._problem.errors import OutcomeError, TrialError
from nearbest._problem.outcomes import Outcomes, check_outcome, check_outcomes, count_of
from nearbest._problem.problem import Problem
from nearbest._result.result import Result
from nearbest._study.requests import Request
from nearbest._study.study import Study

Trial = Callable[..., Any]
Watcher = Callable[[Study], None]


def run_inline(study: Study, trial: Trial, watch: Watcher | None = None) -> Result:
    """Run until the study is done or Ctrl-C. `watch` is called after every call of `trial`.

    A round is always finished before the evidence is read, so a resumed run stops where an unbroken one does.
    """
    try:
        while requests := study.ask():
            for request in requests:
                for call in range(1 if study._problem.batched else request.count):
                    if study._out_of_time():
                        return study.result()
                    if not study._ledger.is_open(request.id):
                        break
                    _attempt(study, trial, request, call)
                    if watch:
                        watch(study)
        return study.result()
    except KeyboardInterrupt:
        return study._result("interrupted")


def arguments(problem: Problem, request: Request, call: int) -> tuple[Any, ...]:
    """What the trial is given on its `call`th call for this request."""
    if request.seeds is None:
        return (request.setting, request.count) if problem.batched else (request.setting,)
    return request.setting, list(request.seeds) if problem.batched else request.seeds[call]


def returned(problem: Problem, request: Request, value: object) -> Outcomes:
    """Check what one call of the trial returned."""
    if not problem.batched:
        return [check_outcome(problem, value)]
    outcomes = check_outcomes(problem, value)
    if count_of(outcomes) != request.count:
        raise OutcomeError(
            f"It was asked for {request.count:,} outcomes and returned {count_of(outcomes):,}."
        )
    return outcomes


def _attempt(study: Study, trial: Trial, request: Request, call: int) -> None:
    problem = study._problem
    try:
        outcomes = returned(problem, request, trial(*arguments(problem, request, call)))
    except Exception as error:
        cause = str(error) if isinstance(error, TrialError) else f"{type(error).__name__}: {error}"
        try:
            study.fail(request, cause)
        except TrialError as stop:
            raised = OutcomeError(*stop.args) if isinstance(error, OutcomeError) else stop
            raised.result = stop.result
            raise raised from error
    else:
        study._ledger.tell(request.id, outcomes)
