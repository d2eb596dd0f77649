"""The titled rows under a verdict's first lines."""

import math
from dataclasses import replace

from nearbest._problem.limits import Limit
from nearbest._result.advice import Occasion, needed, next_step, smaller_shares
from nearbest._result.assumed import assumed
from nearbest._result.decision import among, infeasibility, top_share
from nearbest._result.differences import in_units
from nearbest._result.margins import margin
from nearbest._result.notation import figure, paragraph, percent, rounded_up, text
from nearbest._result.view import Standing, View


def facts(view: View, occasion: Occasion | None = None) -> list[tuple[str, str]]:
    """The rows that have something to say. Without an occasion they are for a reader, and hold no command."""
    pace = occasion.pace if occasion else None
    title = "Baseline" if view.baseline is not None else "Best" if view.result.certified else "Best so far"
    titled = {
        title: anchor(view),
        "Margin": _margin(view),
        "Guarantee": _guarantee(view, "you asked for" if occasion else "the aim is"),
        "Limits": "; ".join(_limit(view, limit) for limit in view.problem.limits),
        "Price": _price(view),
        "Scope": " ".join(filter(None, [paragraph(view.assessment.scope or ""), _not_the_best(view)])),
        "Still in": _still_in(view),
        "Ruled out": _ruled_out(view),
        "Failed": _failed(view),
        "Next": next_step(view, occasion) if occasion else needed(view),
        "Further": smaller_shares(view, pace),
        "Assumes": assumed(view),
    }
    return [(title, words) for title, words in titled.items() if words]


def anchor(view: View) -> str:
    """The pick or the baseline, and its estimate."""
    if view.anchor is None:
        return ""
    if view.anchor not in view.estimates or view.refuted:  # an estimate leans on what was assumed
        return view.quoted(view.anchor)
    return f"{view.quoted(view.anchor)}, {view.subject}{view.estimate(view.anchor)}"


def _margin(view: View) -> str:
    """In the outcome's unit, if the first line had it as a share."""
    lead = margin(view)
    if lead is None or view.notation.unit == "rate":
        return ""
    runner_up, (amount, share) = lead
    if not share or not share[0]:
        return ""
    bounded = any(math.isfinite(bound) and bound for bound in amount[1:])
    return in_units(amount if bounded else amount[:1], view.notation, view.rival(runner_up))


def _guarantee(view: View, aim: str) -> str:
    problem, result, notation = view.problem, view.result, view.notation
    confidence, tolerance = f"at {percent(problem.confidence)} confidence", problem.tolerance
    if view.refuted:
        return "none"
    if result.reason == "infeasible":
        return f"{infeasibility(view)}, {confidence}"
    if view.baseline is not None:
        words = f"every change lies in its interval, {confidence}"
        half = notation.tolerance(replace(tolerance, size=tolerance.size / 2))
        return words + f"; better or worse means by more than {half}" * bool(tolerance.size)
    asked = notation.tolerance(tolerance) if tolerance.size else "the very best"
    if problem.top is not None and view.partial:
        return _top_share(view, problem.top, confidence, aim)
    if math.isinf(result.gap):
        reached = claim = "none yet"
    else:
        reached = notation.gap(result.gap, tolerance) if result.gap else "the very best"
        claim = f"within {reached} of the best" if result.gap else reached
        rivals = [among(view), "that meets the limits with room to spare" * bool(problem.limits)]
        claim = f"{' '.join(filter(None, [claim, *rivals]))}, {confidence}"
        claim = "meets the limits, and is " * bool(problem.limits and result.certified) + claim
    return claim if reached == asked or view.open_ended else f"{claim}; {aim} {asked}"


def _top_share(view: View, asked: float, confidence: str, aim: str) -> str:
    top = view.result.top
    request = f"; {aim} the best {percent(asked)}"
    if top is None or top >= 1:
        return f"none yet{request}"
    reached = min(rounded_up(top), asked if top <= asked else 1)
    return f"{top_share(view, reached)}, {confidence}" + request * (reached > asked)


def _not_the_best(view: View) -> str:
    if view.problem.top is None or not view.partial or view.result.reason == "infeasible":
        return ""
    share = percent(view.problem.top)
    return f"The best {share} is not the best: a rare setting that was never tried may be far better."


def _limit(view: View, limit: Limit) -> str:
    notation = view.notation.of_metric(limit.metric, view.problem)
    sides = {"at least": limit.at_least, "at most": limit.at_most}
    bounds = (f"{side} {notation.level(bound, 12)}" for side, bound in sides.items() if bound is not None)
    words = f"{text(limit.metric)} {' and '.join(bounds)}"
    row = None if view.pick is None else view.metrics.get(limit.metric, {}).get(view.pick)
    if row is None:
        return words
    return f"{words}: the {'pick' if view.result.certified else 'leader'} has {notation.estimate(*row[2:])}"


def _price(view: View) -> str:
    problem = view.problem
    if problem.prices is None or view.pick is None:
        return ""
    half = view.notation.tolerance(replace(problem.tolerance, size=problem.tolerance.size / 2))
    claim = f"no cheaper setting is within {half} of the best" * view.result.certified
    return "; ".join(filter(None, [figure(problem.prices[int(view.pick)], 6) * view.priced, claim]))


def _still_in(view: View) -> str:
    region, contenders = view.assessment.region, view.assessment.contenders
    if view.refuted or not view.result.table or view.baseline is not None:
        return ""
    if region is not None:
        first, last = map(view.value, region)
        return "" if first == last else view.along(f"{first} to {last}")
    if len(contenders) < 2 or view.partial:
        return ""
    rank = {point: place for place, point in enumerate(view.standings)}
    return view.listed(sorted(contenders, key=lambda point: rank.get(point, len(rank))))


def _ruled_out(view: View) -> str:
    condition, out = view.assessment.condition, view.having(Standing.OUT)
    if not condition or not out:
        return ""
    return f"{'the rest' if view.assessment.region else view.listed(out)}, {paragraph(condition)}"


def _failed(view: View) -> str:
    policy, trials = view.problem.on_failure, view.trials(view.result.failures)
    if not view.result.failures or policy == "stop":
        return ""
    if isinstance(policy, float):
        return f"{trials}, counted as {view.notation.level(policy, 12)}"
    if view.excluded:
        return f"{trials}; left out of the comparison: {view.listed(view.excluded)}"
    return f"{trials}; a setting that failed is left out of the comparison"
