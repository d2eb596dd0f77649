"""A result in plain words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nearbest._result.result import Result


def verdict(result: "Result") -> str:
    return (
        f"{result.reason} after {result.trials:,} trials: {result.best}, within {result.gap:.3g} of the best"
    )
