"""Gather all that a report tells, from a study file or from a log."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nearbest._allocation.auto import Auto
from nearbest._data.tally import Tally
from nearbest._result.charts.course import Course
from nearbest._result.notation import Notation
from nearbest._result.result import Result
from nearbest._study.history import checkpoints, records
from nearbest._study.session import Session

if TYPE_CHECKING:
    from nearbest._logs.analysis import Analysis

_LOOKS = 12  # moments at which the gap is worked out again; a study with few settings can afford more
_MOST_REPLAYED = 200_000  # trials of a paired log in any earlier look


class Story(NamedTuple):
    """`source` says where the result came from."""

    source: str
    result: Result
    notation: Notation
    course: Course


def of_study(path: Path) -> Story:
    with Session.peek(path) as session:
        facts, problem = session.facts, session.problem
    many = problem.shape is None and (problem.space.size or 0) > 500
    *earlier, result = checkpoints(path, _LOOKS if many else 3 * _LOOKS)
    numbers: dict[str, int] = {}
    single = [
        (numbers.setdefault(repr(record.label), len(numbers)), record.outcome)
        for record in records(path)
        if isinstance(record.outcome, float) and record.failure is None
    ]
    settings, outcomes = np.array(single).reshape(-1, 2).T
    course = Course([(past.trials, past.gap) for past in earlier], settings, outcomes)
    command = facts.get("command", {}).get("template")
    return Story(f"{path.name}: {command}" if command else path.name, result, Notation.of(facts), course)


def of_log(analysis: "Analysis", columns: Sequence[str]) -> Story:
    """`columns` are those that name the setting."""
    log = analysis.log
    sizes = [len(series) for series in log.series.values()]
    settings, outcomes = np.repeat(list(log.series), sizes), np.concatenate([[], *log.series.values()])
    # Only each setting's own order is kept. Spreading every one evenly restores an interleaved log.
    order = np.argsort(np.concatenate([[], *((np.arange(n) + 0.5) / n for n in sizes)]), kind="stable")
    course = Course(_gaps(analysis), settings[order], outcomes[order], from_log=True)
    knob = columns[0] if analysis.problem.shape and len(columns) == 1 else None
    return Story(Path(log.name).name, analysis.result(), Notation(knob, log.timed), course)


def _gaps(analysis: "Analysis") -> list[tuple[int, float]]:
    """The gap on growing parts of a log. A planned log has one size only, and summaries have no parts."""
    log, problem, points = analysis.log, analysis.problem, analysis.scope.points
    if analysis.question.planned:
        return []
    random = np.random.default_rng(0)
    blocks = [(indices, random.permutation(outcomes)) for indices, outcomes in log.blocks or ()]
    most, gaps = min(_MOST_REPLAYED / log.trials, 1) if blocks else 1, []
    for share in most * np.geomspace(0.02, 1, _LOOKS, endpoint=False):
        tally = Tally()
        for indices, outcomes in blocks:
            if size := round(share * len(outcomes)):
                tally.add_blocks([points[index] for index in indices], problem.sign * outcomes[:size])
        for index, series in log.series.items():
            if len(part := problem.sign * np.array(series[: round(share * len(series))])):
                differing = len(part) - np.unique(part, return_counts=True)[1].max()
                variance = part.var(ddof=1) if len(part) > 1 else 0.0
                tally.add_summary(points[index], len(part), part.mean(), variance, differing)
        if tally.trials:
            gaps.append((tally.trials, Auto(problem, tally).assess().gap))
    return gaps
