"""Compare every other setting with one of them."""

from nearbest._problem.errors import UsageError
from nearbest._problem.questions.scope import Scope
from nearbest._problem.spaces import Options, Point

SCOPE = Scope(
    "baseline",
    ("a shape", "limits", "prefer", "top"),
    "A baseline works on a list with no shape, paired or not, and with periods, items or a quantile.",
)


def read(label: object, space: object) -> Point | None:
    if label is None:
        return None
    if not isinstance(space, Options) or space.size < 2:
        raise UsageError("A baseline needs a list of settings that holds it and at least one other.")
    try:
        return space.locate(label)
    except UsageError as error:
        raise UsageError(f"The baseline {error}") from None
