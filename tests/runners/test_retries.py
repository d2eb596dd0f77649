import random
import signal
import time
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import pytest
from executors import Immediate
from study_cases import KNOWN, NAMES, seeded

from nearbest import Bernoulli, TrialError, UsageError, maximize

PAIRED = KNOWN | {"paired": True, "seed": 5, "within": 1}
anywhere = pytest.mark.parametrize("executor", [None, Immediate()], ids=["in line", "on workers"])


@pytest.fixture
def clock(monkeypatch):
    """Time passes only while a runner waits."""
    clock = SimpleNamespace(now=0.0)

    def sleep(seconds):
        clock.now += max(seconds, 1e-9)

    class Queue(list):
        put = list.append

        def get(self, timeout):
            if not self:
                time.sleep(timeout)
            return self.pop(0) if self else None

    monkeypatch.setattr(time, "monotonic", lambda: clock.now)
    monkeypatch.setattr(time, "sleep", sleep)
    monkeypatch.setattr("nearbest._runners.parallel.SimpleQueue", Queue)
    return clock


def refused(name):
    raise ConnectionError("429")


@anywhere
def test_rare_errors_exclude_the_best_model_unless_calls_are_retried(executor, clock):
    scores = {"best": 0.9, "good": 0.7, "poor": 0.5}

    def search(retries):
        stream = random.Random(139)  # its first draw is under 1%

        def ask(model):
            return refused(model) if stream.random() < 0.01 else stream.random() < scores[model]

        keywords = {"noise": Bernoulli(), "on_failure": "exclude", "executor": executor}
        return maximize(ask, list(scores), within=0.1, retries=retries, **keywords)

    assert search(retries=0).best != "best"
    result = search(retries=3)
    assert (result.best, result.certified, result.failures) == ("best", True, 0)
    assert "This run retried" in result.warnings[-1]


@anywhere
def test_a_retried_call_has_its_seed_and_counts_once(executor, clock):
    calls = Counter()

    def flaky(name, seed):
        calls[name, seed] += 1
        return refused(name) if calls[name, seed] <= seed % 3 else seeded(name, seed)

    clean = maximize(seeded, NAMES, executor=executor, **PAIRED)
    retried = maximize(flaky, NAMES, executor=executor, retries=2, **PAIRED)
    assert (retried.table, retried.trials) == (clean.table, clean.trials)
    assert f"retried {calls.total() - clean.trials} calls" in retried.warnings[-1]


@anywhere
def test_pauses_grow_and_then_the_failure_policy_applies(executor, clock):
    times = []

    def trial(name):
        times.append(clock.now)
        refused(name)

    with pytest.raises(TrialError, match="ConnectionError: 429") as caught:
        maximize(trial, NAMES, executor=executor, retries=6, max_trials=1, **KNOWN)
    pauses = [later - earlier for earlier, later in pairwise(times)]
    assert pauses == pytest.approx([0.1, 0.4, 1.6, 6.4, 25.6, 60], abs=0.06)
    assert caught.value.result.failures == 1


@anywhere
def test_a_pause_ends_with_the_time_budget(executor, clock):
    result = maximize(refused, NAMES, executor=executor, retries=50, max_time=10, **KNOWN)
    assert (result.reason, result.trials, result.failures) == ("budget", 0, 0)
    assert clock.now == pytest.approx(10, abs=0.1)


@anywhere
def test_ctrl_c_ends_a_pause(executor, clock, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: signal.raise_signal(signal.SIGINT))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    result = maximize(refused, NAMES, executor=executor, retries=50, **KNOWN)
    signal.signal(signal.SIGINT, before)
    assert (result.reason, result.failures) == ("interrupted", 0)


def test_a_bad_outcome_is_not_retried(clock):
    with pytest.raises(TrialError, match="finite"):
        maximize(lambda name: float("nan"), NAMES, retries=3, **KNOWN)
    assert clock.now == 0


@pytest.mark.parametrize("retries", [-1, 1.5])
def test_a_bad_count_is_refused_before_a_file_is_made(retries, tmp_path):
    with pytest.raises((UsageError, TypeError), match="retries"):
        maximize(refused, NAMES, retries=retries, storage=tmp_path / "s.db", **KNOWN)
    assert not list(tmp_path.iterdir())
