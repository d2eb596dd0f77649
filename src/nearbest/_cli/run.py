"""`nearbest run`: turn commands and flags into a study of them."""

import os
from pathlib import Path
from typing import Annotated

import typer

from nearbest._cli import flags, knobs, output, values
from nearbest._problem.budget import seconds
from nearbest._problem.errors import UsageError
from nearbest._runners import template

WALL_TIME_WITHIN = "5%"
WALL_TIME_RAREST = 0.05  # a command that stalls once in twenty runs must not look fast
MAX_TIME = "10m"

Commands = Annotated[
    list[str],
    typer.Argument(metavar="COMMAND", help="Commands to compare, each in quotes, or one with {knob} in it."),
]
Metric = Annotated[
    str,
    flags.flag(
        "--metric", "METRIC", "time (wall time), or stdout (the last number printed).", "time", "stdout"
    ),
]
Warmup = Annotated[
    int | None,
    typer.Option(
        "--warmup", metavar="N", min=0, help="Uncounted runs of each setting: 1 for wall time, otherwise 0."
    ),
]
Prepare = Annotated[str | None, flags.flag("--prepare", "COMMAND", "Run this, untimed, before every run.")]
Timeout = Annotated[
    str | None, flags.flag("--timeout", "TIME", "End a run and its children after this long. It has failed.")
]
NoShell = Annotated[bool, typer.Option("--no-shell", "-N", help="Start the command directly, with no shell.")]
Paired = Annotated[
    bool | None,
    typer.Option(
        "--paired/--no-paired",
        help="Run in shuffled blocks that share a {seed}, as the auto method does by default.",
        show_default=False,
    ),
]
Storage = Annotated[
    Path | None, flags.flag("--storage", "FILE", "Keep every trial in this study file, or carry on from it.")
]


def run(
    commands: Commands,
    lists: flags.Lists = None,
    ints: flags.Ints = None,
    floats: flags.Floats = None,
    logs: flags.Logs = None,
    metric: Metric = "time",
    maximize: flags.Maximize = False,
    minimize: flags.Minimize = False,
    within: flags.Within = None,
    confidence: flags.Confidence = 0.95,
    shape: flags.Shape = None,
    lipschitz: flags.Lipschitz = None,
    min_step: flags.MinStep = None,
    noise: flags.Noise = None,
    rarest: flags.Rarest = None,
    best_mean: flags.BestMean = None,
    method: flags.Method = "auto",
    paired: Paired = None,
    max_trials: flags.MaxTrials = None,
    max_time: flags.MaxTime = None,
    warmup: Warmup = None,
    prepare: Prepare = None,
    timeout: Timeout = None,
    no_shell: NoShell = False,
    on_failure: flags.OnFailure = "stop",
    seed: flags.Seed = None,
    storage: Storage = None,
    jobs: flags.Jobs = 1,
    scheduler: flags.Scheduler = None,
    as_json: flags.Json = False,
) -> None:
    """Find the best of several commands, or of a command's settings.

    Unless told otherwise, this minimizes wall time to within 5% (for times, --within takes a unit: 2% or
    50ms), one trial at a time, for ten minutes at most.

    \b
      nearbest run 'gzip -c f' 'zstd -c f' 'lz4 -c f' --within 2%
      nearbest run 'sort --parallel={n} big' --int n=1..64 --shape unimodal
      nearbest run './sim {mu} {seed}' --float mu=2..5 --shape convex \\
          --metric stdout --minimize --within 0.01
    """
    from nearbest._cli.session import conduct, facts_of
    from nearbest._runners.command import Command
    from nearbest._study.session import Session

    if metric not in ("time", "stdout"):
        raise UsageError(f"--metric must be time or stdout, not {metric!r}.")
    timed = metric == "time"
    declared = knobs.parse(lists, ints, floats, logs, shaped=shape is not None)
    _check_commands(commands, declared, prepare, no_shell)
    command = Command(
        template=commands[0] if declared else None,
        knob=declared.only if declared else None,
        spellings=declared.spellings if declared else {},
        timed=timed,
        prepare=prepare,
        warmup=int(timed) if warmup is None else warmup,
        timeout=None if timeout is None else seconds("--timeout", timeout),
        shell=not no_shell,
        directory=str(Path.cwd()),
    )
    study = Session.start(
        declared.space if declared else commands,
        direction=values.direction(maximize, minimize, "minimize" if timed else None),
        within=values.within(WALL_TIME_WITHIN if timed and within is None else within, timed=timed),
        confidence=confidence,
        shape=values.shape(shape, lipschitz, min_step),
        noise=values.noise(noise, timed=timed),
        rarest=WALL_TIME_RAREST if timed and noise is None and rarest is None else rarest,
        best_mean=best_mean,
        paired=method == "auto" if paired is None else paired,
        method=method,
        max_trials=max_trials,
        max_time=MAX_TIME if max_time is None else max_time,
        on_failure=values.on_failure(on_failure, timed=timed),
        seed=seed,
    )
    if study.problem.space.size == 1:
        output.warn("With one option there is nothing to run. Give more commands, or a knob: --list, --int.")
    if storage is not None:
        study.store(storage, facts_of(command, study))
    raise typer.Exit(conduct(study, command, storage, jobs=jobs, scheduler=scheduler, as_json=as_json))


def _check_commands(
    commands: list[str], declared: knobs.Knobs | None, prepare: str | None, no_shell: bool
) -> None:
    if os.name != "posix":
        raise UsageError("nearbest run needs Linux, macOS or WSL. Elsewhere, call minimize from Python.")
    if declared and len(commands) > 1:
        raise UsageError(
            f"Knobs go with one command, not {len(commands)}. Put the whole command in quotes, "
            "or make the programs a knob too, as in '{tool} -{level} f' --list tool=gzip,zstd."
        )
    for name in declared.names if declared else ():
        if not any(template.mentions(text, name) for text in (commands[0], prepare or "")):
            raise UsageError(
                f"The knob {name} is not used. Write {{{name}}} in the command, or remove the knob."
            )
    for command in commands if no_shell else ():
        template.without_shell(command, {"seed": ""})
