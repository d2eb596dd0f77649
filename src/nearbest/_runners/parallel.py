"""Run a study's trials on an executor, in such a way that timing decides nothing.

The evidence is read only at places that are fixed when the trials are asked for: a little before the end of
all that has been asked, so that the workers have something to do meanwhile. Whichever trials are slow, or
lost and run again, the same outcomes lead to the same requests and to the same result. One slow trial lets
the others run to the end of what was asked, and no further.

When the evidence settles the matter, the trials beyond that place are finished and counted too, and it is
read again. If they undo the certificate, the run goes on. A certificate holds whenever one looks, so this
costs the guarantee nothing, and no trial that was paid for is thrown away.
"""

import secrets
from collections import Counter
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from queue import Empty, SimpleQueue

from nearbest._problem.errors import TrialError
from nearbest._runners.calls import Trial, Watcher, arguments, attempt, settle
from nearbest._runners.pools import Workers
from nearbest._study.interrupts import Hold
from nearbest._study.ledger import Span
from nearbest._study.session import Session

MOST_LOSSES = 3  # times that one call is run again
_POLL = 0.05  # seconds between looks at the clock and at Ctrl-C


def run_parallel(
    study: Session, trial: Trial, hold: Hold, watch: Watcher | None, executor: Executor, workers: int | None
) -> None:
    with Workers(executor, workers) as pool:
        run = _Run(study, trial, pool)
        try:
            while run.fill():
                hold.release()
                run.collect()
                if watch:
                    watch(study)
        finally:
            run.abandon()
    if run.error:
        raise run.error


class _Run:
    def __init__(self, study: Session, trial: Trial, pool: Workers) -> None:
        self.error: TrialError | None = None
        self._study, self._trial, self._pool = study, trial, pool
        self._running: dict[Future[object], Span] = {}
        self._finished: SimpleQueue[Future[object]] = SimpleQueue()
        self._losses: Counter[int] = Counter()
        self._next = 0  # the place of the first trial that was not submitted
        self._token = secrets.token_hex(8)
        self._submitted = 0
        self._plan()

    def fill(self) -> bool:
        """Give the workers all they can use. Return whether anything is running."""
        if self.error or self._study.out_of_time():
            self._running = {future: span for future, span in self._running.items() if not future.cancel()}
            return bool(self._running)
        self._submit_open()
        while self._decide():
            self._submit_open()
        return bool(self._running)

    def collect(self) -> None:
        """Wait briefly for a call to end, and record it."""
        with suppress(Empty):
            self._receive(self._finished.get(timeout=_POLL))

    def abandon(self) -> None:
        """Let go of the calls still out, without waiting. Their requests stay open."""
        for future in self._running:
            future.cancel()
        self._study.state.ledger.horizon = None

    def _plan(self) -> None:
        """Fix where the evidence is read next, and how large a call is."""
        ledger, workers = self._study.state.ledger, self._pool.count
        if self._study.problem.batched:  # a round is cut into equal calls, which end together
            self._call_size, ahead = -(-(ledger.asked - ledger.counted) // workers), 0
        else:  # one trial a worker; up to twenty, to ride out slow ones, once that is under 5% of the cost
            self._call_size, ahead = 1, min(max(ledger.asked // 20, workers - 1), 20 * (workers - 1))
        ledger.horizon = max(ledger.asked - ahead, ledger.counted, ledger.horizon or 0)

    def _decide(self) -> bool:
        """Read the evidence if that is due. Return whether there is more to submit or to decide."""
        ledger = self._study.state.ledger
        if ledger.answered < (ledger.horizon or 0):
            return False
        if self._study.extend():
            self._plan()
            return True
        waiting, ledger.horizon = ledger.horizon != ledger.asked, ledger.asked
        return waiting

    def _submit_open(self) -> None:
        state = self._study.state
        while len(self._running) < 2 * self._pool.most:
            most = self._call_size
            if state.room is not None:
                most = min(most, state.room - sum(span.size for span in self._running.values()))
            span = state.ledger.next_span(self._next, most) if most > 0 else None
            if span is None:
                return
            self._next = span.place + span.size
            self._submit(span)

    def _submit(self, span: Span) -> None:
        self._submitted += 1
        given = arguments(self._study.problem, span)
        future = self._pool.submit(attempt, self._trial, given, f"{self._token}-{self._submitted}")
        self._running[future] = span
        future.add_done_callback(self._finished.put)

    def _receive(self, future: Future[object]) -> None:
        span = self._running.pop(future, None)
        if span is None:
            return
        loss = CancelledError("it was cancelled") if future.cancelled() else future.exception()
        if loss is None:
            error = settle(self._study, span, future.result())
            self.error = self.error or error
        elif isinstance(loss, KeyboardInterrupt | SystemExit):
            raise loss
        elif not self.error:
            self._run_again(span, loss)

    def _run_again(self, span: Span, loss: BaseException) -> None:
        """The executor failed, not the trial, so `on_failure` has no say."""
        self._losses[span.place] += 1
        if self._losses[span.place] <= MOST_LOSSES:
            self._submit(span)
            return
        label = self._study.problem.space.label(span.point)
        self.error = TrialError(
            f"The executor lost a trial of {label!r} {MOST_LOSSES + 1} times "
            f"({type(loss).__name__}: {loss!s:.300}). Check that the trial can be pickled, "
            "that the workers have nearbest, and that no trial ends its process."
        )
        self.error.__cause__ = loss
