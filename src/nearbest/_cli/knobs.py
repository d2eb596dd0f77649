"""Turn --list, --int, --float and --log into a space."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nearbest._cli import values
from nearbest._problem.errors import UsageError
from nearbest._problem.spaces import MOST_OPTIONS, Interval

_NAME = r"[^\W\d][\w-]*"
_DECIMAL = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?"

Values = Sequence[Any] | Interval


@dataclass(frozen=True)
class Knobs:
    """One knob has its bare values for a space. A grid has a map from names to values for each setting.

    `spellings` leads from a listed number, as Python prints it, back to the way it was typed.
    """

    names: tuple[str, ...]
    space: Values
    spellings: dict[str, str] = field(default_factory=dict)

    @property
    def only(self) -> str | None:
        """The knob's name, unless this is a grid, whose settings hold their names."""
        return self.names[0] if len(self.names) == 1 else None


def parse(
    lists: list[str] | None,
    ints: list[str] | None,
    floats: list[str] | None,
    logs: list[str] | None,
    *,
    shaped: bool,
) -> Knobs | None:
    """The declared knobs, if there are any. `shaped` says that a shape was declared too."""
    knobs: dict[str, Values] = {}
    for flag, given in (("--list", lists), ("--int", ints), ("--float", floats), ("--log", logs)):
        for declaration in given or ():
            name, text = _split(flag, declaration)
            if name in knobs:
                raise UsageError(f"The knob {name} is declared twice. Declare it once, with all its values.")
            knobs[name] = _listed(name, text) if flag == "--list" else _stretch(flag, text)
    if len(knobs) != 1:
        return Knobs(tuple(knobs), _grid(knobs, shaped)) if knobs else None
    [space] = knobs.values()
    if shaped and isinstance(space, list) and all(re.fullmatch(_DECIMAL, str(item)) for item in space):
        # Along a knob, 0.50 and 1e-3 must count as numbers to keep their spacing.
        numbers = [_number(str(item)) for item in space]
        return Knobs(tuple(knobs), numbers, dict(zip(map(str, numbers), map(str, space), strict=True)))
    return Knobs(tuple(knobs), space)


def _split(flag: str, declaration: str) -> tuple[str, str]:
    name, equals, text = (part.strip() for part in declaration.partition("="))
    if not equals or not re.fullmatch(_NAME, name):
        example = "level=1,5,9" if flag == "--list" else "level=1..9"
        raise UsageError(f"{flag} needs a name and its values, as in {flag} {example}, not {declaration!r}.")
    if name == "seed":
        raise UsageError("A knob cannot be called seed: {seed} stands for a trial's random seed. Rename it.")
    return name, text


def _listed(name: str, text: str) -> list[Any]:
    items = [item.strip().replace("\\,", ",") for item in re.split(r"(?<!\\),", text)]
    if "" in items:
        raise UsageError(f"Value {items.index('') + 1} of --list {name} is empty. Remove it, or fill it in.")
    if len(items) == 1 and re.fullmatch(rf"{_DECIMAL}\.\.{_DECIMAL}", text):
        raise UsageError(
            f"--list takes values with commas between them. For a range, use --int {name}={text}."
        )
    return [_as_typed(item) for item in items]


def _as_typed(text: str) -> str | int | float:
    """A number, if it prints as it was typed. So 007 and the version 3.10 stay text."""
    return _number(text) if re.fullmatch(_DECIMAL, text) and str(_number(text)) == text else text


def _number(text: str) -> int | float:
    return int(text) if re.fullmatch(r"[-+]?\d{1,99}", text) else float(text)


def _stretch(flag: str, text: str) -> range | Interval:
    low, high = (values.amount(flag, end) for end in values.ends(flag, text))
    if flag != "--int":
        return Interval(low, high, log=flag == "--log")
    if not (low.is_integer() and high.is_integer()):
        raise UsageError(f"--int needs whole numbers, not {text}. For any number in between, use --float.")
    if max(abs(low), abs(high)) >= 2**53:
        raise UsageError(f"--int takes numbers of up to 15 digits, not {text}. Use --float or --log.")
    if low > high:
        raise UsageError(f"--int needs its low end first: {high:.0f}..{low:.0f}, not {text}.")
    return range(int(low), int(high) + 1)


def _grid(knobs: dict[str, Values], shaped: bool) -> list[dict[str, Any]]:
    axes = [axis for axis in knobs.values() if not isinstance(axis, Interval)]
    if len(axes) < len(knobs):
        raise UsageError(
            "A --float or --log knob cannot be part of a grid. List its values, or tune it alone."
        )
    if shaped:
        raise UsageError("A shape describes one knob, not a grid. Leave out --shape, or fix the other knobs.")
    size = math.prod(map(len, axes))
    if size > MOST_OPTIONS:
        raise UsageError(f"The grid has {size:,} settings, and {MOST_OPTIONS:,} is the limit. List fewer.")
    return [dict(zip(knobs, setting, strict=True)) for setting in itertools.product(*axes)]
