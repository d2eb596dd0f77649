"""How settings, outcomes and times are written for people."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from decimal import ROUND_CEILING, Context
from typing import Any

from nearbest._problem.spaces import Continuum, Space
from nearbest._problem.tolerance import Tolerance

_TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))


@dataclass(frozen=True)
class Notation:
    """The user's own words, which a problem does not hold.

    `knob` names the one knob, or the column of settings. `unit` is "seconds" (as `timed` implies), "bytes",
    "rate" (written as a percentage) or any word; `units` has those of named metrics. `trial` is the noun for
    one trial.
    """

    knob: str | None = None
    timed: bool = False
    outcome: str | None = None
    unit: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    trial: str = "trial"

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> "Notation":
        """Read the notation from the facts kept with a study."""
        return cls(**{each.name: facts[each.name] for each in fields(cls) if facts.get(each.name)})

    def named(self, label: Any) -> Any:
        """A setting as a map from knob names to values, where there are knobs."""
        return (
            label if self.knob is None or label is None or isinstance(label, Mapping) else {self.knob: label}
        )

    def named_in(self, found: dict[str, Any]) -> dict[str, Any]:
        """A result's `to_dict()`, in which every setting names its knob."""

        def rename(name: str, value: Any) -> Any:
            if name in ("best", "baseline", "setting", "runner_up"):
                return self.named(value)
            if value and name in ("contenders", "region"):
                return list(map(self.named, value))
            if name in ("table", "changes"):
                return list(map(self.named_in, value))
            return self.named_in(value) if value and name == "margin" else value

        return {name: rename(name, value) for name, value in found.items()}

    def setting(self, label: Any, space: Space | None = None) -> str:
        return text(self.named(shortened(label, space)))

    def gap(self, gap: float, tolerance: Tolerance) -> str:
        """A gap in the tolerance's terms. It is rounded up, though never across the tolerance."""
        rounded = float(Context(2, ROUND_CEILING).create_decimal(f"{gap:.12g}"))
        if gap <= tolerance.size <= rounded:
            return self.tolerance(tolerance)
        return f"{_digits(100 * rounded, 2)}%" if tolerance.relative else self.amount(rounded)

    def tolerance(self, tolerance: Tolerance) -> str:
        return str(tolerance) if tolerance.relative else self.amount(tolerance.size, digits=12)

    def amount(self, value: float, digits: int = 3) -> str:
        """A difference of outcomes."""
        scale, unit = self._unit(value)
        return _digits(value / scale, digits) + unit

    def estimate(self, mean: float, low: float, high: float) -> str:
        """A mean and its interval, with the digits that the interval's width deserves."""
        scale, unit = self._unit(mean)
        if self.timed:
            low = max(low, 0.0)
        middle, start, end = aligned([mean / scale, low / scale, high / scale], (high - low) / scale)
        if math.isfinite(low) and math.isfinite(high):
            return f"{middle}{unit} ({start} to {end})"
        if math.isfinite(high):
            return f"{middle}{unit} (at most {end})"
        return f"{middle}{unit} (at least {start})" if math.isfinite(low) and low else middle + unit

    def column(self, means: list[float]) -> list[str]:
        """Means in one unit and to one decimal place, fine enough to compare them."""
        least = min(map(abs, means))
        scale, unit = self._unit(least)
        width = min(max(means) - min(means), least / 10 or math.inf)
        return [mean + unit for mean in aligned([mean / scale for mean in means], width / scale)]

    def _unit(self, value: float) -> tuple[float, str]:
        if not self.timed:
            return 1.0, ""
        scale, name = next((unit for unit in _TIME_UNITS if abs(value) >= unit[0]), _TIME_UNITS[0])
        return scale, f" {name}"


def text(label: Any) -> str:
    """A setting on one line. Control characters are spelled out, so that none can drive a terminal."""
    if isinstance(label, Mapping):
        return " ".join(f"{text(name)}={text(value)}" for name, value in label.items())
    written = getattr(label, "__name__", None) or str(label)
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in written)


def clipped(words: str, width: int) -> str:
    """Cut out the middle of a long text: commands tend to differ at one end or the other."""
    return words if len(words) <= width else f"{words[: width // 2]}…{words[width // 2 + 1 - width :]}"


def shortened(label: Any, space: Space | None) -> Any:
    """A setting of an interval, to a hundred-thousandth of the interval's scale. Others stay as they are."""
    if not isinstance(space, Continuum) or label in (None, space.interval.low, space.interval.high):
        return label
    length = space.interval.high - space.interval.low
    return round(label, 5 - math.floor(math.log10(min(length, label) if space.interval.log else length)))


def aligned(numbers: list[float], width: float) -> list[str]:
    """Numbers rounded at one decimal place: that of the second digit of `width`."""
    size = max((abs(number) for number in numbers if math.isfinite(number)), default=0.0)
    if not 0 < width < math.inf or not size:
        return [_digits(number, 4 if width else 12) for number in numbers]
    top = math.floor(math.log10(size))
    place = max(min(math.floor(math.log10(width)) - 1, top - 1), top - 15)
    if -5 < top < 15:
        return [f"{number:z,.{max(-place, 0)}f}" for number in numbers]
    return [f"{number / 10.0**top:z.{top - place}f}e{top}" for number in numbers]


def _digits(number: float, digits: int) -> str:
    return f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:z,.{digits}g}"


def duration(seconds: float) -> str:
    """A length of time, roughly."""
    for size, name in ((86400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 1.5 * size:
            return f"{seconds / size:,.0f} {name}"
    return f"{max(seconds, 1):.0f} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
