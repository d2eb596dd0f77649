"""Settle for the best share of a space, and try some settings first."""

from collections.abc import Iterable, Mapping

from nearbest._problem.checks import probability
from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._problem.questions.scope import Scope
from nearbest._problem.spaces import Options, Point

SCOPE = Scope(
    "top",
    ("a shape",),
    "top assumes no shape. It works paired or not, with limits, and with any on_failure.",
)


def read(top: object) -> float | None:
    """A share such as `"1%"` or 0.01, as a fraction."""
    if isinstance(top, str):
        try:
            top = float(top.strip().removesuffix("%")) / (100 if "%" in top else 1)
        except ValueError:
            raise UsageError(f"top={top!r} is not a share. Give one such as '1%'.") from None
    return None if top is None else probability("top", top)


def read_start(start: object, space: object) -> tuple[Point, ...]:
    if start is None:
        return ()
    if isinstance(start, str | Mapping) or not isinstance(start, Iterable):
        raise UsageTypeError(f"start must be a list of settings. For one, give [{start!r:.60}].")
    labels = list(start)
    if not isinstance(space, Options):
        raise UsageError("start needs a list of settings or a Space. Leave it out.")
    return tuple(dict.fromkeys(map(space.locate, labels)))
