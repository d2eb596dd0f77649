"""Run a study to its end, and give an honest result however it ends."""

from concurrent.futures import Executor
from contextlib import suppress

from nearbest._certificates.allowance import NOT_POSITIVE
from nearbest._problem.errors import NearbestError, StorageError, TrialError, UsageError
from nearbest._result.result import Result
from nearbest._runners.calls import Trial, Watcher
from nearbest._runners.inline import run_inline
from nearbest._runners.parallel import run_parallel
from nearbest._study.interrupts import ENDINGS, Hold
from nearbest._study.session import Session


def run_study(
    study: Session,
    trial: Trial,
    watch: Watcher | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
) -> Result:
    """Ctrl-C gives the result so far. An error that ends the run carries it as `result`."""
    hold, result = Hold(ENDINGS), None
    try:
        with hold:
            try:
                if study.has_work():
                    if executor is None:
                        run_inline(study, trial, hold, watch)
                    else:
                        run_parallel(study, trial, hold, watch, executor, workers)
                result = study.finish("budget")
            except KeyboardInterrupt:
                if hold.forced:
                    raise
                result = study.finish("interrupted")
            except NearbestError as error:
                with suppress(StorageError):
                    error.result = (
                        study.finish("failed") if isinstance(error, TrialError) else study.result("failed")
                    )
                raise
    except KeyboardInterrupt:  # it came just before or after the run
        if hold.forced:
            raise
    finally:
        study.close()
    result = result or study.result("interrupted")
    if result.reason == "insufficient-data" and NOT_POSITIVE in result.warnings:
        refusal = UsageError(NOT_POSITIVE)
        refusal.result = result
        raise refusal
    return result
