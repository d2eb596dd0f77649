"""Hold Ctrl-C back while the books are half written."""

import os
import signal
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any, Self

# A program may turn any of these into an exception.
ENDINGS = tuple(
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGALRM")
    if hasattr(signal, name)
)
_PATIENCE = 1.0  # seconds; a signal that is repeated after this long gets through
_entered: list["Hold"] = []  # in the main thread, the innermost last


def release_all() -> None:
    """Act on every signal held back. Call this only where nothing is half written."""
    if threading.current_thread() is threading.main_thread():
        for hold in _entered[::-1]:
            hold.release()


class Hold:
    """While this is entered, the handlers of some signals run only in `release` and `lifted`, or at the end.

    `forced` says that a repeated signal broke in, so that the work in hand may be half done.
    """

    def __init__(self, numbers: tuple[int, ...] = (signal.SIGINT,)) -> None:
        self.forced = False
        self._numbers = numbers
        self._handlers: dict[int, Any] = {}
        self._held: dict[int, float] = {}
        self._lifted = False
        self._process = os.getpid()

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():  # no other thread is ever interrupted
            held = {n for hold in _entered if hold._holds() for n in hold._handlers}
            _entered.append(self)
            for number in self._numbers:
                if number in held:  # changing a handler is slow, and a run comes here for every trial
                    continue
                if callable(handler := signal.getsignal(number)):
                    self._handlers[number] = handler
                    signal.signal(number, self._receive)
        return self

    def __exit__(self, *error: object) -> None:
        self._lifted = False
        if self in _entered:
            _entered.remove(self)
        for number, handler in reversed(self._handlers.items()):
            if signal.getsignal(number) == self._receive:
                signal.signal(number, handler)
        self.release()

    def release(self) -> None:
        """Act on the signals held back so far."""
        while self._held:
            number, _ = self._held.popitem()
            self._handlers[number](number, None)

    def lifted(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function that may be interrupted."""
        try:
            self._lifted = True
            self.release()
            return function(*arguments)
        finally:
            self._lifted = False

    def _holds(self) -> bool:
        return not self._lifted and os.getpid() == self._process  # a forked worker inherits the handler

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if not self._holds():
            self._handlers[number](number, frame)
        elif time.monotonic() - self._held.setdefault(number, time.monotonic()) > _PATIENCE:
            del self._held[number]
            self.forced = True
            self._handlers[number](number, frame)
            self.forced = False
