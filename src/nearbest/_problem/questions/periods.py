"""Live traffic, in which settings are compared only within a period."""

from nearbest._problem.questions.scope import Scope

SCOPE = Scope(
    "periods",
    ("a shape", "paired", "metric", "items", "limits", "prefer", "top"),
    "Periods compare the means of one outcome, on a list with no shape, with or without a baseline.",
)
