"""Turn the text of flags into the values that the keywords take. The library then checks those."""

import re

from nearbest._problem.assumptions import (
    Bernoulli,
    Bounded,
    Concave,
    Convex,
    Noise,
    Normal,
    Shape,
    SubGaussian,
    Unimodal,
)
from nearbest._problem.budget import seconds
from nearbest._problem.errors import UsageError
from nearbest._problem.problem import Direction, OnFailure


def direction(maximize: bool, minimize: bool, default: Direction | None = None) -> Direction:
    if maximize and minimize:
        raise UsageError("--maximize and --minimize contradict each other. Give one.")
    if maximize or minimize:
        return "maximize" if maximize else "minimize"
    if default is None:
        raise UsageError("Say which way is better: give --maximize or --minimize.")
    return default


def within(text: str | None, *, timed: bool = False) -> str | float:
    """A tolerance. If the outcomes are `timed`, in seconds, it is a share or has a unit."""
    if text is None:
        raise UsageError("Say how near to the best is near enough, as in --within 0.1 or --within 5%.")
    if text.strip().endswith("%"):
        return text
    if _is_number(text):
        if timed and float(text) > 0:
            raise UsageError(f"--within {text} needs a unit for times, as in {text}%, {text}ms or {text}s.")
        return float(text)
    if not timed:
        raise UsageError(f"--within cannot be {text!r}. Give a number in the outcome's unit, or a share: 5%.")
    return seconds("--within", text)


def shape(name: str | None, lipschitz: float | None = None, min_step: float | None = None) -> Shape | None:
    name = name and name.strip().lower()
    if name not in (None, "unimodal", "concave", "convex"):
        raise UsageError(f"--shape must be unimodal, concave or convex, not {name!r}.")
    if lipschitz is not None and name not in ("concave", "convex"):
        raise UsageError("--lipschitz needs --shape concave or --shape convex.")
    if min_step is not None and name != "unimodal":
        raise UsageError("--min-step needs --shape unimodal.")
    if name == "unimodal":
        return Unimodal(min_step)
    return None if name is None else (Concave if name == "concave" else Convex)(lipschitz)


def noise(text: str | None, *, timed: bool = False) -> Noise | None:
    if text is None:
        return None
    match [part.strip() for part in text.lower().split("=")]:
        case ["bernoulli"]:
            return Bernoulli()
        case ["normal"]:
            return Normal()
        case ["sigma", sigma]:
            return SubGaussian(amount("--noise sigma", sigma, timed=timed))
        case ["bounded", limits]:
            low, high = (
                amount("--noise bounded", end, timed=timed) for end in ends("--noise bounded", limits)
            )
            return Bounded(low, high)
    raise UsageError(f"--noise must be sigma=S, bounded=LO..HI, bernoulli or normal, not {text!r}.")


def on_failure(text: str, *, timed: bool = False) -> OnFailure:
    word = text.strip().lower()
    if word in ("stop", "exclude"):
        return "stop" if word == "stop" else "exclude"
    if not re.search(r"\d", word):
        raise UsageError(f"--on-failure must be stop, exclude or a number to count instead, not {text!r}.")
    return amount("--on-failure", text, timed=timed)


def amount(flag: str, text: str, *, timed: bool = False) -> float:
    """A number. A time may have a unit, and is in seconds otherwise."""
    if _is_number(text):
        return float(text)
    if timed:
        return seconds(flag, text)
    raise UsageError(f"{flag} needs a number, not {text!r}.")


def ends(flag: str, text: str) -> list[str]:
    """The two sides of LO..HI."""
    parts = [part.strip() for part in text.split("..")]
    if len(parts) != 2 or not all(parts) or "..." in text:
        raise UsageError(f"{flag} needs two ends with two dots between them, as in 1..8, not {text!r}.")
    return parts


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
