"""How few trials any method could need, and how many the classic ones can.

`epsilon` is the tolerance and `delta` the chance of a wrong pick. A *floor* binds every valid method; a
*ceiling* or a worst case binds one method. Numbered theorems are those of Mannor and Tsitsiklis (2004).
Outside its range, each function raises `UsageError` and names the range.
"""

from nearbest.bounds._ceilings import known_best_ceiling, worst_case_trials
from nearbest.bounds._characteristic import CharacteristicTime, characteristic_time
from nearbest.bounds._coins import Coins, hard_coins, hard_prior, permutation_coins
from nearbest.bounds._floors import (
    bayesian_floor,
    high_bias_floor,
    instance_floor,
    minimax_floor,
    pathwise_floor,
    permutation_floor,
    regret_floor,
)
from nearbest.bounds._tails import tail_probability, tail_radius, tail_trials

__all__ = [
    "CharacteristicTime",
    "Coins",
    "bayesian_floor",
    "characteristic_time",
    "hard_coins",
    "hard_prior",
    "high_bias_floor",
    "instance_floor",
    "known_best_ceiling",
    "minimax_floor",
    "pathwise_floor",
    "permutation_coins",
    "permutation_floor",
    "regret_floor",
    "tail_probability",
    "tail_radius",
    "tail_trials",
    "worst_case_trials",
]
