"""Methods by name."""

from nearbest._allocation.auto import Auto
from nearbest._allocation.classic.adapter import Classic
from nearbest._allocation.classic.recipes import RECIPES
from nearbest._allocation.protocol import Method
from nearbest._data.tally import Tally
from nearbest._problem.errors import UsageError
from nearbest._problem.problem import Problem

METHODS = ("auto", *RECIPES)


def make_method(problem: Problem, tally: Tally) -> Method:
    """The method that the problem names, on an empty tally. It refuses a problem that it does not fit."""
    if problem.method not in METHODS:
        raise UsageError(f"There is no method {problem.method!r}. Use one of {', '.join(METHODS)}.")
    return (
        Auto(problem, tally) if problem.method == "auto" else Classic(RECIPES[problem.method](problem), tally)
    )
