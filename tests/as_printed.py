"""Szögi's algorithms as printed, faults and all, for ε = 0.1 and δ = 0.05.

Each takes `draw(arm, n)`, the mean of n fresh samples. A keyword mends one fault where it would hide another.
"""

import math
import statistics
from collections import Counter

EPSILON, DELTA = 0.1, 0.05


def samples(factor, odds, delta, epsilon=EPSILON):
    return math.ceil(factor * math.log(odds / delta) / epsilon**2)


def median_elimination(draw, n):
    """Gives up, with `None`, after 100 rounds."""
    arms, epsilon, delta = list(range(n)), EPSILON / 4, DELTA / 2
    for _ in range(100):
        means = {arm: draw(arm, samples(4, 3, delta, epsilon)) for arm in arms}
        arms = [arm for arm in arms if means[arm] >= statistics.median(means.values())]
        if len(arms) == 1:
            return arms[0]
        epsilon, delta = epsilon * 3 / 4, delta / 2
    return None


def algorithm_2(draw, m, step, *, undo_renumbering=True):
    first, delta = 0, DELTA / 2
    for level in range(1, m):
        h, n = 2 ** (m - level - 1), samples(2.0 ** (5 + 2 * level - 2 * m), 4, delta, step)
        first = max((first + i * h for i in (1, 2, 3)), key=lambda arm, n=n: draw(arm, n)) - h
        delta /= 2
    return first * undo_renumbering + max(range(3), key=lambda j: draw(first + j, samples(8, 4, delta, step)))


def algorithm_4(draw, lipschitz=math.inf, *, ends=False, closed_cut=False, halvings=1, as_in_prose=False):
    """Algorithm 3 if there is no constant. Each keyword brings in one printed fault."""
    x0, x4, delta = 0.0, 1.0, DELTA / 4
    for end in (x0, x4) * ends:
        draw(end, samples(128, 4, DELTA / 2))
    while x4 - x0 > 2 * EPSILON / lipschitz or lipschitz == math.inf:
        x1, x2, x3 = (x0 + i * (x4 - x0) / 4 for i in (1, 2, 3))
        m1, m2, m3 = (draw(x, samples(128, 6, delta)) for x in (x1, x2, x3))
        if max(abs(m1 - m2), abs(m3 - m2)) < EPSILON / 4:
            return x2
        if m1 >= m2 + EPSILON / 4:
            x4 = x2
        elif m1 <= m2 - EPSILON / 4:
            x0, x4 = (x0, x1) if as_in_prose else (x1, x4)
        if m3 >= m2 + EPSILON / 4:
            x0 = x2
        elif m3 <= m2 - EPSILON / 4:
            x4 = min(x3, x4)
        if closed_cut and x0 == x1:
            raise ValueError("the survivors (x1, x4] have no minimum")
        delta /= 2**halvings
    return (x0 + x4) / 2


def theorem_3(lipschitz):
    """The rounds and the samples that Theorem 3 allows."""
    rounds = math.floor(math.log2(lipschitz / EPSILON))
    logs = (rounds + 1) * math.log(12 / DELTA) + rounds * (rounds + 1) / 2 * math.log(2)
    return rounds, 3 * rounds + 2 + 3 * 128 / EPSILON**2 * logs


def theorem_5(m):
    """The explicit sum in the proof of Theorem 5."""
    fine = [samples(288, 6, DELTA / 2 ** (level + 1)) for level in range(1, m)]
    return 2 * samples(128, 4, DELTA / 2) + 3 * sum(fine[:-1]) + 2 * fine[-1]


def dearest_path_of_5(m, *, re_use):
    """The most that Algorithm 5 spends on 2^m + 1 arms, its two ends included, over every path."""

    def onward(held, x0, width, delta):
        held, quarter = held if re_use else Counter(), width // 4
        coarse, fine, middle = samples(128, 6, delta), samples(288, 6, delta), samples(288, 12, delta)
        if width == 4:
            return sum(max(coarse - held[arm], 0) for arm in range(x0, x0 + 5))
        probed = held | Counter({x0 + i * quarter: coarse for i in (1, 2, 3)})
        ways = [(probed, start) for start in (0, 1, 2)]
        for i in (1, 2):
            low = x0 + i * quarter
            refined = probed | Counter({low: fine, low + quarter // 2: middle, low + quarter: fine})
            ways += [(refined, i - 1), (refined, i)]
        return max(
            after.total() - held.total() + onward(after, x0 + start * quarter, width // 2, delta / 2)
            for after, start in ways
        )

    ends = Counter(dict.fromkeys((0, 2**m), samples(128, 4, DELTA / 2)))
    return ends.total() + onward(ends, 0, 2**m, DELTA / 4)


class Held:
    def __init__(self, draw):
        self.draw, self.counts, self.sums = draw, Counter(), Counter()

    def more(self, arm, n):
        if n > 0:
            self.counts[arm] += n
            self.sums[arm] += n * self.draw(arm, n)
        return self.sums[arm] / self.counts[arm]

    def up_to(self, arm, n):
        return self.more(arm, n - self.counts[arm])


def round_of_5(held, x0, x4, delta, mended):
    """The ends of the half that is kept, or one arm twice if the round returns it."""
    x1, x2, x3 = (x0 + i * (x4 - x0) / 4 for i in (1, 2, 3))
    m1, m2, m3 = (held.up_to(x, samples(128, 6, delta)) for x in (x1, x2, x3))
    level_1, level_3 = abs(m1 - m2) < EPSILON / 4, abs(m3 - m2) < EPSILON / 4
    if level_1 and level_3:
        return x2, x2
    if max(m1, m3) >= m2 + EPSILON / 4:
        return (x0, x2) if m1 >= m2 + EPSILON / 4 else (x2, x4)
    if not level_1 and not level_3:
        return x1, x3
    a, b = (x1, x2) if level_1 else (x2, x3)
    ma, mb = (held.more(x, samples(288, 6, delta) - samples(128, 6, delta)) for x in (a, b))
    mid = held.more((a + b) / 2, samples(288, 12, delta))
    if ma <= mid - EPSILON / 6 or mb >= mid + EPSILON / 6:
        return (x1, x3) if level_1 else (x2, x4) if mended else (x0, x2)
    if mb <= mid - EPSILON / 6 or ma >= mid + EPSILON / 6:
        return (x0, x2) if level_1 else (x1, x3)
    return (a + b) / 2, (a + b) / 2


def algorithm_5(draw, m, *, first=0, delta=DELTA, mended=False, rounds=math.inf):
    """`mended` has the right refinement keep the right half. After `rounds` it returns the middle arm."""
    held, x0, x4, delta = Held(draw), first, first + 2**m, delta / 4
    while x4 - x0 > 4 and rounds > 0:
        x0, x4 = round_of_5(held, x0, x4, delta, mended)
        delta, rounds = delta / 2, rounds - 1
    if x0 == x4 or rounds == 0:
        return (x0 + x4) / 2
    last = [x0 + i * (x4 - x0) / 4 for i in range(5)]
    return max(last, key=lambda arm: held.up_to(arm, samples(128, 6, delta)))


def window(draw, n, *, step=None):
    """The step for general n. With `step`, the early stop is tested on the first window."""
    m = (n - 2).bit_length() - 1
    x0, x4 = n // 2 - 2 ** (m - 1), n // 2 + 2 ** (m - 1)
    if step and 2**m + 1 <= 2 * math.floor(EPSILON / step) + 1:
        return n // 2
    low, high = round_of_5(Held(draw), x0, x4, DELTA / 4, mended=True)
    if low == high:
        return low
    first = 0 if low == x0 else n - 2**m if high == x4 else x0
    return algorithm_5(draw, m, first=first, delta=DELTA / 4, mended=True)
