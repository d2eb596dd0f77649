"""Compare a quantile of the outcomes, and not their mean."""

from nearbest._problem.checks import probability
from nearbest._problem.questions.scope import Scope

SCOPE = Scope(
    "quantile",
    ("a concave or convex shape", "declared noise", "periods", "items"),
    "A quantile needs no noise declared. It works on a list with no shape or a unimodal one, paired or not, "
    "and with a baseline, limits, prefer or top.",
)


def read(quantile: object) -> float | None:
    return None if quantile is None else probability("quantile", quantile)
