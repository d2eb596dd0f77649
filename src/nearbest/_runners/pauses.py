"""Notice that this process was suspended, as by Ctrl-Z, so that no pause passes for part of a run."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_signals: list[int] = []


def count() -> int:
    """A number that changes whenever the process is suspended within `noticed`."""
    return len(_signals)


@contextmanager
def noticed() -> Iterator[None]:
    """SIGCONT follows every pause, but other threads may wake before it is handled. So Ctrl-Z counts too."""

    def suspend(number: int, frame: object) -> None:
        _signals.append(number)
        signal.signal(number, before[signal.SIGTSTP])
        signal.raise_signal(number)
        signal.signal(number, suspend)

    before = {
        signal.SIGTSTP: signal.signal(signal.SIGTSTP, suspend),
        signal.SIGCONT: signal.signal(signal.SIGCONT, lambda number, frame: _signals.append(number)),
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
