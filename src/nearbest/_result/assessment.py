"""What a method concludes, in points and as if maximizing. `make_result` turns it into the user's terms."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nearbest._problem.spaces import Array, Point


class Estimate(NamedTuple):
    """A tried point, with an interval for its mean."""

    point: Point
    trials: int
    mean: float
    low: float = -math.inf
    high: float = math.inf


class Band(NamedTuple):
    """A fitted curve at some points, between the lowest and highest means that the evidence allows."""

    points: Array
    fit: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Assessment:
    """`gap` is in the tolerance's own terms: a fraction where it is relative."""

    pick: Point | None = None
    estimate: float = math.nan
    interval: tuple[float, float] = (-math.inf, math.inf)
    certified: bool = False
    gap: float = math.inf
    exact: bool = True
    refuted: bool = False
    stuck: bool = False  # more trials of this kind cannot help; a warning says why
    remaining: int | None = None
    contenders: Sequence[Point] = ()
    region: tuple[Point, Point] | None = None  # with a shape: the stretch that could hold the best
    table: Sequence[Estimate] = ()
    warnings: Sequence[str] = ()
    band: Callable[[], Band] | None = None  # costly, so computed only for a picture
