"""`certify`: the verdict on results that are already in hand."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

from nearbest._logs.analysis import Analysis, Question
from nearbest._logs.log import Log
from nearbest._logs.next_steps import continues, halved
from nearbest._problem.assumptions import Curved, Noise, Shape
from nearbest._problem.checks import whole
from nearbest._problem.errors import UsageError
from nearbest._problem.outcomes import Summary
from nearbest._problem.problem import Direction, Problem
from nearbest._problem.spaces import Continuum, Interval
from nearbest._result.notation import counted
from nearbest._result.result import Result
from nearbest._tables.layout import LISTS, SUMMARY, Layout
from nearbest._tables.names import Wording
from nearbest._tables.records import read_records
from nearbest._tables.where import Where, parse_where

Names = str | Sequence[str] | None


def certify(
    data: Any,
    *,
    setting: Names = None,
    value: str | None = None,
    block: Names = None,
    successes: str | None = None,
    count: str | int | None = None,
    mean: str | None = None,
    sd: str | None = None,
    se: str | None = None,
    columns: Names = None,
    paired: bool = False,
    where: Where | None = None,
    direction: Direction | None = None,
    within: float | str | None = None,
    confidence: float = 0.95,
    shape: Shape | str | None = None,
    log_scale: bool = False,
    noise: Noise | None = None,
    rarest: float | None = None,
    best_mean: float | None = None,
    planned: bool = False,
    storage: str | os.PathLike[str] | None = None,
) -> Result:
    """Say whether the winner in some results is real and, if that is not settled, what to run next.

    The order of the rows changes nothing. Unless `planned` is given, the guarantee holds even if you looked
    at the results as they came, stopped when you liked, or gave more trials to the leaders. The list of
    settings, or a knob's range, must have been fixed before you saw the outcomes.

    Args:
        data: A path (`"-"` for standard input), an open file, a pandas or Polars DataFrame, a list of
            records, an `optuna.Study`, or a mapping from each setting to its outcomes or their `Summary`.
        setting: The column that names the setting, or several.
        value: With a row per trial, the column of outcomes.
        block: The column, or several, that paired trials share: a seed, a question, a day.
        successes: With a row per setting, the column that counts successes out of `count`.
        count: The column that counts a row's trials, or that number if it is the same for all.
        mean: With a row per setting, the column of means.
        sd: The column of their outcomes' standard deviations (ddof 1).
        se: Instead of `sd`, the column of the means' standard errors.
        columns: With a column per option and paired rows, those columns.
        paired: Take every column of numbers as an option; for a mapping, pair its outcomes by position.
        where: Rows to keep: `{"zone": "low"}`, or conditions such as `["gen!=old", "n<=32"]`.
        direction: `"maximize"` or `"minimize"`. Timing tools' files and Optuna studies bring their own.
        within: The tolerance. Without one, `gap` is the tolerance that the data support, in the outcome's
            unit, and only the very best setting is certified.
        log_scale: A concave or convex `shape` holds in the logarithm of the setting.
        planned: The numbers of trials were fixed before any outcome was seen, which allows a tighter bound.
        storage: A new study file in which to carry on, with `Study.load`.

    `confidence`, `shape`, `noise`, `rarest` and `best_mean` are as for `maximize`.
    """
    say = Wording()
    log = read_log(data, locals(), say)
    question = Question(direction, within, confidence, shape, noise, rarest, best_mean, planned, log_scale)
    return conclude(Analysis(log, question, say), storage)


def read_log(data: Any, given: Mapping[str, Any], say: Wording) -> Log:
    """`given` holds the arguments of `certify`, by name."""

    def several(names: object) -> tuple[str, ...]:
        listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        return tuple(str(name) for name in listed if name is not None)

    roles: dict[str, Any] = {role: several(given[role]) for role in LISTS}
    roles |= {role: str(given[role]) for role in ("value", *SUMMARY) if given[role] is not None}
    if isinstance(given["count"], Real):
        roles["count"] = whole("count", given["count"])
    layout = Layout(paired=bool(given["paired"]), where=parse_where(given["where"]), **roles)
    return Log(read_records(data, layout, say, shaped=given["shape"] is not None), say)


def conclude(analysis: Analysis, storage: str | os.PathLike[str] | None) -> Result:
    """The result, once a study to carry on in has been started, if one was asked for."""
    if storage is None:
        return analysis.result()
    say = analysis.say
    if not analysis.problem.tolerance.size:
        raise UsageError(
            f"A study must know when to stop. With {say('storage')}, give {say('within')} above 0."
        )
    if analysis.guessed:
        raise UsageError(
            "Every outcome so far is 0 or 1, but a study must know what else can come. "
            f"With {say('storage')}, give {say.bernoulli} or another {say('noise')}."
        )
    if Path(storage).exists():
        raise UsageError(
            f"{storage} exists, and this log may be in it already. Give {say('storage')} a new file."
        )
    if analysis.found.refuted:
        result = analysis.result()
        return replace(result, warnings=(*result.warnings, f"No study was started in {storage}."))
    start = _start(analysis, storage)
    return analysis.result(f"{say.carry_on(storage)} ({start})")


def _start(analysis: Analysis, storage: str | os.PathLike[str]) -> str:
    """Make the study, and say what it starts from."""
    from nearbest._study import traffic
    from nearbest._study.session import Session

    log, problem = analysis.log, analysis.problem
    goes_on = continues(log, problem, analysis.question.planned)
    settings = log.labels if goes_on else analysis.survivors()
    with Session.start(
        _space(problem, settings),
        direction=problem.direction,
        within=str(problem.tolerance) if problem.tolerance.relative else problem.tolerance.size,
        confidence=(problem if goes_on else halved(problem)).confidence,
        shape=problem.shape,
        noise=problem.noise,
        rarest=problem.rarest,
        best_mean=problem.best_mean,
        paired=problem.paired or bool(log.timer),
        storage=storage,
    ) as study:
        if not goes_on:
            scope = "the stretch still in" if problem.shape else counted(len(settings), "contender")
            doubt = "" if analysis.found.exact else "; that the best is still in is itself approximate"
            return f"a fresh study of {scope}{doubt}"
        with study.change():
            for label, size, mean, scatter in zip(
                settings, *log.totals["size", "mean", "scatter"], strict=True
            ):
                variance = scatter / max(size - 1, 1) if scatter == scatter else None
                traffic.add(study, label, Summary(int(size), mean, variance))
    return "it starts from this log's counts"


def _space(problem: Problem, settings: list[Any]) -> object:
    space = problem.space
    if isinstance(space, Continuum):
        return Interval(settings[0], settings[-1], space.interval.log) if settings[1:] else space.interval
    if isinstance(problem.shape, Curved) and isinstance(space.labels, range):
        return range(settings[0], settings[-1] + 1)
    if space.knob is not None and isinstance(settings[0], str):
        return {label: float(space.knob[space.locate(label)]) for label in settings}
    return settings
