"""A space as JSON values, and back."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Continuum, Interval, Options, Space


def describe_space(space: Space) -> dict[str, Any]:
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


def restore_space(described: Mapping[str, Any]) -> Space:
    if "interval" in described:
        return Continuum(Interval(**described["interval"]))
    if "range" in described:
        first, step, count = (described["range"][name] for name in ("first", "step", "count"))
        integers = range(first, first + step * count, step)
        return Options(integers, integers)
    labels, knob = described["labels"], described["knob"]
    return Options(labels, described["settings"] or labels, knob and np.array(knob))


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


def outline(space: Space) -> str:
    if isinstance(space, Continuum):
        return repr(space.interval)
    if isinstance(space.labels, range):
        return repr(space.labels)
    described = describe_space(space)
    shown = described["settings"] or described["labels"]
    return json.dumps(shown[:8], ensure_ascii=False)[:200] + f" and {space.size - 8:,} more" * (
        space.size > 8
    )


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
