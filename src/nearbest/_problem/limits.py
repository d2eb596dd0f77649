"""A limit on the mean of another metric."""

from dataclasses import KW_ONLY, dataclass

from nearbest._problem.assumptions import Noise
from nearbest._problem.tolerance import Tolerance


@dataclass(frozen=True)
class Limit:
    """The pick's mean `metric` must be at most `at_most` and at least `at_least`.

    A setting that meets a limit by less than `spare` (an amount, or a share of the limit) may be passed over.
    `noise` is that of this metric.
    """

    metric: str
    _: KW_ONLY
    at_most: float | None = None
    at_least: float | None = None
    spare: float | str = "2%"
    noise: Noise | None = None

    def room(self, bound: float) -> float:
        """`spare` as an amount, at one of the two bounds."""
        spare = Tolerance.parse(self.spare)
        return spare.size * (abs(bound) if spare.relative else 1)
