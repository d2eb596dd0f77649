"""Optuna's TPE, with its default settings and in memory. It gives a pick, and no certificate."""

import time
from typing import NamedTuple

import optuna


class Stop(NamedTuple):
    """Whether the best trial so far was truly within the tolerance, and the CPU seconds so far."""

    near: bool
    cpu: float


def tpe(case, seed, budgets):
    """One run on an interval, looked at after each of `budgets` trials."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    trial, start, stops = case.but(batched=False).trial(seed), time.process_time(), []
    study = optuna.create_study(direction=case.direction, sampler=optuna.samplers.TPESampler(seed=seed))
    for done, budget in zip((0, *budgets), budgets, strict=False):
        study.optimize(lambda t: trial(t.suggest_float("x", case.space.low, case.space.high)), budget - done)
        stops.append(Stop(case.near(study.best_params["x"]), time.process_time() - start))
    return stops
