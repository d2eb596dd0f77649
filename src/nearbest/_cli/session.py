"""Run a study's command until it is settled or stopped, and print the answer, for `run` and `resume`."""

import shlex
import signal
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from nearbest._cli import output
from nearbest._problem.budget import Budget
from nearbest._problem.errors import NearbestError
from nearbest._result.notation import Notation, text
from nearbest._result.result import Result
from nearbest._result.verdict import Occasion
from nearbest._runners.command import Command
from nearbest._runners.live import live
from nearbest._runners.pools import pool
from nearbest._runners.process import ending_all
from nearbest._runners.run import run_study
from nearbest._study.session import Session

_BRIEF = 0.005  # seconds; below this, starting a shell is a large part of a trial
_LONGEST_ALARM = 1e8


def facts_of(command: Command, study: Session) -> dict[str, Any]:
    """What a study file keeps of its command. A later run may differ from it in the options alone."""
    fixed = command.describe()
    # Where a timeout counts as a number, changing it would change the means.
    free = ["warmup", "directory"] + ["timeout"] * isinstance(study.problem.on_failure, str)
    options = {name: fixed.pop(name) for name in free}
    return {"knob": command.knob, "timed": command.timed, "command": fixed, "options": options}


def carry_on(
    study: Session,
    facts: Mapping[str, Any],
    path: Path | None,
    *,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
) -> int:
    """Show the command that a study file holds, and run it. Return the exit status."""
    command = Command.restore({**facts["command"], **facts["options"]})
    if command.directory is not None and not Path(command.directory).is_dir():
        output.warn(f"The study began in {text(command.directory)}, which is gone. It carries on here.")
        command = replace(command, directory=None)
    space = study.problem.space
    texts = [command.template] if command.template else [space.setting(i) for i in range(space.size or 0)]
    typer.echo(f"Running in {text(command.directory or Path.cwd())}:", err=True)
    for line in [f"--prepare {command.prepare}"] * bool(command.prepare) + texts:
        typer.echo(f"    {text(line)}", err=True)
    return conduct(study, command, path, jobs=jobs, scheduler=scheduler, as_json=as_json)


def conduct(
    study: Session, command: Command, path: Path | None, *, jobs: int, scheduler: str | None, as_json: bool
) -> int:
    """Run the study, print its result, and return the exit status. `path` is the study's file."""
    notation = Notation(command.knob, command.timed)
    if scheduler is not None:
        command = replace(command, directory=None)  # each worker has its own
    if command.timed:
        _warn_of_unfair_timing(study, at_once=jobs > 1 or scheduler is not None)
    started, earlier = time.monotonic(), study.trials
    failure = None
    try:
        result = _run(study, command, notation, jobs, scheduler)
    except NearbestError as error:
        if error.result is None:
            raise
        failure, result = error, error.result
    pace = (time.monotonic() - started) / (result.trials - earlier) if result.trials > earlier else None
    occasion = _occasion(study, result, path, pace)
    status = output.show(result, as_json=as_json, notation=notation, occasion=occasion, failure=failure)
    if command.timed and command.shell and result.estimate < _BRIEF:
        output.warn("Times this short are largely the start of a shell. --no-shell leaves that out.")
    return status


def _run(study: Session, command: Command, notation: Notation, jobs: int, scheduler: str | None) -> Result:
    with (
        pool(jobs, scheduler) as executor,
        _interruptions(study.budget.seconds) as received,
        live(study, None, notation) as watch,
    ):
        try:
            result = run_study(study, command, watch, executor)
        finally:
            if isinstance(executor, ThreadPoolExecutor):
                with ending_all():
                    executor.shutdown(cancel_futures=True)
    if signal.SIGALRM not in received:
        return result
    output.warn("A run went on well past the time budget, and was ended. --timeout limits each run.")
    return study.result("budget")


@contextmanager
def _interruptions(budget: float | None) -> Iterator[list[int]]:
    """Treat as Ctrl-C a request to terminate, a lost terminal, and a run that hangs on past the budget.

    Commands have their own process groups, so they would otherwise outlive this program.
    """
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    heeded = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]  # nohup
    before = {number: signal.signal(number, interrupt) for number in (*heeded, signal.SIGINT, signal.SIGALRM)}
    if budget is not None:
        signal.setitimer(signal.ITIMER_REAL, min(1.05 * budget + 2, _LONGEST_ALARM))
    try:
        yield received
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in before.items():
            signal.signal(number, handler)


def _warn_of_unfair_timing(study: Session, *, at_once: bool) -> None:
    if at_once:
        output.warn(
            "Commands that run at once compete for processors, memory and disks. "
            "The result holds for that load, and may not for a command that runs alone."
        )
    if not study.problem.paired:
        output.warn("These timings do not run in blocks, so a drift in the machine's speed can mislead them.")


def _occasion(study: Session, result: Result, path: Path | None, pace: float | None) -> Occasion:
    budget = study.budget
    spent = Budget(seconds=budget.seconds) if study.out_of_time() else Budget(trials=budget.trials)
    if path is not None:
        return Occasion(spent, pace, resume=f"nearbest resume {shlex.quote(str(path))}")
    if result.reason not in ("budget", "interrupted"):
        return Occasion(spent, pace)
    larger = f" with a larger --max-{'trials' if spent.trials else 'time'}" * (result.reason == "budget")
    return Occasion(spent, pace, advice=f"run again{larger}; --storage FILE lets a run be resumed")
