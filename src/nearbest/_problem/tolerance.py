"""How near to the best is near enough."""

import math
from dataclasses import dataclass

from nearbest._problem.checks import finite
from nearbest._problem.errors import UsageError

NO_VERY_BEST = "No setting of an interval can be proved the very best. Give within above 0."
NOT_POSITIVE = "A relative tolerance needs positive means. Give within in the outcome's unit."


@dataclass(frozen=True)
class Tolerance:
    """`size` is in the outcome's unit or, if `relative`, a fraction of the best mean."""

    size: float
    relative: bool = False

    @classmethod
    def parse(cls, within: object) -> "Tolerance":
        if isinstance(within, cls):
            return within
        relative = isinstance(within, str) and within.strip().endswith("%")
        if isinstance(within, str):
            try:
                within = float(within.strip().removesuffix("%"))
            except ValueError:
                raise UsageError(
                    f"within={within!r} is not a tolerance. Give a number like 0.1, or a share like '5%'."
                ) from None
        size = finite("within", within)
        if size < 0:
            raise UsageError(
                f"within cannot be negative, and {size:g} is. Give how far from the best is acceptable."
            )
        return cls(size / 100, size > 0) if relative else cls(size)

    def __str__(self) -> str:
        return f"{100 * self.size:.12g}%" if self.relative else f"{self.size:.12g}"

    @property
    def argument(self) -> float | str:
        """The inverse of `parse`."""
        return str(self) if self.relative else self.size

    def absolute(self, level: float, sign: int) -> float:
        """The shortfall allowed to a pick whose mean, in the user's orientation, is at least `level`."""
        if not self.relative:
            return self.size
        return max(level, 0.0) * self.size / (1 - sign * self.size)

    def express(self, shortfall: float, level: float, sign: int) -> float:
        """The inverse of `absolute`: a shortfall in this tolerance's own terms."""
        if not self.relative or shortfall in (0, math.inf):
            return shortfall
        best = level + sign * shortfall
        return shortfall / best if level > 0 and best > 0 else math.inf
