"""Run one program in a session of its own and measure it, so that all of it can be ended."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Literal, NamedTuple

import psutil

KEPT = 1 << 24  # bytes kept from the end of each output
_FOREVER = 1e8  # seconds; a timer overflows on much more
_LAUNCHER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher.py"))]

Output = Literal["null", "pipe", "keep"]

_owners: dict[int, str] = {}  # of the programs that are running, by process id
_halted: set[str] = set()


class Finished(NamedTuple):
    """`status` is the exit status, minus the signal that ended the program, or `None` after a timeout.

    `cpu` and `memory` take in the children that the program waited for. `memory` is in bytes.
    """

    status: int | None
    seconds: float
    cpu: float
    memory: float | None
    stdout: str
    stderr: str


def execute(
    words: Sequence[str],
    variables: Mapping[str, str],
    *,
    owner: str,
    directory: str | None = None,
    timeout: float | None = None,
    output: Output = "null",
    memory: bool = False,
) -> Finished:
    """Run a program to its end, with further environment `variables` and no input.

    Output that is kept goes to files, since a stray child could hold a pipe open.
    """
    environment = {**os.environ, **variables} if variables else None
    with ExitStack() as stack:
        stdout, stderr, figures = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(3))
        sink = stack.enter_context(_drained()) if output == "pipe" else subprocess.DEVNULL
        started = time.perf_counter()
        process = subprocess.Popen(
            [*_LAUNCHER, str(figures.fileno()), *words] if memory else words,
            stdin=subprocess.DEVNULL,
            stdout=stdout if output == "keep" else sink,
            stderr=stderr,
            pass_fds=[figures.fileno()] * memory,
            cwd=directory,
            env=environment,
            start_new_session=True,
        )
        with _guarded(process, owner, timeout):
            _, ending, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = status = os.waitstatus_to_exitcode(ending)
        late = timeout is not None and seconds >= timeout and status == -signal.SIGKILL
        cpu, peak = usage.ru_utime + usage.ru_stime, None
        match _tail(figures).split():
            case [error]:
                raise OSError(int(error), os.strerror(int(error)))
            case [code, *numbers]:
                status, (seconds, cpu, peak) = int(code), map(float, numbers)
        return Finished(None if late else status, seconds, cpu, peak, _tail(stdout), _tail(stderr))


def halt(owner: str) -> None:
    """End the programs that other threads are running for an owner, and any that they start later."""
    _halted.add(owner)
    for leader, its_owner in _owners.copy().items():
        if its_owner == owner:
            _end(leader)


@contextmanager
def _guarded(process: subprocess.Popen[bytes], owner: str, timeout: float | None) -> Iterator[None]:
    """End the program at the timeout, or if the wait for it is interrupted."""
    timer = None if timeout is None else threading.Timer(min(timeout, _FOREVER), _end, [process.pid])
    try:
        _owners[process.pid] = owner
        if owner in _halted:
            _end(process.pid)
        if timer:
            timer.start()
        yield
    except BaseException:
        _end(process.pid)
        process.wait()
        raise
    finally:
        _owners.pop(process.pid, None)
        if timer and timer.is_alive():
            timer.cancel()
            timer.join()  # it may be part of the way through the children


def _end(leader: int) -> None:
    """Kill a session, with its other process groups and the descendants that have left it."""
    doomed, killed = [leader], set[int]()  # the leader first: a shell that saw its child die would carry on
    with suppress(psutil.Error):
        doomed += [child.pid for child in psutil.Process(leader).children(recursive=True)]
    while doomed:
        for pid in doomed:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed.update(doomed)
        doomed = [pid for pid in psutil.pids() if pid not in killed and _session(pid) == leader]


def _session(pid: int) -> int | None:
    with suppress(OSError):
        return os.getsid(pid)
    return None


@contextmanager
def _drained() -> Iterator[int]:
    """A pipe whose contents are read and dropped, for as long as anything holds it open."""
    source, sink = os.pipe()

    def drain() -> None:
        while os.read(source, 1 << 16):
            pass
        os.close(source)

    try:
        threading.Thread(target=drain, daemon=True).start()
        yield sink
    finally:
        os.close(sink)


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - KEPT, 0))
    return file.read().decode(errors="replace")
