"""Report a mistaken call as nearbest reports its other mistakes."""

import difflib
import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from nearbest._problem.errors import UsageTypeError

P = ParamSpec("P")
R = TypeVar("R")

# What other libraries and the papers call our keywords.
SYNONYMS = {
    "epsilon": "within",
    "eps": "within",
    "tol": "within",
    "tolerance": "within",
    "delta": "confidence",
    "sigma": "noise",
    "n_trials": "max_trials",
    "budget": "max_trials",
    "timeout": "max_time",
    "n_jobs": "executor",
    "random_state": "seed",
}
# The keywords that only some functions take.
ELSEWHERE = {
    "baseline": "For changes from a baseline, use compare.",
    "periods": "For live traffic, use Study(periods=True).",
} | dict.fromkeys(["shape", "limits", "prefer", "top", "start"], "It goes with maximize and minimize.")
EXAMPLES = {"baseline": "baseline='main'", "direction": "direction='maximize'"}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    signature = inspect.signature(function)
    name = function.__qualname__.removesuffix(".__init__")

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        for keyword in sorted(keywords.keys() - signature.parameters.keys()):
            close = difflib.get_close_matches(SYNONYMS.get(keyword, keyword), signature.parameters, 1)
            remedy = f"Did you mean {close[0]}?" if close else f"See help({name})."
            remedy = ELSEWHERE.get(keyword, remedy)
            raise UsageTypeError(f"{name} has no keyword {keyword!r}. {remedy}")
        try:
            signature.bind(*arguments, **keywords)
        except TypeError as error:
            example = next(
                (EXAMPLES[key] for key in EXAMPLES if key in str(error)), "within=0.1 or within='5%'"
            )
            remedy = f"Name every argument after the space, as in {example}."
            raise UsageTypeError(f"{name}: {error}. {remedy}") from None
        return function(*arguments, **keywords)

    return call
