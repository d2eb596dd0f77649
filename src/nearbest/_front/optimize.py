"""`maximize` and `minimize`. Each spells out its keywords, so that editors and `help` show them."""

from concurrent.futures import Executor
from typing import Any

from nearbest._problem.assumptions import Noise, Shape
from nearbest._problem.budget import Duration
from nearbest._problem.problem import Direction, OnFailure
from nearbest._result.result import Result
from nearbest._runners.calls import Trial, check_trial
from nearbest._runners.live import live
from nearbest._runners.pools import check_executor
from nearbest._runners.run import run_study
from nearbest._store.journal import StoragePath
from nearbest._study.session import Session
from nearbest._study.signatures import checked


@checked
def maximize(
    trial: Trial,
    space: object,
    *,
    within: float | str,
    confidence: float = 0.95,
    shape: Shape | str | None = None,
    noise: Noise | None = None,
    rarest: float | None = None,
    best_mean: float | None = None,
    paired: bool = False,
    batched: bool = False,
    method: str = "auto",
    max_trials: int | None = None,
    max_time: Duration | None = None,
    on_failure: OnFailure = "stop",
    seed: int | None = None,
    storage: StoragePath | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Find a setting whose mean outcome is within `within` of the highest, and certify it.

    If the stated noise and shape hold, a wrong certificate has a chance of at most 1 − `confidence`,
    whenever the run stops. Ctrl-C returns the result so far.

    Args:
        trial: Called as `trial(setting)`; returns one noisy outcome.
        space: A sequence of settings, a mapping from labels to settings, a `range`, or an `Interval`.
        within: How far from the best mean is near enough: an amount in the outcome's unit, or a share
            such as `"5%"`. 0 asks for the very best, and needs a budget.
        confidence: The least chance that no wrong certificate is given.
        shape: What the means do along the knob: `"unimodal"`, `"concave"` (to maximize) or `"convex"` (to
            minimize), or a `Unimodal`, `Concave` or `Convex` that says more. `None` assumes nothing.
        noise: `SubGaussian(sigma)`, `Bounded(low, high)`, `Bernoulli()` or `Normal()`. With `None` it is
            estimated from the data, and the guarantee is approximate.
        rarest: With estimated noise, the chance of the rarest kind of outcome that must not be missed.
        best_mean: The best mean, where it is known.
        paired: Run trials in shuffled blocks that share a seed, as `trial(setting, seed)`.
        batched: Call `trial(setting, n)` for n outcomes or their `Summary`. With `paired`, call
            `trial(setting, seeds)` for an outcome per seed.
        method: `"auto"`, or the name of an algorithm from the papers.
        max_trials: The most trials to run, counting those already in `storage`.
        max_time: Start no trial after this long: seconds, a `timedelta`, or text such as `"5m"`.
        on_failure: What an exception or a NaN does: `"stop"` the run, `"exclude"` that setting, or count
            as the number given. Only `"stop"` goes with a shape.
        seed: Fixes the order of the blocks and their seeds. A study file keeps the one it began with.
        storage: A study file that keeps every outcome. If it exists, the run carries on from it.
        executor: A `concurrent.futures.Executor` to run the trials on. It is not shut down.
        workers: How many trials the executor runs at once. Needed only for one that is neither the
            standard library's nor Dask's; 16 is assumed otherwise.
        progress: Whether to show progress on standard error. By default, only on a terminal.

    Returns:
        A `Result`. Check `certified`: a run that is out of budget returns too.

    Raises:
        UsageError, UsageTypeError: An argument cannot work. No trial has been run, unless the
            tolerance is relative and the means prove not to be positive: then `result` holds the trials.
        TrialError: A trial failed or, as `OutcomeError`, returned a bad outcome. The error's `result`
            holds the result so far.
        StorageError: The study file cannot be read or written.
    """
    return _optimize("maximize", **locals())


@checked
def minimize(
    trial: Trial,
    space: object,
    *,
    within: float | str,
    confidence: float = 0.95,
    shape: Shape | str | None = None,
    noise: Noise | None = None,
    rarest: float | None = None,
    best_mean: float | None = None,
    paired: bool = False,
    batched: bool = False,
    method: str = "auto",
    max_trials: int | None = None,
    max_time: Duration | None = None,
    on_failure: OnFailure = "stop",
    seed: int | None = None,
    storage: StoragePath | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Result:
    """As `maximize`, for a setting whose mean outcome is within `within` of the lowest."""
    return _optimize("minimize", **locals())


minimize.__doc__ = maximize.__doc__ and maximize.__doc__.replace("highest", "lowest")


def _optimize(
    direction: Direction,
    trial: Trial,
    executor: Executor | None,
    workers: int | None,
    progress: bool | None,
    **keywords: Any,
) -> Result:
    check_trial(trial, paired=keywords["paired"], batched=keywords["batched"])
    check_executor(executor, workers)
    study = Session.start(direction=direction, **keywords)
    with live(study, progress) as watch:
        return run_study(study, trial, watch, executor, workers)
