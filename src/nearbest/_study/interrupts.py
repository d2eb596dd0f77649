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
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGALRM") if hasattr(signal, name)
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
                if callable(handler := signal.getsignal(number)):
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

    def _receive(self, number: int, frame: FrameType | None) -> None:
        if self._lifted or os.getpid() != self._process:  # a forked worker inherits the handler
            self._handlers[number](number, frame)
        elif time.monotonic() - self._held.setdefault(number, time.monotonic()) > _PATIENCE:
            del self._held[number]
            self.forced = True
            self._handlers[number](number, frame)
            self.forced = False
