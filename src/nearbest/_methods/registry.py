"""Methods by name."""

from nearbest._methods.auto import Auto
from nearbest._methods.protocol import Method
from nearbest._noise.tally import Tally
from nearbest._problem.errors import UsageError
from nearbest._problem.problem import Problem


def make_method(problem: Problem, tally: Tally) -> Method:
    if problem.method == "auto":
        return Auto(problem, tally)
    raise UsageError(f"There is no method {problem.method!r}. Use 'auto'.")
