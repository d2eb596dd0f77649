"""Each question gives its answer on workers, and the same one if the run is broken off."""

import random
from collections import Counter

import pytest
from executors import Immediate

from nearbest import (
    Bounded,
    Deterministic,
    Limit,
    NearbestError,
    Space,
    Study,
    SubGaussian,
    compare,
    maximize,
    minimize,
)

LEVELS = [1, 2, 4]
KNOWN = {"within": 0.5, "noise": SubGaussian(0.2)}


def level(setting, draw):
    return setting + random.Random(f"{setting} {draw}").uniform(-0.2, 0.2)


def measured(setting, draw):
    return {"time": level(setting, draw), "size": 10 / setting}


def summed(setting, draw):
    return level(setting["a"] + setting["b"], draw)


SMALL = [Limit("size", at_most=6, noise=Deterministic())]
KNOBS = Space({"a": [1, 2], "b": [0, 2]}, where=lambda s: s["a"] + s["b"] < 4)
WIDE = Space({"a": [1, 5], "b": [0], "unused": range(10**9)})
AGAINST = {"baseline": 2, "direction": "minimize"}
POOL = {"items": [f"q{i}" for i in range(30)], "noise": Bounded(0, 5)}

# The function, the trial, the space, its keywords, and the pick or the verdicts.
QUESTIONS = {
    "best_outcome": (minimize, level, LEVELS, {"within": "20%", "best_outcome": 0}, 1),
    "quantile": (minimize, level, LEVELS, {"within": 0.5, "quantile": 0.5}, 1),
    "baseline": (compare, level, LEVELS, KNOWN | AGAINST, ["better", "worse"]),
    "items": (maximize, level, LEVELS, KNOWN | POOL, 4),
    "items and baseline": (compare, level, LEVELS, KNOWN | POOL | AGAINST, ["better", "worse"]),
    "limits": (minimize, measured, LEVELS, KNOWN | {"metric": "time", "limits": SMALL}, 2),
    "prefer": (maximize, level, [1, 3.95, 4], KNOWN | {"prefer": float}, 3.95),
    "knobs": (maximize, summed, KNOBS, KNOWN, {"a": 1, "b": 2}),
    "top": (maximize, summed, WIDE, KNOWN | {"top": "45%"}, 5),
}


def answer(result):
    if hasattr(result, "changes"):
        return [row.verdict for row in result.changes]
    return result.best["a"] if isinstance(result.best, dict) and "unused" in result.best else result.best


@pytest.mark.parametrize(
    ("name", "paired", "workers"),
    [(name, True, 3) for name in QUESTIONS] + [(name, False, None) for name in ("items", "baseline", "top")],
)
def test_a_broken_run_resumes_to_the_unbroken_answer(name, paired, workers, tmp_path):
    search, trial, space, keywords, expected = QUESTIONS[name]
    keywords = keywords | {"paired": paired, "seed": 3, "max_trials": 1000}
    keywords |= {"executor": Immediate(), "workers": workers} if workers else {}

    def run(calls, fail_at=None, **more):
        def counted(setting, *draw):
            if calls.total() == fail_at:
                raise KeyboardInterrupt
            calls[str(setting), *draw] += 1
            return trial(setting, draw or calls[str(setting),])

        return search(counted, space, **keywords, **more)

    calls, path = Counter(), tmp_path / "s.db"
    assert run(calls, 2, storage=path).reason == "interrupted"
    resumed = run(calls, storage=path)
    assert (resumed.certified, answer(resumed)) == (True, expected)
    assert Study.load(path).result().trials == resumed.trials
    assert resumed == run(Counter())
    if not workers and "items" in keywords:
        assert max(calls.values()) == 1


@pytest.mark.parametrize("executor", [None, Immediate()])
def test_a_batch_is_given_the_items_and_may_return_mappings(executor):
    seen = Counter()

    def batch(setting, items):
        seen.update((setting, item) for item in items)
        return (measured(setting, item) for item in items)

    result = minimize(batch, LEVELS, batched=True, metric="time", executor=executor, **KNOWN | POOL)
    assert (result.best, result.metrics["size"], result.trials) == (1, 10, len(seen))
    assert max(seen.values()) == 1
    assert {item for _, item in seen} <= set(POOL["items"])


def test_a_trial_that_takes_no_item_is_refused():
    with pytest.raises(NearbestError, match=r"trial\(setting, item\)"):
        maximize(lambda setting: 0, LEVELS, **KNOWN | POOL)


def test_compare_needs_a_baseline():
    with pytest.raises(NearbestError, match="baseline must name"):
        compare(float, [None, 1], baseline=None, direction="minimize", within=1)


@pytest.mark.parametrize(
    ("name", "shown"), [("baseline", "of 2, to within 0.5"), ("top", "the target is 45%"), ("knobs", "Gap: ")]
)
def test_progress_speaks_of_the_question(name, shown, monkeypatch, capsys):
    monkeypatch.setattr("nearbest._runners.live._REDRAW", 0)
    search, trial, space, keywords, _ = QUESTIONS[name]
    search(lambda setting: trial(setting, 0), space, max_trials=6, progress=True, **keywords)
    assert shown in capsys.readouterr().err
