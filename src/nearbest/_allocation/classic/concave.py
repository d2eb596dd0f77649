"""Szögi's Algorithms 3, 4 and 5: concave means, on an interval or on evenly spaced arms.

With probability 1 − δ every mean that a decision reads is within ε/8 of the truth, or ε/12 where refined.
Then a difference of ε/4 (ε/6) has the true sign, so concavity rules out all that lies beyond the lower of
the two arms; and three means that all look level leave no room for a peak more than ε above the middle one.

`near` is the distance over which a Lipschitz constant lets the mean change by at most ε, or 0 without one.

Departures from print, in all three:

- The two ends are not sampled first, as no decision needs them. With them, Algorithm 5's lemmas add up to
  17δ/12.
- If both outer probes beat the centre, the printed interval collapses. Concave means do that with
  probability under δ, so here the shape is refuted.
"""

from enum import IntEnum
from itertools import count

from nearbest._allocation.classic.search import GiveUp, Samples, Search
from nearbest._problem.spaces import Point
from nearbest.bounds._schedule import WINDOW_FROM, Schedule, padded_width


class Half(IntEnum):
    """The half of the arms that holds the peak, by the quarter at which it starts."""

    LEFT = 0
    MIDDLE = 1
    RIGHT = 2


def concave_quartering(schedule: Schedule, near: float, finest: float) -> Search[float]:
    """Algorithms 3 and 4, on the interval from 0 to 1. Points under `finest` apart are one setting.

    Round ℓ fails with probability δ/2^(ℓ+1). Departures from print:

    - The text says that a low x₁ rules out its right. It rules out its left, as the listing says.
    - Algorithm 4 deletes [x₀, x₁] and states the halving of δ_ℓ twice. Here it deletes [x₀, x₁), so that a
      minimum remains, and halves once.
    - Theorem 3 allows ⌊log₂(L/ε)⌋ rounds. One may keep 3/4, so there can be ⌈ln(L/2ε)/ln(4/3)⌉. At ε = 0.1,
      min(6(x − 0.65), 1.5(0.65 − x)) takes 8 where print allows 5.
    """
    x0, x4, level = 0.0, 1.0, 1
    while x4 - x0 > 2 * near:
        x1, x2, x3 = (3 * x0 + x4) / 4, (x0 + x4) / 2, (x0 + 3 * x4) / 4
        if x1 - x0 < finest:
            raise GiveUp(x2, "The curve is still steep between neighbouring floating-point settings.")
        means = yield dict.fromkeys((x1, x2, x3), schedule.probe(level))
        left, right = _sides([means[x1], means[x2], means[x3]], schedule.epsilon / 4, x2)
        if left == right == 0:
            return x2
        x0 = x2 if right > 0 else x1 if left < 0 else x0
        x4 = x2 if left > 0 else x3 if right < 0 else x4
        level += 1
    return (x0 + x4) / 2


def concave_halving(n: int, schedule: Schedule, near: float, first: int = 0) -> Search[int]:
    """Algorithm 5, on the `n` arms from `first` on, padded to 2^m + 1. Later rounds re-use samples.

    Print does not justify re-using samples that helped to choose the arms. Ville's inequality does: the
    tail bound holds for all counts from N on at once. Charge each arm once, when it is first tried, for
    both accuracies. The first round then costs 13δ₁/6 and each later one 3δ_ℓ/2, or 11δ/12 in all. Theorem
    5's sum needs the re-use: for 5 to 129 arms the worst case is 0.72 to 0.81 of it, and with fresh samples
    it would be 1.08 to 1.16. Departures from print:

    - A rising right refinement keeps the arms from x₂ on. Print keeps those up to x₂, and so discards the
      peak of −0.1·|i − 10| on 17 arms.
    - A refinement tops an arm up to its target, where print adds a fixed number of samples.
    - Padding scores −∞, which keeps concavity. With five arms or fewer, the best of them is taken.
    - The early stop comes once at most 2k + 1 arms survive, k = ⌊ε/Δ⌋, padding and arms outside a window
      included. Print's ⌊log₂(n/(2k + 1))⌋ rounds are generally one short.
    """
    if n == 1:
        return first
    samples, x0, width = Samples(first + n), first, padded_width(n)
    levels = count(1)
    while width // 2 > near:
        if width <= 4:
            return (yield from samples.best_of(range(x0, x0 + width + 1), schedule.probe(next(levels))))
        found = yield from _halve(samples, x0 + width // 2, width // 4, schedule, next(levels))
        if not isinstance(found, Half):
            return found
        x0, width = x0 + found * width // 4, width // 2
    return x0 + width // 2


def concave_halving_window(n: int, schedule: Schedule, near: float) -> Search[int]:
    """Algorithm 5 with the paper's step for any n: a round on the central 2^m + 1 arms picks the next window.

    Arms lie up to seven refined spacings from what that round may return, not three, so it runs at 3ε/7.

    The rest runs at δ/4. The right-hand window ends at the last arm, n − 1, where print has n. Eight arms
    or fewer are all sampled, as probes would fall between them.
    """
    if n // 2 <= near:
        return n // 2
    if n == padded_width(n) + 1:
        return (yield from concave_halving(n, schedule, near))
    if n < WINDOW_FROM:
        return (yield from Samples(n).best_of(range(n), schedule.probe(1)))
    width, (opening, rest) = padded_width(n) // 2, schedule.window()
    found = yield from _halve(Samples(n), n // 2, width // 4, opening, 1)
    if not isinstance(found, Half):
        return found
    first = {Half.LEFT: 0, Half.MIDDLE: n // 2 - width // 2, Half.RIGHT: n - 1 - width}[found]
    return (yield from concave_halving(width + 1, rest, near, first))


def _halve(samples: Samples, x2: int, spacing: int, schedule: Schedule, level: int) -> Search[Half | int]:
    """One round of Algorithm 5: the half to keep, or an arm that is good enough."""
    x1, x3 = x2 - spacing, x2 + spacing
    means = yield from samples.top_up(dict.fromkeys((x1, x2, x3), schedule.probe(level)))
    left, right = _sides(means, schedule.epsilon / 4, x2)
    if left > 0 or right > 0:
        return Half.LEFT if left > 0 else Half.RIGHT
    if left == right:
        return x2 if left == 0 else Half.MIDDLE

    # One side is level and the other falls: look between the two level probes.
    low, falling, rising = (x1, Half.LEFT, Half.MIDDLE) if left == 0 else (x2, Half.MIDDLE, Half.RIGHT)
    middle, refined = low + spacing // 2, schedule.refined(level)
    means = yield from samples.top_up(
        {low: refined, middle: schedule.midpoint(level), low + spacing: refined}
    )
    left, right = _sides(means, schedule.epsilon / 6, middle)
    if left < 0 or right > 0:
        return rising
    return middle if left == right == 0 else falling


def _sides(means: list[float], margin: float, centre: Point) -> tuple[int, int]:
    """Whether each outer mean of three is above the centre's by `margin` (1), below it (−1) or level (0)."""
    left, right = ((mean - means[1] >= margin) - (mean - means[1] <= -margin) for mean in means[::2])
    if left > 0 and right > 0:
        raise GiveUp(centre, "This setting is clearly worse than those on both sides of it.", refuted=True)
    return left, right
