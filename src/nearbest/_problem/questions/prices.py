"""Prefer the cheapest setting that is good enough."""

from collections.abc import Mapping

from nearbest._problem.checks import finite
from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.questions.scope import Scope
from nearbest._problem.spaces import Options

SCOPE = Scope(
    "prefer",
    ("a shape", "top"),
    "Prices work on a list with no shape, paired or not, and with limits or items.",
)


def read(prefer: object, space: object) -> tuple[float, ...] | None:
    """Each point's price. A mapping goes by the labels; a function is given what the trial is."""
    if prefer is None:
        return None
    if not isinstance(prefer, Mapping) and not callable(prefer):
        raise UsageTypeError(
            f"prefer must be a mapping or a function from setting to price, not {prefer!r:.60}."
        )
    if not isinstance(space, Options):
        raise UsageError("prefer needs a list of settings, so that each has a price.")
    prices = []
    for point in range(space.size):
        label = space.label(point)
        try:
            price = prefer[label] if isinstance(prefer, Mapping) else prefer(space.setting(point))
        except (LookupError, TypeError) as error:
            raise UsageError(
                f"prefer gives no price for {label!r} ({type(error).__name__}: {error}). "
                "Give every setting one."
            ) from error
        prices.append(finite(f"The price of {label!r}", price))
    return tuple(prices)
