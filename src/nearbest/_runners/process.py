"""Run one program in a process group of its own, timed, so that all of it can be ended."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

_KEPT = 1 << 20  # bytes kept from the end of each output
_FOREVER = 1e8  # seconds; a timer overflows on much more

_groups: set[int] = set()
_closing = threading.Event()


class Finished(NamedTuple):
    """`status` is the exit status, minus the signal that ended the program, or `None` after a timeout."""

    status: int | None
    seconds: float
    stdout: str
    stderr: str


def execute(
    words: Sequence[str],
    variables: Mapping[str, str],
    *,
    directory: str | None,
    timeout: float | None,
    keep_stdout: bool,
) -> Finished:
    """Run a program to its end, with further environment `variables` and no input.

    Output goes to files, since a pipe would slow the program down and a stray child could hold it open.
    """
    environment = {**os.environ, **variables} if variables else None
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started = time.perf_counter()
        process = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=stdout if keep_stdout else subprocess.DEVNULL,
            stderr=stderr,
            cwd=directory,
            env=environment,
            start_new_session=True,
        )
        with _guarded(process, timeout):
            status = process.wait()  # wait(timeout) would poll, and round the time up by as much as 50 ms
            seconds = time.perf_counter() - started
        late = timeout is not None and seconds >= timeout
        return Finished(None if late else status, seconds, _tail(stdout), _tail(stderr))


@contextmanager
def ending_all() -> Iterator[None]:
    """End the programs that other threads are running, and any that they start within this block."""
    _closing.set()
    try:
        for group in _groups.copy():
            _end(group)
        yield
    finally:
        _closing.clear()


@contextmanager
def _guarded(process: subprocess.Popen[bytes], timeout: float | None) -> Iterator[None]:
    """End the process group at the timeout, or if the wait for it is interrupted."""
    timer = None if timeout is None else threading.Timer(min(timeout, _FOREVER), _end, [process.pid])
    try:
        _groups.add(process.pid)
        if _closing.is_set():
            _end(process.pid)
        if timer:
            timer.start()
        yield
    except BaseException:
        _end(process.pid)
        process.wait()
        raise
    finally:
        _groups.discard(process.pid)
        if timer:
            timer.cancel()


def _end(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _KEPT, 0))
    return file.read().decode(errors="replace")
