"""The one place where the design is chosen."""

from nearbest._evidence.contrasts import Contrasts
from nearbest._evidence.independent import Independent
from nearbest._evidence.items import Items
from nearbest._evidence.paired import Paired
from nearbest._evidence.periods import Periods
from nearbest._problem.problem import Problem


def design(problem: Problem) -> type[Contrasts]:
    if problem.periods:
        return Periods
    if problem.items:
        return Items
    return Paired if problem.paired else Independent
