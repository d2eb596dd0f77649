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
            for number in self._numbers:
                outer = _owner(handler := signal.getsignal(number))
                if callable(handler) and not (outer and outer._holds()):  # changing a handler is slow
                    self._handlers[number] = handler
                    signal.signal(number, self._receive)
        return self

    def __exit__(self, *error: object) -> None:
        self._lifted = False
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


def release_all() -> None:
    """Act on every signal held back. Call this only where nothing is half written."""
    if threading.current_thread() is threading.main_thread():
        for number in ENDINGS:
            handler = signal.getsignal(number)
            while hold := _owner(handler):
                hold.release()
                handler = hold._handlers[number]


def _owner(handler: object) -> Hold | None:
    owner = getattr(handler, "__self__", None)
    return owner if isinstance(owner, Hold) else None
