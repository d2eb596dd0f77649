"""A problem as JSON values, and back."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from nearbest._problem.assumptions import Bernoulli, Bounded, Concave, Convex, Normal, SubGaussian, Unimodal
from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.problem import Problem, make_problem
from nearbest._problem.spaces import Continuum, Interval, Options, Space
from nearbest._problem.tolerance import Tolerance

_ASSUMPTIONS = {
    kind.__name__: kind for kind in (Bernoulli, Bounded, Normal, SubGaussian, Concave, Convex, Unimodal)
}
_PLAIN = ("direction", "confidence", "rarest", "best_mean", "paired", "batched", "method", "on_failure")


def describe(problem: Problem) -> dict[str, Any]:
    return {
        "space": _describe_space(problem.space),
        "within": asdict(problem.tuning),
        "shape": problem.shape and {"kind": type(problem.shape).__name__, **asdict(problem.shape)},
        "noise": problem.noise and {"kind": type(problem.noise).__name__, **asdict(problem.noise)},
        **{name: getattr(problem, name) for name in _PLAIN},
    }


def restore(described: Mapping[str, Any]) -> Problem:
    return make_problem(
        _restore_space(described["space"]),
        within=Tolerance(**described["within"]),
        shape=_restore_assumption(described["shape"]),
        noise=_restore_assumption(described["noise"]),
        **{name: described[name] for name in _PLAIN},
    )


def in_stored_order(problem: Problem, stored: Space) -> Space:
    """The problem's space, with options that have no order put in that of the file, if they are the same."""
    space = problem.space
    if problem.shape or not isinstance(space, Options) or not isinstance(stored, Options):
        return space
    if space.size != stored.size or space.labels == stored.labels:
        return space
    try:
        points = [space.locate(label) for label in stored.labels]
    except UsageError:
        return space
    labels = stored.labels if isinstance(stored.labels, range) else [space.label(p) for p in points]
    return Options(labels, labels if space.settings is space.labels else [space.setting(p) for p in points])


def differences(given: Problem, stored: Problem) -> list[str]:
    """What sets a problem apart from the file's, in words."""
    found = [
        re.sub(r"\(\w+=None\)", "", f"{name} is {theirs!r} there and {ours!r} here")
        for name in ("shape", "noise", *_PLAIN)
        if (ours := getattr(given, name)) != (theirs := getattr(stored, name))
    ]
    if given.tolerance != stored.tolerance:
        found.append(f"within is {stored.tolerance} there and {given.tolerance} here")
    if _describe_space(given.space) != _describe_space(stored.space):
        found.append(f"the settings are {_outline(stored.space)} there and {_outline(given.space)} here")
    return found


def tightened(problem: Problem, within: object) -> Problem:
    """The problem with a smaller tolerance. Its bets stay sized for the first one, as their proof needs."""
    old, new = problem.tolerance, Tolerance.parse(within)
    if new == old:
        return problem
    if problem.method != "auto":
        raise UsageError(f"{problem.method} is planned for one tolerance. Start a new study for another.")
    if new.size and new.relative != old.relative:
        form = "a share such as 5%" if old.relative else "an amount, not a share"
        raise UsageError(f"This study's tolerance is {old}. Give the new one in the same form: {form}.")
    if new.size > old.size:
        raise UsageError(
            f"The tolerance can only get smaller, and {new} is above {old}. "
            "The result's gap already says what tolerance the trials support."
        )
    if new.size == 0 and isinstance(problem.space, Continuum):
        raise UsageError("No setting of an interval can be proved the very best. Give within above 0.")
    return replace(problem, tolerance=new)


def _describe_space(space: Space) -> dict[str, Any]:
    if isinstance(space, Continuum):
        return {"interval": asdict(space.interval)}
    if space.settings is space.labels and isinstance(space.labels, range):
        return {"range": {"first": space.labels[0], "step": space.labels.step, "count": space.size}}
    try:
        labels = [_as_json(label) for label in space.labels]
    except TypeError as error:
        raise UsageTypeError(
            f"A study file can name a setting only by a JSON value, and {error}. "
            "Give the space as a mapping from names to the settings."
        ) from None
    try:
        settings = labels if space.settings is space.labels else [_as_json(item) for item in space.settings]
    except TypeError:
        settings = labels
    return {
        "labels": labels,
        "settings": None if settings == labels else settings,
        "knob": None if space.knob is None else space.knob.tolist(),
    }


def _restore_space(described: Mapping[str, Any]) -> Space:
    if "interval" in described:
        return Continuum(Interval(**described["interval"]))
    if "range" in described:
        first, step, count = (described["range"][name] for name in ("first", "step", "count"))
        integers = range(first, first + step * count, step)
        return Options(integers, integers)
    labels, knob = described["labels"], described["knob"]
    return Options(labels, described["settings"] or labels, knob and np.array(knob))


def _restore_assumption(described: Mapping[str, Any] | None) -> Any:
    if described is None:
        return None
    return _ASSUMPTIONS[described["kind"]](**{k: v for k, v in described.items() if k != "kind"})


def _as_json(value: object) -> Any:
    """The value as it will come back from the file. Only a tuple changes, to a list."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _as_json(item) for key, item in value.items()}
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and np.isfinite(value)):
        return value
    raise TypeError(f"{value!r:.60} is not one")


def _outline(space: Space) -> str:
    if isinstance(space, Continuum):
        return repr(space.interval)
    if isinstance(space.labels, range):
        return repr(space.labels)
    described = _describe_space(space)
    shown = described["settings"] or described["labels"]
    return json.dumps(shown[:8], ensure_ascii=False)[:200] + f" and {space.size - 8:,} more" * (
        space.size > 8
    )
