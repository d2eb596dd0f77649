"""Run a study's trials one after another in this process."""

from nearbest._runners.calls import Trial, Watcher, arguments, attempt, settle
from nearbest._study.interrupts import Hold
from nearbest._study.session import Session


def run_inline(study: Session, trial: Trial, hold: Hold, watch: Watcher | None) -> None:
    """Run until the study is done. `watch` is called after every call of `trial`.

    A round is always finished before the evidence is read, so a resumed run stops where an unbroken one does.
    """
    problem = study.problem
    while study.state.ledger.owed or study.extend():
        state = study.state
        if state.room == 0 or study.out_of_time():
            return
        span = state.ledger.next_span(most=state.room if problem.batched else 1)
        assert span is not None
        if error := settle(study, span, hold.lifted(attempt, trial, arguments(problem, span))):
            raise error
        if watch:
            watch(study)
