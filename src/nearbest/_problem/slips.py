"""Several knobs, given in a form that means something else."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from nearbest._problem.checks import is_number
from nearbest._problem.errors import UsageError
from nearbest._problem.spaces import Domain, Interval, Options

_LOOKED_AT = 200  # options; a Space has no more knobs than this


def knob_warnings(space: Domain) -> list[str]:
    """A mapping from names to lists is a choice among those lists, which is seldom what was meant."""
    if type(space) is not Options or space.settings is space.labels or space.size > _LOOKED_AT:
        return []
    if not all(isinstance(values, list | tuple | range | Interval | np.ndarray) for values in space.settings):
        return []
    return [
        f"The options here are the names {', '.join(map(repr, space.labels[:3]))}"
        f"{', ...' * (space.size > 3)}, and each trial is given a name's whole list. "
        "If those are knobs, give nearbest.Space({...}) to search their combinations."
    ]


def check_one_knob(space: Domain) -> None:
    """A shape needs an order. Tuples have one if each of their parts only rises or only falls."""
    if not isinstance(space, Options) or space.knob is not None or isinstance(space.settings, range):
        return
    rows = [list(setting.values()) if isinstance(setting, Mapping) else setting for setting in space.settings]
    if not all(isinstance(row, list | tuple) and len(row) == len(rows[0]) for row in rows):
        return
    varying = [column for column in zip(*rows, strict=True) if len(set(map(repr, column))) > 1]
    if len(varying) > 1 and not all(map(_runs_one_way, varying)):
        raise UsageError(
            f"A shape describes one knob, and settings such as {space.setting(0)!r:.80} vary several, "
            "so they lie along no line. Leave out the shape, or give a Space."
        )


def _runs_one_way(column: Sequence[Any]) -> bool:
    if all(map(is_number, column)):
        return list(column) in (sorted(column), sorted(column, reverse=True))
    names = list(map(repr, column))
    return sum(a != b for a, b in pairwise(names)) < len(set(names))
