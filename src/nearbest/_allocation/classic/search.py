"""A classic algorithm is a generator that asks for samples, is sent their means, and returns its pick."""

import math
from collections.abc import Generator, Iterable
from typing import Any, TypeVar

from nearbest._problem.spaces import Point

T = TypeVar("T")
Search = Generator[dict[Any, int], dict[Any, float], T]  # yields counts by point; is sent means by point


class GiveUp(Exception):
    """The search ends with no certificate. `refuted` says that the outcomes contradict the shape."""

    def __init__(self, pick: Point, warning: str, *, refuted: bool = False) -> None:
        super().__init__(warning)
        self.pick, self.refuted = pick, refuted


class Samples:
    """The samples in hand of `n` arms. Arms beyond those are padding: they score −∞ and cost nothing."""

    def __init__(self, n: int) -> None:
        self._n = n
        self._held: dict[int, tuple[int, float]] = {}

    def top_up(self, targets: dict[int, int]) -> Search[list[float]]:
        """Bring each arm up to its target, and return the means of all that it then holds."""
        held = {arm: self._held.get(arm, (0, 0.0)) for arm in targets if arm < self._n}
        wanted = {arm: targets[arm] - have for arm, (have, _) in held.items() if have < targets[arm]}
        fresh = (yield wanted) if wanted else {}
        for arm, count in wanted.items():
            mean = held[arm][1]
            self._held[arm] = targets[arm], mean + (fresh[arm] - mean) * (count / targets[arm])
        return [self._held[arm][1] if arm < self._n else -math.inf for arm in targets]

    def best_of(self, arms: Iterable[int], target: int) -> Search[int]:
        """The arm with the highest mean after `target` samples each. A tie goes to the first."""
        targets = dict.fromkeys(arms, target)
        means = yield from self.top_up(targets)
        return list(targets)[means.index(max(means))]
