"""An interval cut into so many even steps that it can be treated as a list."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from nearbest._problem.checks import is_number
from nearbest._problem.errors import UsageError
from nearbest._problem.spaces import Continuum, Interval, Options

STEPS = 2**30  # stored points depend on this number, so it can never change


class Computed(Sequence[Any]):
    """A sequence whose items are made when they are read."""

    def __init__(self, item: Callable[[int], Any], size: int) -> None:
        self._item, self._indices = item, range(size)

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._indices[index]
        return [self._item(i) for i in chosen] if isinstance(chosen, range) else self._item(chosen)


class Cuts(Options):
    """Each step stands for its shortest decimal, so a value such as 0.01 is met exactly."""

    def __init__(self, interval: Interval) -> None:
        self.interval, self._line = interval, Continuum(interval)
        values = Computed(self._value, STEPS + 1)
        super().__init__(values, values)

    def locate(self, label: Any) -> int:
        low, high = self.interval.low, self.interval.high
        if not is_number(label) or not low <= label <= high:
            raise UsageError(f"{label!r} is not in the interval. Give a number from {low:g} to {high:g}.")
        return self._step(float(label))

    def _step(self, value: float) -> int:
        low = self.interval.low
        along = math.log(value) - math.log(low) if self.interval.log else value - low
        return min(round(along / self._line.span * STEPS), STEPS)

    def _value(self, step: int) -> float:
        centre = self._line.label(step / STEPS)
        width = self._line.span / STEPS * (centre if self.interval.log else 1)
        if step in (0, STEPS) or not width:
            return centre
        decimals = -math.ceil(math.log10(width))
        for value in (round(centre, decimals), round(centre, decimals + 1)):
            if self.interval.low <= value <= self.interval.high and self._step(value) == step:
                return value + 0.0  # never a negative zero
        return centre
