"""Mannor and Tsitsiklis's lower bounds, with the constants that their proofs support.

They concern coins (outcomes 0 or 1) and policies that, on every set of coins in the class, pick one less
than `epsilon` from the best with probability 1 − `delta`. `n` counts all the coins. They do not bind a
method that assumes a shape.

The theorems are printed with unnamed constants. Departures from print, by theorem:

- 1: the proof has n + 1 coins and accuracy ε/2. Converted, its constant 100 becomes 400.
- 9: the proof's last line loses the prior's factor 1/2.
- 10: the minimizer of Equation 17 is four times the printed one, which lowers c₅ by 0.636. The proof
  supports only c₂ = 0, and gives a bad set of coins for each t, not one for all t.
- 13: Theorem 5 admits the low coins only for ε ≤ 0.1306, not 1/4. Part I's division by log(1/δ) is a
  product.
- 14: the printed reduction is negative for hundreds of coins. Instead, cut the policy off at its longest
  run and give it coins that all have bias ½ − ε. It picks at most one of them more than half of the time,
  and Lemma 6 applies to each of the others.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from nearbest._problem.checks import finite, whole
from nearbest._problem.errors import UsageError
from nearbest._problem.spaces import Array
from nearbest.bounds._ranges import between, numbers

_ADMISSION = 1 + math.sqrt(1 / 2)
_WIDEST_PERMUTATION = (_ADMISSION - 1) / (2 * _ADMISSION + 2)  # 0.1306: Theorem 5 admits ½ − ε up to here
_MOST_TOSSES = 50  # 1 − 2^−s is 1 in floating point soon after


def minimax_floor(n: int, *, epsilon: float, delta: float) -> float:
    """Theorem 1: on `hard_coins`, every policy averages (n − 1) ln(1/4δ)/400ε² trials or more.

    For n ≥ 2, ε < 1/8 and δ < e⁻⁴/4.
    """
    epsilon = between("Theorem 1", "epsilon", epsilon, 1 / 8, "1/8")
    return _rivals(n) * _surprise("Theorem 1", delta, 4, 4) / 400 / epsilon / epsilon


def bayesian_floor(n: int, *, epsilon: float, delta: float) -> float:
    """Theorem 9: under `hard_prior(n, epsilon=epsilon)` the mean is (n − 1) ln(1/12δ)/2400ε² trials or more.

    The policy need be right only on average over that prior. For n ≥ 2, ε < 1/8 and δ < e⁻⁴/12.
    """
    epsilon = between("Theorem 9", "epsilon", epsilon, 1 / 8, "1/8")
    return _rivals(n) * _surprise("Theorem 9", delta, 4, 12) / 2400 / epsilon / epsilon


def instance_floor(means: ArrayLike, *, epsilon: float, delta: float, cutoff: float | None = None) -> float:
    """Theorem 5: the least mean number of trials on these very coins, none with a bias above 1/2.

        (b²/100) · [(|M| − 1)⁺/ε² + Σ_N (p* − p)⁻²] · ln(1/8δ)

    A coin counts if p > b and p ≥ (ε + p*)/(1 + √½). M holds those less than ε from the best, N the rest.
    b is `cutoff`, by default the one that gives the highest bound. For ε < 1/2, b < 1/2 and δ < e⁻⁸/8.
    """
    biases = _biases("Theorem 5", means, 1 / 2, "1/2; high_bias_floor covers higher ones")
    epsilon = between("Theorem 5", "epsilon", epsilon, 1 / 2, "1/2")
    terms = 1 / np.maximum(biases[0] - biases, epsilon) ** 2
    return _admitted("Theorem 5", biases, terms, epsilon, cutoff) * _surprise("Theorem 5", delta, 8, 8)


def high_bias_floor(
    means: ArrayLike, *, epsilon: float, delta: float, s: int | None = None, cutoff: float | None = None
) -> float:
    """Theorem 8: `instance_floor` for coins with biases up to 1 − 2⁻ˢ, divided by sη², where η = 2^(s+1)/s.

    M and N are formed from the biases 1 − (1 − p)^(1/s) at accuracy ηε. `s` is by default the least that
    covers the coins. For s ≥ 2, ε < 2^−(s+2), `cutoff` below 1/2 and δ < e⁻⁸/8.
    """
    if s is None:
        top = numbers("means", means).max()
        s = next((s for s in range(2, _MOST_TOSSES) if top <= 1 - 2.0**-s), _MOST_TOSSES)
    s = whole("s", s, least=2)
    if s > _MOST_TOSSES:
        raise UsageError(f"Theorem 8 is computed for s from 2 to {_MOST_TOSSES}, not {s}.")
    biases = _biases("Theorem 8", means, 1 - 2.0**-s, f"1 − 2^−s, with s = {s}")
    epsilon = between("Theorem 8", "epsilon", epsilon, 2.0 ** -(s + 2), f"2^−(s+2), with s = {s}")
    eta, lowered = 2 ** (s + 1) / s, 1 - (1 - biases) ** (1 / s)
    terms = 1 / np.where(lowered[0] - lowered < eta * epsilon, epsilon, biases[0] - biases) ** 2
    bound = _admitted("Theorem 8", lowered, terms, eta * epsilon, cutoff)
    return float(bound * _surprise("Theorem 8", delta, 8, 8) / (s * eta**2))


def regret_floor(n: int, *, trials: int, gap: float) -> float:
    """Theorem 10: the least mean regret of any policy after `trials`, under `hard_prior(n, epsilon=gap / 2)`.

        (n − 1)/400g · min{x, 5 + ln max(x, 1)},  x = 50g² (e⁻⁴/4) t/(n − 1)

    So one of that prior's sets of coins has at least this regret; which one may depend on `trials`. For
    n ≥ 2 and a `gap` g below 1/4.
    """
    rivals, gap = _rivals(n), between("Theorem 10", "gap", gap, 1 / 4, "1/4")
    x = 50 * gap**2 * math.exp(-4) / 4 * whole("trials", trials) / rivals
    return rivals / (400 * gap) * min(x, 5 + math.log(max(x, 1)))


def permutation_floor(n: int, *, epsilon: float, delta: float) -> float:
    """Theorem 13: the least mean number of trials on some order of `permutation_coins(n, epsilon=epsilon)`.

    The policy knows the biases, but not which coin has which. With a = (½ − ε)²/100 and m = ⌈ln(1/δ)/ε²⌉:

        max{a ln(1/8δ)/ε², [a·n ln(1/40δ)/ε² − 4m] / [36 (ln(1/δ) + 3)]}

    For n ≥ 2, ε ≤ 0.1306 and δ < e⁻⁸/40.
    """
    n, unit = _rivals(n) + 1, _permutation_unit("Theorem 13", epsilon)
    surprise = _surprise("Theorem 13", delta, 8, 40)
    check = float(np.ceil(-math.log(delta) / epsilon / epsilon))
    return max(
        unit * (surprise + math.log(5)), (unit * n * surprise - 4 * check) / (36 * (3 - math.log(delta)))
    )


def pathwise_floor(n: int, *, epsilon: float, delta: float) -> float:
    """Theorem 14: in `permutation_floor`'s setting, the least length of a policy's longest run.

    It is (½ − ε)²(n − 1) ln(1/8δ)/100ε², for n ≥ 2, ε ≤ 0.1306 and δ < e⁻⁸/8.
    """
    return _rivals(n) * _permutation_unit("Theorem 14", epsilon) * _surprise("Theorem 14", delta, 8, 8)


def _rivals(n: int) -> int:
    return whole("n", n, least=2) - 1


def _surprise(theorem: str, delta: float, power: int, factor: int) -> float:
    """ln(1/(factor·δ)), for δ below e^−power/factor."""
    limit = math.exp(-power) / factor
    return -math.log(factor * between(theorem, "delta", delta, limit, f"e^−{power}/{factor} = {limit:.4g}"))


def _permutation_unit(theorem: str, epsilon: float) -> float:
    epsilon = between(theorem, "epsilon", epsilon, _WIDEST_PERMUTATION, "0.1306")
    return (1 / 2 - epsilon) ** 2 / 100 / epsilon / epsilon


def _biases(theorem: str, means: ArrayLike, most: float, shown: str) -> Array:
    """The biases, highest first."""
    biases = np.sort(numbers("means", means))[::-1]
    for extreme in (biases[0], biases[-1]):
        if not 0 <= finite("A mean", extreme) <= most:
            raise UsageError(f"A mean is {extreme:g}, but {theorem} holds for means from 0 to {shown}.")
    return biases


def _admitted(theorem: str, biases: Array, terms: Array, epsilon: float, cutoff: float | None) -> float:
    """b²/100 times the sum of the admitted coins' terms. The best coin's is the one that M leaves out."""
    rivals = biases[1:]
    terms = terms[1:] * (rivals >= (epsilon + biases[0]) / _ADMISSION)
    if cutoff is None:  # the bound peaks as b rises to a coin's bias
        return float(np.max(rivals**2 * np.cumsum(terms), initial=0)) / 100
    cutoff = between(theorem, "cutoff", cutoff, 1 / 2, "1/2")
    return cutoff**2 * float(terms[rivals > cutoff].sum()) / 100
