"""Run a study to its end, and give an honest result however it ends."""

from concurrent.futures import Executor
from contextlib import suppress

from nearbest._evidence.levels import NOT_POSITIVE
from nearbest._problem.errors import NearbestError, StorageError, TrialError, UsageError
from nearbest._result.result import Reason, Result
from nearbest._runners.calls import Trial, Watcher
from nearbest._runners.inline import run_inline
from nearbest._runners.parallel import run_parallel
from nearbest._store.events import Event
from nearbest._study.interrupts import ENDINGS, Hold
from nearbest._study.study import Study


def run_study(
    study: Study,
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
                if _has_work(study):
                    if executor is None:
                        run_inline(study, trial, hold, watch)
                    else:
                        run_parallel(study, trial, hold, watch, executor, workers)
                result = _finish(study, "budget")
            except KeyboardInterrupt:
                if hold.forced:
                    raise
                result = _finish(study, "interrupted")
            except NearbestError as error:
                with suppress(StorageError):
                    error.result = (
                        _finish(study, "failed") if isinstance(error, TrialError) else study._result("failed")
                    )
                raise
    except KeyboardInterrupt:  # it came just before or after the run
        if hold.forced:
            raise
    finally:
        study.close()
    result = result or study._result("interrupted")
    if result.reason == "insufficient-data" and NOT_POSITIVE in result.warnings:
        refusal = UsageError(NOT_POSITIVE)
        refusal.result = result
        raise refusal
    return result


def _has_work(study: Study) -> bool:
    """Whether to run at all. If so the file must be writable, or the first outcome would be lost."""
    state, journal = study._keeper.state, study._keeper.journal
    if state.stopped == "certified" and state.finished():
        return False
    if journal:
        journal.check_writable()
    return True


def _finish(study: Study, otherwise: Reason) -> Result:
    """The result, with a note in the file of why the run ended. The outcomes are safe without that note."""
    result = study._result(otherwise)
    if result.reason != study._keeper.state.stopped:
        with suppress(StorageError), study._change():
            study._keeper.record(Event("stop", facts={"reason": result.reason}))
    return result
