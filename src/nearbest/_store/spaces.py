"""A space as JSON values, and back.

A condition given as text is stored whole. Of a Python function only its answers can be: for every combination
where the allowed ones are listed, and otherwise for the study's first draws, which is all that its
certificate needs.
"""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from nearbest._problem.cuts import Cuts
from nearbest._problem.draws import Shuffle
from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.problem import Problem
from nearbest._problem.product import Product, Recorded
from nearbest._problem.spaces import MOST_OPTIONS, Continuum, Domain, Interval, Options
from nearbest._problem.where import Condition

RECORDED_DRAWS = 12  # allowed draws, times `top`: enough for a confidence of 99.99%
LEAST_RECORDED, MOST_RECORDED = 5_000, 1_000_000  # the least shows a change to a thousandth of the space


def describe_space(space: Domain, seed: int = 0, top: float | None = None) -> dict[str, Any]:
    if isinstance(space, Product):
        return {"knobs": _describe_knobs(space), **_describe_where(space, seed, top)}
    if isinstance(space, Continuum | Cuts):
        return {"cut" if isinstance(space, Cuts) else "interval": asdict(space.interval)}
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


def restore_space(described: Mapping[str, Any]) -> Domain:
    if "interval" in described:
        return Continuum(Interval(**described["interval"]))
    return _restore_product(described) if "knobs" in described else _restore_options(described)


def in_stored_order(problem: Problem, stored: Domain) -> Domain:
    """The problem's space, with knobs and options put in the file's order, if they are the same."""
    space = problem.space
    if problem.shape or not isinstance(space, Options) or not isinstance(stored, Options):
        return space
    if not isinstance(space, Product):
        return _reordered(space, stored)
    if not isinstance(stored, Product) or set(space.knobs) != set(stored.knobs):
        return space
    knobs = {name: _reordered(space.knobs[name], knob) for name, knob in stored.knobs.items()}
    if list(knobs.items()) == list(space.knobs.items()):
        return space
    unlisted = Product(knobs, space.where, guide=space.guide)
    return unlisted if space.listed is None else unlisted.expanded()


def same_space(given: Domain, stored: Domain) -> bool:
    if not isinstance(given, Product) or not isinstance(stored, Product):
        return type(given) is type(stored) and describe_space(given) == describe_space(stored)
    if _describe_knobs(given) != _describe_knobs(stored) or given.listed != stored.listed:
        return False
    if given.listed is not None:
        return True
    if isinstance(stored.where, Recorded) and given.where is not None:
        return all(given.allows(code) == answer for code, answer in stored.where.answers.items())
    return given.where == stored.where


def outline(space: Domain) -> str:
    if isinstance(space, Product):
        knobs = ", ".join(f"{name} in {outline(knob)}" for name, knob in space.knobs.items())
        return knobs + _outline_where(space)
    if isinstance(space, Continuum | Cuts):
        return repr(space.interval)
    if isinstance(space.labels, range):
        return repr(space.labels)
    described = describe_space(space)
    shown = described["settings"] or described["labels"]
    return json.dumps(shown[:8], ensure_ascii=False)[:200] + f" and {space.size - 8:,} more" * (
        space.size > 8
    )


def _outline_where(space: Product) -> str:
    count = "" if space.listed is None else f" ({space.size:,} settings)"
    if isinstance(space.where, Condition):
        return f" where {space.where.text}{count}"
    if isinstance(space.where, Recorded):
        return f" where its first Python condition holds{count}"
    return "" if space.where is None else f" where another condition holds{count}"


def _reordered(space: Options, stored: Options) -> Options:
    if type(space) is not Options or type(stored) is not Options or space.size != stored.size:
        return space
    if space.labels == stored.labels or space.size > MOST_OPTIONS:
        return space
    try:
        points = [space.locate(label) for label in stored.labels]
    except UsageError:
        return space
    if points == sorted(points) and type(space.labels) is type(stored.labels):
        return space
    labels = stored.labels if isinstance(stored.labels, range) else [space.label(p) for p in points]
    return Options(labels, labels if space.settings is space.labels else [space.setting(p) for p in points])


def _describe_knobs(space: Product) -> list[dict[str, Any]]:
    return [{"name": name, **describe_space(knob)} for name, knob in space.knobs.items()]


def _describe_where(space: Product, seed: int, top: float | None) -> dict[str, Any]:
    described: dict[str, Any] = {"where": space.where.text} if isinstance(space.where, Condition) else {}
    if space.listed is not None:
        return described | {"allowed": _packed(space.listed)}
    if described or space.where is None:
        return described
    draws, wanted = Shuffle(seed, space.size), RECORDED_DRAWS / (top or 1)
    allowed: list[int] = []
    for index in range(min(space.size, MOST_RECORDED)):
        if space.allows(draws[index]):
            allowed.append(index)
        if index >= LEAST_RECORDED and len(allowed) >= wanted:
            break
    return {"draws": {"seed": seed, "count": index + 1, "allowed": _packed(allowed)}}


def _restore_options(described: Mapping[str, Any]) -> Options:
    if "cut" in described:
        return Cuts(Interval(**described["cut"]))
    if "range" in described:
        first, step, count = (described["range"][name] for name in ("first", "step", "count"))
        integers = range(first, first + step * count, step)
        return Options(integers, integers)
    labels, knob = described["labels"], described["knob"]
    return Options(labels, described["settings"] or labels, knob and np.array(knob))


def _restore_product(described: Mapping[str, Any]) -> Product:
    knobs = {knob["name"]: _restore_options(knob) for knob in described["knobs"]}
    where = Condition(described["where"], knobs) if "where" in described else None
    if "allowed" in described:
        return Product(knobs, where or Recorded({}), _unpacked(described["allowed"]))
    if "draws" not in described:
        return Product(knobs, where)
    seed, count, packed = (described["draws"][name] for name in ("seed", "count", "allowed"))
    draws, allowed = Shuffle(seed, Product(knobs).size), set(_unpacked(packed))
    return Product(knobs, Recorded({draws[index]: index in allowed for index in range(count)}))


def _packed(indices: Sequence[int]) -> str:
    """One bit for each index, the highest of a byte first, deflated and in base 64."""
    bits = np.bincount(np.array(indices, dtype=int)).astype(bool)
    return base64.b64encode(zlib.compress(np.packbits(bits).tobytes())).decode()


def _unpacked(text: str) -> list[int]:
    bits = np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8))
    return [int(index) for index in np.flatnonzero(bits)]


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
