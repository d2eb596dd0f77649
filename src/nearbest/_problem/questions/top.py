"""Settle for the best share of a space, and try some settings first."""

from collections.abc import Iterable, Mapping

from nearbest._problem.checks import probability
from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.product import Product
from nearbest._problem.questions.scope import Scope
from nearbest._problem.spaces import Domain, Options, Point

SCOPE = Scope(
    "top",
    ("a shape", "baseline", "periods", "prefer"),
    "top assumes no shape. It works paired or not, with limits, and with any on_failure.",
)


def read(top: object) -> float | None:
    """A share such as "1%" or 0.01, as a fraction."""
    if not isinstance(top, str):
        return None if top is None else probability("top", top)
    try:
        number = float(top.strip().removesuffix("%"))
    except ValueError:
        raise UsageError(f"top={top!r} is not a share. Give one like '1%' or 0.01.") from None
    if top.strip().endswith("%") and not 0 < number < 100:
        raise UsageError(f"top must lie strictly between 0% and 100%, not {top}. For the best, leave it out.")
    return probability("top", number / 100 if top.strip().endswith("%") else number)


def read_start(start: object, space: Domain) -> tuple[Point, ...]:
    """The points of the settings to try first. A lone dict counts as one setting."""
    if start is None:
        return ()
    if not isinstance(space, Options):
        raise UsageError("start needs a list, a range or a Space. Leave it out.")
    settings = [start] if isinstance(start, Mapping) and isinstance(space, Product) else start
    if isinstance(settings, str | bytes | Mapping) or not isinstance(settings, Iterable):
        raise UsageTypeError(f"start must be a list of settings, not {start!r:.60}. Put it in brackets.")
    try:
        return tuple(dict.fromkeys(map(space.locate, settings)))
    except UsageError as error:
        raise UsageError(f"In start: {error}") from None
