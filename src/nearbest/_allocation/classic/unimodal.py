"""Szögi's Algorithm 2: the very best of arms whose means rise and then fall, by known least steps."""

from nearbest._allocation.classic.search import Samples, Search
from nearbest.bounds._schedule import Schedule, padded_width


def unimodal_halving(n: int, schedule: Schedule) -> Search[int]:
    """Keep the half of the arms around the best of three probes. `schedule.epsilon` is the least step Δ.

    A probe whose half misses the peak lies at least `spacing`·Δ below a probe nearer to it, and at most two
    do. Each wins with probability at most (δ_ℓ/4)².

    Print renumbers the arms, and reaches any n "with a simple trick". Here they keep their numbers, and are
    padded to 2^m + 1 with arms that score −∞ and are never sampled. Repeating the last arm, or padding with
    zeros, can lose the peak.
    """
    if n == 1:
        return 0
    centre, level = padded_width(n) // 2, 1
    spacing = centre // 2
    while spacing >= 1:
        probes = centre - spacing, centre, centre + spacing
        centre = yield from Samples(n).best_of(probes, schedule.unimodal(level, spacing))
        spacing, level = spacing // 2, level + 1
    return (yield from Samples(n).best_of((centre - 1, centre, centre + 1), schedule.unimodal(level, 1)))
