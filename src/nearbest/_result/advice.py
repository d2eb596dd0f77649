"""What it would take to go on: a forecast, and the command that does it."""

import math
from dataclasses import dataclass

from nearbest._problem.budget import Budget
from nearbest._result.names import LISTED, listing, shortened
from nearbest._result.notation import duration, paragraph, percent
from nearbest._result.view import View

_SETTLED = ("certified", "shape-refuted", "infeasible")


@dataclass(frozen=True)
class Occasion:
    """What the caller knows of the run behind a result."""

    budget: Budget | None = None
    pace: float | None = None  # seconds a trial
    resume: str | None = None  # a command that carries on, to which a budget is added
    advice: str | None = None  # otherwise, how to carry on


def cost(view: View, trials: int | None, pace: float | None = None) -> str:
    """Further trials, to two digits, and how long they would take."""
    if not trials:
        return ""
    about = _about(trials)
    return f"about {view.trials(about, more=True)}" + (f" ({duration(about * pace)})" if pace else "")


def needed(view: View, pace: float | None = None) -> str:
    """The trials still needed, and of which settings where that is known."""
    result = view.result
    if result.reason in _SETTLED or not (words := cost(view, result.remaining, pace)):
        return ""
    if not result.next_trials:
        return words
    needs = result.next_trials[:LISTED]
    names = shortened([view.notation.setting(label, view.problem.space) for label, _ in needs], LISTED // 3)
    shares = (
        (f"{_about(n):,} of {view.bracketed(name)}", 1) for name, (_, n) in zip(names, needs, strict=True)
    )
    return f"{words} ({listing(shares, len(result.next_trials), LISTED // 2 + 10)})"


def next_step(view: View, occasion: Occasion) -> str:
    if view.result.reason == "failed":
        return f"mend what failed, then: {paragraph(occasion.resume)}" if occasion.resume else ""
    return ": ".join(part for part in (needed(view, occasion.pace), command(view, occasion)) if part)


def command(view: View, occasion: Occasion) -> str:
    """How to carry on, for whoever ran the trials."""
    result = view.result
    if result.reason in _SETTLED:
        return ""
    if not occasion.resume or result.reason == "insufficient-data":
        return paragraph(occasion.advice or (view.origin and view.origin.advice) or "")
    how, wanted = paragraph(occasion.resume), result.trials + (result.remaining or result.trials)
    if occasion.budget and occasion.budget.trials and occasion.budget.trials < wanted:
        how += f" --max-trials {_about(2 * wanted)}"
    if result.remaining and occasion.pace:
        how += f" --max-time {_allowance(result.remaining * occasion.pace)}"
    return how


def smaller_shares(view: View, pace: float | None) -> str:
    """What it would cost to reach a smaller top share. The one asked for is already under "Next"."""
    costs = [(share, n) for share, n in view.assessment.top_costs if n and share != view.problem.top]
    return "; ".join(
        f"{f'the best {percent(share, 2)}' if share else 'every setting'} in {cost(view, trials, pace)}"
        for share, trials in costs[:2]
    )


def loose_tolerance(view: View) -> str:
    """A tolerance of 0.5 on rates near 5% was surely meant as half a point."""
    tolerance, rates = view.problem.tolerance, [row.high for row in view.estimates.values()]
    if view.notation.unit != "rate" or tolerance.relative or not rates or tolerance.size < max(rates):
        return ""
    size = tolerance.size
    return (
        f"A tolerance of {size:g} is {view.notation.tolerance(tolerance)}, more than any of these rates, so "
        f"every setting is within it. For {view.notation.amount(size / 100)}, give {size / 100:g}."
    )


def _about(count: int) -> int:
    return round(count, 2 - len(str(count)))


def _allowance(seconds: float) -> str:
    """A round budget with some room beyond a forecast."""
    for budget in (1, 2, 5, 10, 20, 30):
        if 60 * budget >= 1.1 * seconds:
            return f"{budget}m"
    return f"{math.ceil(1.1 * seconds / 3600)}h"
