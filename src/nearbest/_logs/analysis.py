"""From a log and a question to a result."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nearbest._allocation.auto import Auto
from nearbest._certificates.planned import assess_planned
from nearbest._certificates.planned_checks import wrong_bend
from nearbest._logs.cautions import cautions
from nearbest._logs.log import Log
from nearbest._logs.next_steps import advice, halved, run_command, share_out
from nearbest._logs.scope import scope_of
from nearbest._problem.assumptions import Bernoulli, Noise, Normal, Shape
from nearbest._problem.errors import DataError, UsageError
from nearbest._problem.problem import Problem, make_problem
from nearbest._result.assessment import Assessment
from nearbest._result.result import Need, Origin, Result, make_result
from nearbest._tables.names import Wording


@dataclass(frozen=True)
class Question:
    direction: str | None = None
    within: object = None
    confidence: float = 0.95
    shape: Shape | str | None = None
    noise: Noise | None = None
    rarest: float | None = None
    best_mean: float | None = None
    planned: bool = False
    log_scale: bool = False


class Analysis:
    """A question put to a log."""

    def __init__(self, log: Log, question: Question, say: Wording) -> None:
        self.log, self.question, self.say = log, question, say
        problem = self._pose()
        self.scope = scope_of(
            log, problem.shape, say, log_scale=question.log_scale, between=not question.planned
        )
        self.problem = replace(problem, space=self.scope.space)
        _check_outcomes(log, self.problem, say)
        self._tally = log.tally(self.scope.points, problem.sign)
        self._auto = Auto(self.problem, self._tally)  # on a full tally it bets on no order of the trials

    @property
    def guessed(self) -> bool:
        """Whether outcomes are taken to be 0 or 1 only because all so far were."""
        return self.problem.noise != self.question.noise and not self.log.counts_successes

    @cached_property
    def found(self) -> Assessment:
        problem, planned = self.problem, self.question.planned
        found = self._assess(problem)
        if planned and (problem.shape or not found.certified):
            anytime = self._auto.assess()
            remaining = None if found.certified else anytime.remaining
            found = anytime if anytime.refuted else replace(found, remaining=remaining)
        # The planned bound assumes normal means already.
        normal = replace(problem, noise=Normal()) if planned and problem.noise is None else problem
        if not found.refuted and (why := wrong_bend(normal, self._tally)):
            found = replace(
                found, refuted=True, certified=False, gap=math.inf, remaining=None, warnings=[why]
            )
        if math.isnan(found.gap):
            found = replace(found, certified=False, gap=math.inf)
        return replace(found, exact=found.exact and not (self.log.timer or self.guessed))

    def result(self, storage_advice: str | None = None) -> Result:
        log, problem, planned, found = self.log, self.problem, self.question.planned, self.found
        unsettled = not (found.certified or found.refuted or found.stuck)
        warnings = [*found.warnings, *cautions(log, self.scope, problem, found, planned, self.say)]
        if self.guessed:
            warnings.append(
                "Every outcome so far is 0 or 1, and the result allows for no other. If no other can occur, "
                f"say so with {self.say.bernoulli}. If one can, give another {self.say('noise')}."
            )
        needs = share_out(problem, self._auto, found.remaining) if unsettled else []
        if planned:  # the one look is spent, so the contenders start again from nothing
            sizes = dict(zip(self.scope.points, log.totals["size"], strict=True))
            more = {repr(setting): trials for setting, trials in needs}
            labels = {point: problem.space.label(point) for point in found.contenders} if needs else {}
            needs = [Need(label, int(sizes[p]) + more.get(repr(label), 0)) for p, label in labels.items()]
            needs = sorted(needs, key=lambda need: -need[1]) if problem.tolerance.size else []
            found = replace(found, remaining=sum(trials for _, trials in needs) or None)
        return make_result(
            problem,
            replace(found, warnings=()),
            otherwise="insufficient-data",
            trials=log.trials,
            warnings=warnings,
            next_trials=needs,
            origin=Origin(
                self.question.within is None,
                planned,
                storage_advice or (self._advice(bool(found.remaining)) if unsettled else None),
            ),
        )

    def survivors(self) -> list[Any]:
        """The settings that could be best, but for half of δ: with a shape, those that span the region."""
        found, points = self._assess(halved(self.problem)), sorted(self.scope.points)
        kept = sorted(found.contenders)
        if found.region is not None:
            first = max((point for point in points if point <= found.region[0]), default=points[0])
            last = min((point for point in points if point >= found.region[1]), default=points[-1])
            kept = [point for point in points if first <= point <= last]
        return [self.problem.space.label(point) for point in kept or points]

    def _assess(self, problem: Problem) -> Assessment:
        if self.question.planned:
            return assess_planned(problem, self._tally)
        return (self._auto if problem is self.problem else Auto(problem, self._tally)).assess()

    def _advice(self, forecast: bool) -> str:
        if self.log.timer == "hyperfine":
            return run_command(self.log, halved(self.problem), self.survivors())
        return advice(
            self.log,
            self.say,
            planned=self.question.planned,
            tolerant=self.problem.tolerance.size > 0,
            forecast=forecast,
            guessed=self.guessed,
        )

    def _pose(self) -> Problem:
        """Check the question. The space that it gets here is only a stand-in."""
        log, question, say = self.log, self.question, self.say
        direction = question.direction or log.direction
        if direction is None:
            ways = "--maximize or --minimize" if say.command else "direction='maximize' or 'minimize'"
            raise UsageError(f"Say which way is better: give {ways}.")
        for name in ("rarest", "best_mean", "log_scale"):
            if question.planned and getattr(question, name) is not getattr(Question, name):
                raise UsageError(f"The bound of {say('planned')} makes no use of {say(name)}. Leave out one.")
        binary = log.totals["binary"].all() and (log.counts_successes or _has_both(log))
        inferred = Bernoulli() if binary and question.rarest is None else None
        return make_problem(
            range(2),
            direction=direction,
            within=0 if question.within is None else question.within,
            confidence=question.confidence,
            shape=question.shape,
            noise=inferred if question.noise is None else question.noise,
            rarest=question.rarest,
            best_mean=question.best_mean,
            paired=log.blocks is not None,
        )


def _has_both(log: Log) -> bool:
    return bool((log.totals["low"] == 0).any() and (log.totals["high"] == 1).any())


def _check_outcomes(log: Log, problem: Problem, say: Wording) -> None:
    totals = log.totals
    if problem.sigma is None and totals["scatter"].is_nan().any():
        raise UsageError(
            f"{log.name} gives means without their spread. Name its column with {say('sd')} or {say('se')}, "
            f"or declare the outcomes' limits, as in {say('noise', 'bounded=1..5', 'Bounded(1, 5)')}."
        )
    if problem.tolerance.relative and (totals["mean"] <= 0).all():
        raise UsageError(
            f"A relative tolerance needs positive means. Give {say('within')} in the outcome's unit."
        )
    low, high = problem.outcome_range or (-math.inf, math.inf)
    if (totals["low"] < low).any() or (totals["high"] > high).any():
        complaint = (
            f"lies outside {low:g} to {high:g}, the limits of the declared noise. Correct one of them."
        )
        log.refuse(lambda values: (values < low) | (values > high), "{} " + complaint)
        raise DataError(f"An outcome {complaint}")
    if isinstance(problem.noise, Bernoulli) and log.has_trials and not totals["binary"].all():
        complaint = f"is not 0 or 1. For shares, give {say('noise', 'bounded=0..1', 'Bounded(0, 1)')}."
        log.refuse(lambda values: (values != 0) & (values != 1), "{} " + complaint)
        raise DataError(f"An outcome {complaint}")
