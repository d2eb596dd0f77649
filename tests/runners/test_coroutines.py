import asyncio
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from executors import Immediate
from study_cases import KNOWN, NAMES, seeded

from nearbest import TrialError, UsageError, maximize

PAIRED = KNOWN | {"paired": True, "seed": 5, "within": 1}


class Service:
    def __init__(self):
        self.open = self.most = 0

    async def __call__(self, name, seed):
        self.open += 1
        self.most = max(self.most, self.open)
        await asyncio.sleep(0.001)
        self.open -= 1
        return seeded(name, seed)


@pytest.mark.parametrize("workers", [None, 4])
def test_workers_is_the_concurrency_even_inside_a_running_loop(workers):
    async def notebook():
        return maximize(service, NAMES, workers=workers, **PAIRED)

    service = Service()
    expected = maximize(seeded, NAMES, executor=Immediate(), workers=workers or 1, **PAIRED)
    assert asyncio.run(notebook()) == expected
    assert service.most in ([2, 3, 4] if workers else [1])


def test_a_function_that_returns_a_coroutine_is_awaited_on_threads_too():
    service = Service()
    with ThreadPoolExecutor(1) as thread:
        result = maximize(lambda *given: service(*given), NAMES, executor=thread, **PAIRED)
    assert result == maximize(seeded, NAMES, **PAIRED)


def test_every_search_has_the_same_loop():
    async def trial(loops, name):
        loops.add(asyncio.get_running_loop())
        return 0.0

    loops = set()
    for workers in (None, 2, 3):
        maximize(partial(trial, loops), NAMES, workers=workers, max_trials=4, **KNOWN)
    assert len(loops) == 1


@pytest.mark.parametrize("workers", [None, 2])
def test_ctrl_c_cancels_the_calls(workers):
    cancelled = threading.Event()

    async def hanging(name):
        try:
            await asyncio.sleep(0.02)
            if name == "a":
                os.kill(os.getpid(), signal.SIGINT)
            await asyncio.sleep(60)
        except asyncio.CancelledError:
            cancelled.set()
            raise

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    result = maximize(hanging, NAMES[:2], workers=workers, **KNOWN)
    signal.signal(signal.SIGINT, before)
    assert result.reason == "interrupted"
    assert cancelled.wait(30)


@pytest.mark.parametrize(("error", "seen"), [(SystemExit, SystemExit), (KeyError, TrialError)])
@pytest.mark.parametrize("workers", [None, 2])
def test_what_a_coroutine_raises_reaches_the_caller(workers, error, seen):
    async def trial(name):
        raise error

    with pytest.raises(seen):
        maximize(trial, NAMES, workers=workers, **KNOWN)


def test_a_search_within_an_async_trial_is_refused_and_does_not_hang():
    async def nested(name):
        return maximize(Service(), NAMES, workers=2, **PAIRED).estimate

    with pytest.raises(TrialError, match="to_thread"):
        maximize(nested, NAMES, **KNOWN)


def test_a_plain_function_needs_an_executor():
    with pytest.raises(UsageError, match="async def"):
        maximize(seeded, NAMES, workers=2, **PAIRED)
