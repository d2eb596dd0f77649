"""Workers on a simulated clock, for a rival that is sometimes 20 times slower."""

import heapq
from collections import deque
from concurrent.futures import Executor, Future
from itertools import count
from unittest.mock import patch

import numpy as np

import nearbest

WITHIN, SLOW_SHARE, SLOWDOWN = 0.1, 0.05, 20


class Clockwork(Executor):
    """A call lasts `duration(its outcome)`. It doubles as the runner's queue, whose wait moves the clock."""

    def __init__(self, workers, duration=float):
        self._max_workers, self._duration, self.now = workers, duration, 0.0
        self._waiting, self._busy, self._done, self._order = deque(), [], deque(), count()

    def submit(self, function, *arguments):
        future = Future()
        self._waiting.append((future, function, arguments))
        self._start()
        return future

    def put(self, future):
        self._done.append(future)

    def get(self, timeout):
        while not self._done:
            self.now, _, future, value = heapq.heappop(self._busy)
            future.set_result(value)
            self._start()
        return self._done.popleft()

    def minimize(self, trial, space, **keywords):
        with patch("nearbest._runners.parallel.SimpleQueue", lambda: self):
            return nearbest.minimize(trial, space, executor=self, **keywords)

    def _start(self):
        while self._waiting and len(self._busy) < self._max_workers:
            future, function, arguments = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                value = function(*arguments)
                heapq.heappush(
                    self._busy, (self.now + self._duration(value), next(self._order), future, value)
                )


def run_time(random):
    """The rival is usually twice as quick, but on average just over the tolerance slower."""
    usual = (1 + 1.001 * WITHIN) / (1 + SLOW_SHARE * (SLOWDOWN - 1))

    def trial(name):
        mean = 1.0 if name == "steady" else usual * (SLOWDOWN if random.random() < SLOW_SHARE else 1)
        return mean * random.uniform(0.95, 1.05)

    return trial


def is_wrong(seed, workers, **keywords):
    trial = run_time(np.random.default_rng(seed))
    result = Clockwork(workers).minimize(trial, ["steady", "rival"], within=WITHIN, **keywords)
    return result.certified and result.best == "rival"


def is_wrong_in_completion_order(seed, workers, **keywords):
    """The trap itself: outcomes count as they arrive."""
    trial, clock = run_time(np.random.default_rng(seed)), count()
    study = nearbest.Study(["steady", "rival"], direction="minimize", within=WITHIN, **keywords)
    busy, now = [], 0.0
    while not study.done:
        for _ in range(4):
            while len(busy) < workers:
                name = ["steady", "rival"][next(clock) % 2]
                seconds = trial(name)
                heapq.heappush(busy, (now + seconds, name, seconds))
            now, name, seconds = heapq.heappop(busy)
            study.add(name, seconds)
    result = study.result()
    return result.certified and result.best == "rival"
