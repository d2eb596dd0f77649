"""The first two lines of every verdict: the decision, and whether to stop."""

import math

from nearbest._problem.budget import Budget
from nearbest._problem.spaces import Point
from nearbest._result.differences import described
from nearbest._result.margins import from_baseline, margin
from nearbest._result.names import LISTED
from nearbest._result.notation import percent, rounded_up
from nearbest._result.view import Standing, View

_STATUSES = {
    "certified": "{Settled} after {trials}.",
    "budget": "Not {settled}: the {budget} ran out after {trials}.",
    "interrupted": "Not {settled}: interrupted after {trials}.",
    "failed": "Not {settled}: a failure stopped the run after {trials}.",
    "shape-refuted": "Not {settled}: after {trials}, the data contradict what was assumed.",
    "running": "Not {settled} yet, after {trials}.",
    "insufficient-data": "Not {settled}: the data from {trials} do not settle it.",
    "infeasible": "Not {settled}: after {trials}, no setting could be picked under the limits.",
}
_ACTIONS = {
    "certified": "You can stop.",
    "shape-refuted": "Do not rely on this result.",
    "infeasible": "Stop, and loosen a limit or try other settings.",
    "failed": "",
}
_RELATIONS = {
    Standing.WORSE: "worse than",
    Standing.BETTER: "better than",
    Standing.SAME: "the same as",
    Standing.UNDECIDED: "undecided against",
}


def opening(view: View, budget: Budget | None = None) -> list[str]:
    """The decision, where there is anything to say of one, and then the state of the search."""
    unsettled = "" if view.assessment.stuck or not view.result.trials else _more_data(view)
    state = f"{status(view, budget)} {_ACTIONS.get(view.result.reason, unsettled)}".rstrip()
    return [line for line in (_decision(view), state) if line]


def _more_data(view: View) -> str:
    """Beside a setting that is already decided, say which the data are wanted for."""
    undecided = view.having(Standing.UNDECIDED)
    if undecided and view.having(Standing.BETTER, Standing.WORSE, Standing.SAME):
        return f"It needs more data, but only to decide {view.listed(undecided, LISTED // 2)}."
    return "It needs more data."


def status(view: View, budget: Budget | None = None) -> str:
    result, budget, name = view.result, budget or Budget(), "budget"
    if (budget.seconds is None) != (budget.trials is None):
        name = f"{_length(budget.seconds) if budget.seconds else 'trial'} budget"
    unclear = view.open_ended and view.baseline is None and result.reason == "insufficient-data"
    words = "No clear winner in the data from {trials}." if unclear else _STATUSES[result.reason]
    settled = "certified" if view.baseline is None else "decided"
    return words.format(
        trials=view.trials(result.trials), budget=name, settled=settled, Settled=settled.title()
    )


def among(view: View) -> str:
    """Where settings were excluded: "of the 2 that did not fail"."""
    problem = view.problem
    if not view.excluded and not (view.result.failures and problem.on_failure == "exclude"):
        return ""
    if not view.excluded or problem.top is not None or problem.space.size is None:
        return "of those that did not fail"
    return f"of the {problem.space.size - len(view.excluded):,} that did not fail"


def top_share(view: View, share: float) -> str:
    tolerance = view.problem.tolerance
    near = f"within {view.notation.tolerance(tolerance)} of" if tolerance.size else "at"
    return f"{near} the edge of the best {percent(share)} of settings, or better"


def infeasibility(view: View) -> str:
    """Where settings were drawn, only a share of them is shown to miss the limits."""
    share = view.result.top if view.partial else 0
    if share is None or share >= 1:
        share = view.problem.top
    which = f"under {percent(rounded_up(share))} of settings meet" if share else "no setting meets"
    return f"{which} the limits with room to spare"


def change(view: View, point: Point) -> str:
    difference = from_baseline(view, point)
    return "not compared yet" if difference is None else described(difference, view.notation)


def _decision(view: View) -> str:
    if view.result.reason == "infeasible":
        return f"Nothing to pick: {infeasibility(view)}."
    if view.refuted or not (view.result.trials or view.result.certified):
        return ""
    return _of_a_pick(view) if view.baseline is None else _of_changes(view, view.baseline)


def _of_a_pick(view: View) -> str:
    if view.pick is None:
        return ""
    name, certified = view.quoted(view.pick), view.result.certified
    words = f"Pick {name}" if certified else f"{name} leads so far"
    if among(view):
        words += f", the choice {among(view)}" if certified else f", {among(view)}"
    if certified and view.problem.prices is not None:
        words += ", allowing for price"
    lead = margin(view)
    if lead is None:
        return f"{words}: {near}." if certified and (near := _nearness(view)) else f"{words}."
    runner_up, difference = lead
    return f"{words}: {view.subject}{described(difference, view.notation, view.rival(runner_up))}."


def _nearness(view: View) -> str:
    """What a certified pick is near to, for when it has no runner-up."""
    gap, problem = view.result.gap, view.problem
    if problem.top is not None and view.partial:
        return top_share(view, problem.top)
    plain = 0 < gap < math.inf and not (among(view) or problem.limits)
    return f"within {view.notation.gap(gap, problem.tolerance)} of the best" if plain else ""


def _of_changes(view: View, baseline: Point) -> str:
    name, failed = view.quoted(baseline), view.having(Standing.FAILED)
    groups = {
        standing: [point for point, found in view.changes.items() if found.verdict == standing]
        for standing in _RELATIONS
    }
    groups = {
        standing: [point for point in points if point not in failed] for standing, points in groups.items()
    }
    sentences: list[str] = []
    for standing, points in groups.items():
        relation = f"{_RELATIONS[standing]} {name}"
        if standing == Standing.SAME:
            relation += f", to within {view.notation.tolerance(view.problem.tolerance)}"
        if len(points) == 1 and (not sentences or standing in (Standing.WORSE, Standing.BETTER)):
            sentences.append(
                f"{view.quoted(points[0])} is {relation}: {view.subject}{change(view, points[0])}."
            )
        elif points:
            sentences.append(
                f"{view.listed(points, LISTED // 2)} {'are' if points[1:] else 'is'} {relation}."
            )
    return " ".join(sentences + ([f"{view.listed(failed, LISTED // 2)} failed."] if failed else []))


def _length(seconds: float) -> str:
    size, unit = next((u for u in ((3600, "hour"), (60, "minute")) if seconds % u[0] == 0), (1, "second"))
    return f"{seconds / size:g} {unit}"
