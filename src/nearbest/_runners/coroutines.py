"""Await trials on an event loop in a thread of its own, so that the caller may have a loop running or not.

A process has one such loop for all its runs. Clients and semaphores bind to the loop that first uses them,
and would fail in a second search if that had a new one.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from nearbest._problem.errors import UsageError

_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process, since a fork inherits no thread


def start(function: Callable[..., Coroutine[Any, Any, object]], *arguments: object) -> Future[object]:
    """Cancelling the future cancels the task."""
    loop = _loop()
    return asyncio.run_coroutine_threadsafe(function(*arguments), loop)


def wait_for(awaitable: Awaitable[object]) -> object:
    future = start(_await, awaitable)
    try:
        return future.result()
    finally:
        future.cancel()


async def _await(awaitable: Awaitable[object]) -> object:
    return await awaitable


def _loop() -> asyncio.AbstractEventLoop:
    if threading.current_thread().name == __name__:
        raise UsageError("An async trial would wait for itself in this search. Use asyncio.to_thread for it.")
    if os.getpid() not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(os.getpid(), loop) is loop:
            threading.Thread(target=_serve, args=[loop], name=__name__, daemon=True).start()
        else:
            loop.close()
    return _loops[os.getpid()]


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        with suppress(KeyboardInterrupt, SystemExit):  # a trial's own reaches the caller through its future
            loop.run_forever()
