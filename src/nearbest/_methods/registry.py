"""Methods by name."""

from nearbest._methods.auto import Auto
from nearbest._methods.classic.adapter import Classic
from nearbest._methods.classic.recipes import RECIPES
from nearbest._methods.protocol import Method
from nearbest._noise.tally import Tally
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
