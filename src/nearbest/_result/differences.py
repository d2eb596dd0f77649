"""One setting against another, in words: "12% slower (9% to 15%)"."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nearbest._result.notation import Notation, figure, padded

_TIMES = 2.0  # from this ratio on, "2.3 times" is read more easily than a percentage
_DIRECTIONS = {"seconds": ("faster", "slower"), "bytes": ("smaller", "larger")}
_LIKE = {"faster": "fast", "slower": "slow", "larger": "large", "higher": "high"}


class Difference(NamedTuple):
    """A setting's mean less another's, in the user's orientation.

    `amount` is in the outcome's unit, and `share` a fraction of the other's mean. Each is an estimate, and
    the one that is known best is followed by its two bounds. `share` is empty where it has no meaning.
    """

    amount: tuple[float, ...]
    share: tuple[float, ...]


def described(difference: Difference, notation: Notation, other: str = "") -> str:
    """The difference and its interval. With the `other` setting's name: "12% slower than main (...)"."""
    amount, share = difference
    if notation.unit == "rate" and amount:
        words = _points(amount[0], notation, amount) + (other and f" against {other}")
        if share and share[0]:
            words += f", a {'lift' if share[0] > 0 else 'drop'} of {_percent(share)(abs(share[0]))}"
        if len(amount) > 1:
            return words + _interval(amount, lambda value: _points(value, notation, amount))
        side = 1 if share[0] >= 0 else -1
        return words + _interval((share[0], *sorted(side * value for value in share[1:])), _percent(share))
    if not share:
        return _sided(amount, _amount(amount, notation), notation, other)
    down, up = _DIRECTIONS.get(notation.unit or "", ("lower", "higher"))
    ratios = [1 + value for value in share]
    if ratios[0] < 1 and down in _LIKE:
        ratios, up = [1 / ratio if ratio > 0 else math.inf for ratio in (ratios[0], *ratios[:0:-1])], down
    if _TIMES <= ratios[0] < math.inf:
        write = _rounder(ratios)
        words = f"{write(ratios[0])} times as {_LIKE[up]}" + (other and f" as {other}")
        return words + _interval(ratios, write)
    return _sided(share, _percent(share), notation, other)


def in_units(amount: tuple[float, ...], notation: Notation, other: str = "") -> str:
    return _sided(amount, _amount(amount, notation), notation, other)


def brief(difference: Difference, notation: Notation) -> str:
    """The estimate alone, for a table."""
    amount, share = difference
    if notation.unit == "rate":
        return _points(amount[0], notation)
    if share and 1 + share[0] >= _TIMES:
        return f"×{padded(1 + share[0], 2)}"
    size = f"{padded(100 * abs(share[0]), 2)}%" if share else notation.amount(abs(amount[0]), 2)
    return "-+"[amount[0] > 0] * bool(amount[0]) + size


def _sided(values: tuple[float, ...], write: Callable[[float], str], notation: Notation, other: str) -> str:
    """Sizes with a word for their direction, which the bounds repeat only if they differ in it."""
    down, up = _DIRECTIONS.get(notation.unit or "", ("lower", "higher"))
    side, word = (1, up) if values[0] >= 0 else (-1, down)
    sizes = (side * values[0], *sorted(side * value for value in values[1:]))
    words = f"{write(sizes[0])} {word}" + (other and f" than {other}")
    if not values[0]:
        words = f"level with {other}" if other else "no change"
    if min(sizes) >= 0 and values[0]:
        return words + _interval(sizes, write)
    return words + _interval(values, lambda x: f"{write(abs(x))} {up if x > 0 else down}", above="at most")


def _interval(values: Sequence[float], write: Callable[[float], str], above: str = "at least") -> str:
    """`above` introduces a lone lower bound."""
    if len(values) == 1 or values[1] == values[2]:
        return ""
    _, low, high = values
    if math.isfinite(low) and math.isfinite(high):
        (number, *unit), end = write(low).split(" "), write(high)
        return f" ({number if unit == end.split(' ')[1:] and above == 'at least' else write(low)} to {end})"
    if math.isinf(low) and math.isinf(high):
        return " (no interval yet)"
    return f" ({above} {write(low)})" if math.isfinite(low) else f" (at most {write(high)})"


def _rounder(values: Sequence[float], scale: float = 1.0) -> Callable[[float], str]:
    """Writes values in units of `scale`, at a decimal place that shows the estimate and the width."""
    estimate = abs(values[0]) / scale
    width = (values[2] - values[1]) / scale if len(values) > 1 else 0.0
    if not 0 < width < math.inf:
        return lambda value: figure(value / scale, 2)
    place = math.floor(math.log10(width / 3))
    if estimate:
        place = max(min(place, math.floor(math.log10(estimate))), place - 1)
    if place < -8:
        return lambda value: figure(value / scale, 2)
    return lambda value: f"{value / scale:z,.{max(-place, 0)}f}"


def _percent(share: tuple[float, ...]) -> Callable[[float], str]:
    write = _rounder(share, 0.01)
    return lambda value: f"{write(value)}%"


def _amount(amount: tuple[float, ...], notation: Notation) -> Callable[[float], str]:
    scale, unit = notation.scale(max((abs(value) for value in amount if math.isfinite(value)), default=0))
    write = _rounder(amount, scale)
    return lambda value: write(value) + (" points" if unit == "%" else unit)


def _points(value: float, notation: Notation, among: tuple[float, ...] = ()) -> str:
    return "-+"[value >= 0] + _amount(among or (value,), notation)(abs(value))
