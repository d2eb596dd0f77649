"""The certificate for the cheapest setting that is good enough.

The pick is within the tolerance of the best, and no cheaper setting is within half of it. Let c be the
cheapest setting that is within half the tolerance of the best. Claims, and their shares of δ:

- cheaper (a third): no setting is ever wrongly shown to be more than half the tolerance above c. These are
  the claims of `unordered.py` again, with c in the place of the truly best option.
- those of `unordered.py` (the rest): the pick is within the tolerance.

A certified pick has a witness for each cheaper setting: one shown to be more than half the tolerance above
it. If any cheaper setting were within half then c would be cheaper too, and it can have no witness. So there
is no union over the cheaper settings. A setting between half the tolerance and the whole may be picked or
passed over, which lets the run end.

With limits, "the best" in the second promise is the best setting that meets them, and c is the cheapest of
those with room to spare. A witness must be shown to meet them, and a setting shown to lack the room needs no
witness. The share for such misses is split between c and the best.

After r exclusions, c is one of r + 1 settings: it depends on how many of those were of better settings and
how many of cheaper ones. So the claims on c are divided by r + 1 besides.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from nearbest._certificates import hopeless
from nearbest._certificates.limits import Limited
from nearbest._certificates.protocol import Claims
from nearbest._certificates.unordered import STRICTLY, Unordered
from nearbest._data.blocks import ROUNDING
from nearbest._evidence.contrasts import Test
from nearbest._problem.assumptions import Deterministic
from nearbest._problem.spaces import Array

CHEAPER = 1 / 3  # of δ; the pick has many rivals to clear, and few cheaper settings are close
WARINESS = 1.5  # standard errors taken off each mean to find the best, since on a plateau the top is luck


class Witness(Unordered):
    """What shows that settings are more than half the tolerance below `leader`, with a chance of `error`."""

    def __init__(self, pick: Limited, leader: int, error: float) -> None:
        super().__init__(pick.contrasts, leader)
        whole = sum(self.budget.shares.values())
        shares = {claim: share * error / whole for claim, share in self.budget.shares.items()}
        self.budget, self._feasibility = replace(self.budget, shares=shares), pick.feasibility
        tolerance, likely, most = self.problem.tolerance, 1.0, 1.0
        if tolerance.relative:
            likely, low, high = self.contrasts.level(leader, shares["level"] * self.each)
            most = max(high if self.problem.sign > 0 else -low, 0.0)
        self._proved = most < np.inf and bool(pick.feasibility.meets[leader])
        self.half = tolerance.size / 2 * (most if most < np.inf else abs(likely))
        self._shift = -self.half * (1 + ROUNDING) + STRICTLY

    def above(self, settings: Array) -> Test:
        test = self.against(settings, self._shift)
        return test._replace(cleared=test.cleared & self._proved | self._feasibility.out[settings])

    def wager(self) -> hopeless.Wager | None:
        wager = super().wager()
        return wager and wager._replace(shortfall=np.full_like(wager.shortfall, self._shift))


class Priced(Limited):
    def fractions(self) -> dict[str, float]:
        return {"cheaper": CHEAPER, **super().fractions()}

    @property
    def miss_weight(self) -> float:
        return 1 / (2 + len(self.tally.excluded))

    @cached_property
    def prices(self) -> Array:
        return np.take(np.array(self.problem.prices), np.array(self.contrasts.points))

    @cached_property
    def best(self) -> int:
        return self.best_allowed(WARINESS)

    @cached_property
    def line(self) -> float:
        """A setting that looks further than this below the best is passed over, and a nearer one picked.

        Picking means clearing every close rival, so the more there are, the nearer it lies to the half.
        """
        tolerance, mean = self.problem.tolerance, self.contrasts.mean
        whole = tolerance.size * (abs(mean[self.best]) if tolerance.relative else 1)
        if self.problem.noise == Deterministic():
            return float(whole * (1 - 1e-9))
        close = np.sum(self.feasibility.likely & (mean >= mean[self.best] - whole / 2))
        rounding = ROUNDING * abs(mean[self.best]) if self.problem.items else 0
        return float(whole * (1 + 1 / (1 + close ** (1 / 3))) / 2 + rounding)

    def choose(self) -> int:
        mean, error = self.contrasts.mean, self.contrasts.error
        near = np.flatnonzero(self.feasibility.likely & (mean >= mean[self.best] - self.line))
        if self.problem.noise != Deterministic():
            near = near[~self._witness(self.best).above(near).cleared | (near == self.best)]
        if not near.size:
            return self.best
        return int(near[np.lexsort(((WARINESS * error - mean)[near], self.prices[near]))[0]])

    @cached_property
    def cheaper(self) -> Array:
        """The cheaper settings that neither the best nor the pick has yet been a witness for."""
        left = np.flatnonzero(self.prices < self.prices[self.leader])
        most_tried = int(np.argmax(self.contrasts.streams.size * self.feasibility.meets))
        for witness in {self.best, self.leader, most_tried}:
            left = left[~self._witness(witness).above(left).cleared] if left.size else left
        return left

    @property
    def picked(self) -> bool:
        return super().picked and not self.cheaper.size

    def claims(self) -> list[Claims]:
        if not self.cheaper.size:
            return super().claims()
        # The pick is run most, so it is the witness wherever it looks far enough ahead.
        mean = self.contrasts.mean
        serves = mean[self.leader] - mean[self.cheaper].max() >= self.line
        witness = self._witness(self.leader if serves else self.best)
        test, margin = witness.above(self.cheaper), max(self.line - witness.half, witness.half / 4)
        own = Claims(
            self.contrasts, witness.leader, self.cheaper, test, witness.threshold, margin, witness.wager()
        )
        return [*super().claims(), own]

    def _witness(self, leader: int) -> Witness:
        return Witness(self, leader, self.budget.shares["cheaper"] / (1 + len(self.tally.excluded)))
