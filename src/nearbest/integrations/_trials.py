"""What Optuna's trials say: of constraints, of failure, and of which settings lead."""

import math
from collections import defaultdict
from statistics import mean
from typing import Any

import optuna
from optuna.trial import BaseTrial, FrozenTrial, TrialState

from nearbest._problem.errors import UsageError
from nearbest._tables.optuna import excesses


def direction_of(study: optuna.Study) -> str:
    if len(study.directions) > 1:
        raise UsageError(
            "A certificate is about one objective, and this study has several. Combine them into one."
        )
    return str(study.direction.name.lower())


def violates(trial: BaseTrial) -> bool:
    return not all(excess <= 0 for excess in excesses(trial))


def outcome_of(trial: FrozenTrial) -> float | None:
    """`None` for a failure. Optuna keeps a value for a pruned trial, and calls an infinite one complete."""
    value = trial.value if trial.state == TrialState.COMPLETE else None
    return value if value is not None and math.isfinite(value) else None


def leaders(study: optuna.Study) -> list[dict[str, Any]]:
    """The settings that never violated a constraint, by their mean outcome from the best down."""
    settings = defaultdict(list)
    for trial in study.get_trials(deepcopy=False):
        # A choice may be a list or NaN, so it goes by its place among the choices.
        key = frozenset(
            (name, of.to_internal_repr(trial.params[name])) for name, of in trial.distributions.items()
        )
        settings[key].append(trial)
    # A trial that ended early may have violated a constraint before it drew all of its parameters.
    barred = [key for key, trials in settings.items() if key and any(map(violates, trials))]
    scored = []
    for key, trials in settings.items():
        outcomes = [outcome for outcome in map(outcome_of, trials) if outcome is not None]
        if key and outcomes and not any(part <= key for part in barred):
            scored.append((mean(outcomes), dict(sorted(trials[0].params.items()))))
    scored.sort(key=lambda pair: pair[0], reverse=direction_of(study) == "maximize")
    return [params for _, params in scored]
