"""A result's table as arrays, in the units and words of its pictures."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
from rich.cells import cell_len

from nearbest._problem.spaces import Array
from nearbest._result.charts.chart import BLUE, GREY, ORANGE
from nearbest._result.findings import Findings
from nearbest._result.notation import Notation, counted

STANDINGS = (("the pick", ORANGE), ("could still be best", BLUE), ("ruled out", GREY))
_WIDEST = 38  # letters in a name on an axis


class Scene:
    """Each array has an entry for each tried setting. `standing` indexes `STANDINGS`."""

    def __init__(self, result: Findings, notation: Notation) -> None:
        self.result, self.notation = result, notation
        self.problem, self.assessment = result._source.problem, result._source.assessment
        tried = [index for index, row in enumerate(result.table) if row.count]
        self.rows = [result.table[index] for index in tried]
        self.points = [self.assessment.table[index].point for index in tried]
        self.counts = np.array([row.count for row in self.rows])
        values = np.array([(row.mean, row.low, row.high) for row in self.rows]).reshape(-1, 3)
        level = result.estimate if math.isfinite(result.estimate) else values[:, 0].min(initial=1)
        self.scale, unit = notation._unit(level)
        self.unit = f",{unit}" if unit else ""
        self.floor = 0.0 if notation.timed else -math.inf
        self.means, self.lows, self.highs = np.maximum(values, self.floor).T / self.scale
        still_in = set(self.assessment.contenders) or set(self.points)
        self.standing = np.array(
            [0 if point == self.assessment.pick else 1 if point in still_in else 2 for point in self.points]
        )

    @property
    def outcome(self) -> str:
        """The title of an axis of means."""
        better = "higher" if self.problem.sign > 0 else "lower"
        return f"mean {'time' if self.notation.timed else 'outcome'}{self.unit} ({better} is better)"

    def ranked(self) -> Array:
        """Indices from the best mean to the worst, the pick first."""
        return np.lexsort((-self.problem.sign * self.means, self.standing > 0))

    def groups(self, indices: Array) -> Iterator[tuple[Array, str, str]]:
        """Split indices by standing: yields the places within `indices`, the legend and the colour."""
        for standing, (legend, colour) in reversed(list(enumerate(STANDINGS))):
            if len(places := np.flatnonzero(self.standing[indices] == standing)):
                yield places, legend, colour

    def name(self, index: int) -> str:
        return self.notation.setting(self.rows[index].setting, self.problem.space)

    def estimate(self, index: int) -> str:
        row = self.rows[index]
        return self.notation.estimate(row.mean, row.low, row.high)

    def tips(self, indices: Array) -> list[str]:
        return [
            f"{self.name(i)}: {self.estimate(i)}, {counted(self.rows[i].count, 'trial')}" for i in indices
        ]


def shortened(names: Sequence[str]) -> list[str]:
    """Names that fit beside an axis. Long ones first lose the start and the end that all of them share."""
    if len(names) > 1 and max(map(cell_len, names)) > _WIDEST:
        head = max(_shared(names) - 8, 0)
        tail = max(_shared([name[head:][::-1] for name in names]) - 8, 0)
        names = ["…" * bool(head) + name[head : len(name) - tail] + "…" * bool(tail) for name in names]
    return [_cut(name) for name in names]


def _shared(names: Sequence[str]) -> int:
    """How many letters at the start are the same in all."""
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))))


def _cut(name: str) -> str:
    if cell_len(name) <= _WIDEST:
        return name
    keep = _WIDEST // 2 if cell_len(name) > len(name) else _WIDEST  # some scripts are twice as wide
    return f"{name[: keep * 2 // 3]}…{name[-(keep // 3) :]}"
