"""Executors: the caller's own, and those that the command line makes."""

import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Self

from nearbest._problem.checks import whole
from nearbest._problem.errors import NearbestError, TrialError, UsageError, UsageTypeError

ASSUMED_WORKERS = 16  # of an executor that does not say
MOST_JOBS = 4096
CONNECT_SECONDS = 10
WORKER_SECONDS = 120
_REMEASURE = 2.0  # seconds


def check_executor(executor: object, workers: object) -> None:
    if executor is not None and not isinstance(executor, Executor):
        raise UsageTypeError(
            f"executor must be a concurrent.futures.Executor, not {executor!r:.60}. "
            "Give ThreadPoolExecutor(n), ProcessPoolExecutor(n) or, for Dask, client.get_executor()."
        )
    if workers is not None:
        whole("workers", workers)
        if executor is None:
            raise UsageError("workers says how many trials an executor runs at once. Give executor as well.")


class Workers:
    """An executor and its size. A process pool breaks when one worker dies, so a like one takes over."""

    def __init__(self, executor: Executor, count: int | None) -> None:
        self.count = int(count or _size(executor) or ASSUMED_WORKERS)
        self._given = self._executor = executor
        self._most, self._measured = self.count, math.inf if count else time.monotonic()

    @property
    def most(self) -> int:
        """The most workers seen so far, since a cluster may grow. `count` stays as it was at the start."""
        if time.monotonic() - self._measured > _REMEASURE:
            with suppress(Exception):  # a lost scheduler is reported by the calls that fail
                self._most = max(self._most, _size(self._executor) or 0)
            self._measured = time.monotonic()
        return self._most

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._executor is not self._given:
            self._executor.shutdown(wait=False, cancel_futures=True)

    def submit(self, function: Callable[..., object], *arguments: object) -> Future[object]:
        try:
            return self._executor.submit(function, *arguments)
        except Exception as error:
            if not (isinstance(error, BrokenExecutor) and isinstance(self._given, ProcessPoolExecutor)):
                raise TrialError(
                    f"The executor refused a trial ({type(error).__name__}: {error!s:.300}). "
                    "Check that it is still running, and that it can pickle the trial."
                ) from error
        old: Any = self._given
        self._executor = ProcessPoolExecutor(
            old._max_workers, old._mp_context, old._initializer, old._initargs
        )
        return self._executor.submit(function, *arguments)


def _size(executor: Any) -> int | None:
    """`Executor` has no public way to ask."""
    if hasattr(getattr(executor, "_client", None), "nthreads"):
        return int(sum(executor._client.nthreads().values()))
    return getattr(executor, "_max_workers", None)


@contextmanager
def pool(jobs: int, scheduler: str | None) -> Iterator[Executor | None]:
    """The executor that --jobs and --scheduler ask for, if any. Leaving does not wait for running trials."""
    if scheduler is not None:
        if jobs > 1:
            raise UsageError(
                "With --scheduler, the cluster's workers set how many trials run at once. Drop --jobs."
            )
        with _dask(scheduler) as executor:
            yield executor
    elif jobs > MOST_JOBS:
        raise UsageError(f"--jobs can be {MOST_JOBS:,} at most. For more, use a cluster with --scheduler.")
    elif jobs > 1:
        threads = ThreadPoolExecutor(jobs)
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
    else:
        yield None


@contextmanager
def _dask(address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask. Install nearbest's dask extra, or: pip install 'dask[distributed]'"
        ) from None
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NearbestError(
            f"No Dask scheduler answers at {address} ({error}). Give the one that `dask scheduler` prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise NearbestError(
                f"The scheduler has no workers. Start some with: dask worker {address}"
            ) from None
        yield client.get_executor(pure=False)
