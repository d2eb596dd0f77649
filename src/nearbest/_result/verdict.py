"""A result in plain words: a headline, and a few titled rows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from nearbest._problem.assumptions import Bernoulli, Bounded, Curved, Normal, SubGaussian
from nearbest._problem.budget import Budget
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Space
from nearbest._result.findings import Findings
from nearbest._result.notation import Notation, clipped, counted, duration, shortened, text

_LISTED = 80  # the characters after which a list of settings is cut short
_HEADLINES = {
    "certified": "Certified after {trials}.",
    "budget": "Not certified: the {budget} ran out after {trials}.",
    "interrupted": "Not certified: interrupted after {trials}.",
    "failed": "Not certified: a failure stopped the run after {trials}.",
    "shape-refuted": "Not certified: after {trials}, the data contradict what was assumed.",
    "running": "Not certified yet, after {trials}.",
    "insufficient-data": "Not certified: the data from {trials} do not settle it.",
    "infeasible": "Not certified: after {trials}, no setting meets the limits.",
}


@dataclass(frozen=True)
class Occasion:
    """What the caller knows of the run behind a result."""

    budget: Budget | None = None
    pace: float | None = None  # seconds a trial
    resume: str | None = None  # a command that carries on, to which a budget is added
    advice: str | None = None  # otherwise, how to carry on


def verdict(
    result: Findings,
    notation: Notation | None = None,
    occasion: Occasion | None = None,
    *,
    warnings: bool = True,
    columns: int | None = None,
) -> str:
    titled = rows(result, notation, occasion)
    if warnings:
        titled += [("Warning", warning) for warning in result.warnings]
    return "\n".join([headline(result, occasion), *(f"{title:<14}{words}" for title, words in titled)])


def headline(result: Findings, occasion: Occasion | None = None) -> str:
    budget = (occasion and occasion.budget) or Budget()
    name = "budget"
    if (budget.seconds is None) != (budget.trials is None):
        name = f"{_length(budget.seconds) if budget.seconds else 'trial'} budget"
    unclear = _open_ended(result) and result.reason == "insufficient-data"
    words = "No clear winner in the data from {trials}." if unclear else _HEADLINES[result.reason]
    return words.format(trials=counted(result.trials, "trial"), budget=name)


def rows(
    result: Findings, notation: Notation | None = None, occasion: Occasion | None = None
) -> list[tuple[str, str]]:
    """The rows that have something to say, each as a title and its words."""
    notation = notation or result._source.notation
    titled = {
        "Best" if result.certified else "Best so far": leader(result, notation),
        "Guarantee": _guarantee(result, notation),
        "Still in": _still_in(result),
        "Failed": _failed(result, notation),
        "Next": _next(result, occasion or Occasion()),
        "Assumes": _assumes(result, notation),
    }
    return [(title, words) for title, words in titled.items() if words]


def leader(result: Findings, notation: Notation) -> str:
    problem, assessment = result._source[:2]
    if assessment.pick is None:
        return ""
    setting = notation.setting(result.best, problem.space)
    if math.isnan(result.estimate) or result.reason == "shape-refuted":  # an estimate leans on the shape
        return setting
    return f"{setting}, {notation.estimate(result.estimate, *result.interval)}"


def forecast(result: Findings, pace: float | None) -> str:
    """The trials still needed, to two digits, and how long they would take."""
    if not result.remaining:
        return ""
    about = _about(result.remaining)
    return f"about {counted(about, 'more trial')}" + (f" ({duration(about * pace)})" if pace else "")


def _about(count: int) -> int:
    return round(count, 2 - len(str(count)))


def _open_ended(result: Findings) -> bool:
    """Whether the result is of a log for which no tolerance was given."""
    return result._source.origin is not None and result._source.origin.open_ended


def _guarantee(result: Findings, notation: Notation) -> str:
    problem = result._source.problem
    if result.reason == "shape-refuted":
        return "none"
    asked = notation.tolerance(problem.tolerance) if problem.tolerance.size else "the very best"
    if math.isinf(result.gap):
        reached = claim = "none yet"
    else:
        reached = notation.gap(result.gap, problem.tolerance) if result.gap else "the very best"
        claim = f"within {reached} of the best" if result.gap else reached
        claim += f", at {100 * problem.confidence:.10g}% confidence"
    return claim if reached == asked or _open_ended(result) else f"{claim}; you asked for {asked}"


def _still_in(result: Findings) -> str:
    space = result._source.problem.space
    if result.reason == "shape-refuted" or not result.table:
        return ""
    if result.region is not None:
        first, last = (text(shortened(end, space)) for end in result.region)
        return "" if first == last else f"{first} to {last}"
    if len(result.contenders) < 2:
        return ""
    return _listing((_item(label, space) for label in result.contenders), len(result.contenders))


def _item(label: Any, space: Space) -> str:
    """A setting within a list, set apart if it has several words."""
    words = clipped(text(shortened(label, space)), _LISTED // 2 - 3)
    return f"[{words}]" if isinstance(label, str | dict) and (" " in words or "," in words) else words


def _listing(items: Iterable[str], count: int, room: int = _LISTED) -> str:
    shown: list[str] = []
    for item in items:
        if shown and len(", ".join([*shown, item])) > room:
            return f"{', '.join(shown)} and {count - len(shown):,} more"
        shown.append(item)
    return ", ".join(shown)


def _failed(result: Findings, notation: Notation) -> str:
    policy, trials = result._source.problem.on_failure, counted(result.failures, "trial")
    if not result.failures or policy == "stop":
        return ""
    if isinstance(policy, float):
        return f"{trials}, counted as {notation.amount(policy, digits=12)}"
    return f"{trials}; a setting that failed is left out of the comparison"


def _next(result: Findings, occasion: Occasion) -> str:
    if result.reason in ("certified", "shape-refuted") or (result.reason == "failed" and not occasion.resume):
        return ""
    origin = result._source.origin
    how = occasion.advice or (origin and origin.advice)
    if occasion.resume and result.reason == "failed":
        return f"mend what failed, then: {occasion.resume}"
    if occasion.resume and result.reason != "insufficient-data":
        how = occasion.resume
        wanted = result.trials + (result.remaining or result.trials)
        if occasion.budget and occasion.budget.trials and occasion.budget.trials < wanted:
            how += f" --max-trials {_about(2 * wanted)}"
        if result.remaining and occasion.pace:
            how += f" --max-time {_allowance(result.remaining * occasion.pace)}"
    needed = forecast(result, occasion.pace)
    if needed and result.next_trials:
        space = result._source.problem.space
        shares = (f"{_about(count):,} of {_item(label, space)}" for label, count in result.next_trials)
        needed += f" ({_listing(shares, len(result.next_trials), _LISTED // 2 + 10)})"
    return ": ".join(part for part in (needed, how) if part)


def _allowance(seconds: float) -> str:
    """A round budget with some room beyond a forecast."""
    for budget in (1, 2, 5, 10, 20, 30):
        if 60 * budget >= 1.1 * seconds:
            return f"{budget}m"
    return f"{math.ceil(1.1 * seconds / 3600)}h"


def _length(seconds: float) -> str:
    size, unit = next((u for u in ((3600, "hour"), (60, "minute")) if seconds % u[0] == 0), (1, "second"))
    return f"{seconds / size:g} {unit}"


def _assumes(result: Findings, notation: Notation) -> str:
    problem = result._source.problem
    assumed = [_shape(problem, notation)]
    if problem.best_mean is not None:
        assumed.append(f"a best mean of {notation.amount(problem.best_mean, digits=12)}")
    if result._source.origin is not None and result._source.origin.planned:
        assumed.append("sample sizes fixed beforehand")
        if problem.noise is None:
            assumed.append("means that are about normal")
    assumed.append(_noise(problem, notation))
    if result.guarantee == "exact":
        return "; ".join(assumed)
    return "; ".join(assumed) + (", so" if problem.noise is None else ";") + " the confidence is approximate"


def _shape(problem: Problem, notation: Notation) -> str:
    shape = problem.shape
    if shape is None:
        return "no shape"
    words = f"a {type(shape).__name__.lower()} shape"
    if isinstance(shape, Curved):
        return words if shape.lipschitz is None else f"{words} with slopes of at most {shape.lipschitz:g}"
    return (
        words
        if shape.min_step is None
        else f"{words} with steps of at least {notation.amount(shape.min_step)}"
    )


def _noise(problem: Problem, notation: Notation) -> str:
    match problem.noise:
        case SubGaussian(sigma):
            return f"subgaussian noise with sigma {notation.amount(sigma, digits=6)}"
        case Bounded(low, high):
            return f"outcomes from {notation.amount(low, digits=12)} to {notation.amount(high, digits=12)}"
        case Bernoulli():
            return "outcomes of 0 or 1"
        case Normal():
            return "normal noise"
    return "noise estimated from the data"
