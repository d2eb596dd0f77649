"""What to run next, and how to carry on without spoiling the guarantee.

An unpaired log with no shape can be continued: a study that starts from its totals computes the same
evidence as the log did, so one δ covers both. Anything else starts afresh on the contenders. Half of δ then
covers the chance that the best is not among them, and half the new study.
"""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nearbest._allocation.protocol import Method
from nearbest._logs.layout import Wording
from nearbest._logs.log import Log
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Point
from nearbest._result.notation import text
from nearbest._result.result import Need

_STEPS = 12
_MOST_COMMANDS = 12


def share_out(problem: Problem, method: Method, remaining: int | None) -> list[Need]:
    """Spread the trials still needed as the method's next rounds would, if the means stayed put."""
    coming: Counter[Point] = Counter()
    for steps_left in range(_STEPS, 0, -1):
        missing = (remaining or 0) - coming.total()
        orders = method.propose(coming) if missing > 0 else []
        size = sum(len(order.points) * order.trials for order in orders)
        for points, trials in orders:
            more = round(trials * max(missing / steps_left / size, min(missing / size, 1)))
            coming.update(dict.fromkeys(points, max(more, 1)))
    ranked = sorted(coming.items(), key=lambda item: (-item[1], item[0]))
    return [Need(problem.space.label(point), trials) for point, trials in ranked]


def continues(log: Log, problem: Problem, planned: bool) -> bool:
    return not (problem.paired or problem.shape or planned or log.timed)


def halved(problem: Problem) -> Problem:
    return replace(problem, confidence=round(1 - problem.delta / 2, 15))


def advice(log: Log, say: Wording, *, planned: bool, tolerant: bool, forecast: bool, guessed: bool) -> str:
    """How to carry on from a log that is not hyperfine's.

    `tolerant` says that a tolerance was given, `forecast` that the advice follows a number of trials, and
    `guessed` that outcomes of 0 or 1 were not declared.
    """
    if log.maker == "optuna":
        return "re-run the top trials with nearbest.integrations.optuna.certify_top"
    again = f"add {'them' if forecast else 'more trials'} to the log and certify again"
    again += f" without {say('planned')}" if planned else ""
    if not tolerant:
        return f"{again}; with {say('within')}, {'fewer may do' if forecast else 'this says how many'}"
    storage = [*([say.bernoulli] if guessed else []), say("storage", "next.db")]
    if say.command is None:
        return f"{again}, or give {', '.join(storage)} and carry on with {say.carry_on('next.db')}"
    return f"{again}, or: {say.command} {' '.join(storage)}; {say.carry_on('next.db')}"


def run_command(log: Log, problem: Problem, contenders: Sequence[Any]) -> str:
    """The command that times hyperfine's contenders afresh. `problem` has half of δ."""
    flags = f"--confidence {problem.confidence}"
    if problem.tolerance.size:
        flags = f"--within {problem.tolerance}{'' if problem.tolerance.relative else 's'} {flags}"
    chosen = [index for index, label in enumerate(log.labels) if label in contenders]
    commands = [log.commands[index] for index in chosen] if log.commands else []
    if any(re.fullmatch(r"[\w-]+(=\S*)?", command) for command in commands):
        commands = []  # names such as fast or threads=4, from hyperfine's --command-name
    values = [str(log.labels[index]) for index in chosen]
    if template := _template(commands, values):
        shape = f" --shape {type(problem.shape).__name__.lower()}" if problem.shape else ""
        return text(
            f"nearbest run {shlex.join([template, '--list', 'n=' + ','.join(values)])}{shape} {flags}"
        )
    if 0 < len(commands) <= _MOST_COMMANDS and not commands[0].startswith("-"):
        return text(f"nearbest run {shlex.join(commands)} {flags}")
    return f"give the commands of the {len(chosen):,} contenders to nearbest run {flags}"


def _template(commands: list[str], values: list[str]) -> str | None:
    """The one command of a scan, with `{n}` where its values stand."""
    parts = [re.split(r"(\d+(?:\.\d+)?)", command) for command in commands]
    if len(commands) < 2 or len(set(map(len, parts))) > 1 or "{n}" in commands[0] or commands == values:
        return None
    template = "".join("{n}" if list(pieces) == values else pieces[0] for pieces in zip(*parts, strict=True))
    return template if [template.replace("{n}", value) for value in values] == commands else None
