"""The one place where the design is chosen."""

from nearbest._evidence import independent_normal
from nearbest._evidence.contrasts import Contrasts
from nearbest._evidence.independent import Independent
from nearbest._evidence.items import Items
from nearbest._evidence.noiseless import Noiseless
from nearbest._evidence.paired import Paired
from nearbest._evidence.periods import Periods
from nearbest._evidence.quantiles import Quantiles
from nearbest._problem.assumptions import Deterministic
from nearbest._problem.problem import Problem


def design(problem: Problem) -> type[Contrasts]:
    if problem.periods:
        return Periods
    if problem.items:
        return Items
    if problem.noise == Deterministic():
        return Noiseless
    if problem.quantile is not None:
        return Quantiles
    if independent_normal.applies(problem):
        return independent_normal.IndependentNormal
    return Paired if problem.paired else Independent
