"""What signals do while commands run. Commands have their own sessions, so a terminal's do not reach them."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from nearbest._problem.errors import UsageError
from nearbest._runners import pauses

_ENDINGS = ("SIGTERM", "SIGHUP", "SIGQUIT")
_LONGEST_ALARM = 1e8


def require_posix() -> None:
    if os.name != "posix" or not all(hasattr(signal, name) for name in _ENDINGS):
        raise UsageError("Running commands needs Linux, macOS or WSL. Elsewhere, call minimize from Python.")


@contextmanager
def interruptions(budget: float | None) -> Iterator[list[int]]:
    """Treat as Ctrl-C a request to end, a lost terminal, and a run that hangs on past the budget."""
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    heeded = [getattr(signal, name) for name in (*_ENDINGS, "SIGINT", "SIGALRM")]
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # nohup
        heeded.remove(signal.SIGHUP)
    before = {number: signal.signal(number, interrupt) for number in heeded}
    if budget is not None:
        signal.setitimer(signal.ITIMER_REAL, min(1.05 * budget + 2, _LONGEST_ALARM))
    try:
        with pauses.noticed():
            yield received
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in before.items():
            signal.signal(number, handler)
