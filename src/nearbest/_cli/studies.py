"""The commands that work on a study file: `resume`, `new`, `ask`, `tell`, `status` and `export`."""

import shlex
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nearbest._cli import cells, flags, knobs, output, values
from nearbest._problem.budget import Budget
from nearbest._problem.errors import UsageError
from nearbest._problem.outcomes import Summary
from nearbest._result.notation import Notation, counted
from nearbest._result.verdict import Occasion, headline

if TYPE_CHECKING:
    from nearbest._study.history import Record
    from nearbest._study.ledger import Span
    from nearbest._study.session import Session

File = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")]
JsonRows = Annotated[bool, typer.Option("--json", help="Print JSON instead of CSV.")]
TotalTrials = Annotated[int | None, flags.flag("--max-trials", "N", "Stop after this many trials in all.")]


def _switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def resume(
    path: File,
    within: flags.Within = None,
    max_trials: TotalTrials = None,
    max_time: flags.MaxTime = None,
    jobs: flags.Jobs = 1,
    scheduler: flags.Scheduler = None,
    as_json: flags.Json = False,
) -> None:
    """Carry on with a study, if wanted with a larger budget or a smaller tolerance.

    This prints the command stored in the file and then runs it, so resume only files that you trust.
    A study that stores no command just takes the new budget or tolerance.
    """
    from nearbest._cli.session import carry_on
    from nearbest._study.session import Session

    facts = Session.peek(path).facts
    if "command" not in facts and (within, max_trials, max_time) == (None, None, None):
        raise UsageError(
            f"{path} stores no command to run. Carry on with nearbest ask and nearbest tell, "
            "or run the Python program that started it again."
        )
    tolerance = None if within is None else values.within(within, timed=Notation.of(facts).timed)
    with Session.load(path, within=tolerance, max_trials=max_trials, max_time=max_time) as study:
        if "command" not in facts:
            _show(study, as_json)
            return
        raise typer.Exit(carry_on(study, study.facts, path, jobs=jobs, scheduler=scheduler, as_json=as_json))


def new(
    path: File,
    lists: flags.Lists = None,
    ints: flags.Ints = None,
    floats: flags.Floats = None,
    logs: flags.Logs = None,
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
    paired: Annotated[
        bool, _switch("--paired", "Ask for trials in shuffled blocks that share a seed.")
    ] = False,
    max_trials: TotalTrials = None,
    max_time: Annotated[
        str | None, flags.flag("--max-time", "TIME", "Ask for nothing after this long, such as 14d.")
    ] = None,
    on_failure: flags.OnFailure = "stop",
    seed: flags.Seed = None,
) -> None:
    """Start a study whose trials run elsewhere, to be driven by ask and tell.

    \b
      nearbest new ab.db --list variant=A,B,C --maximize --within 0.005 --noise bernoulli
    """
    from nearbest._study.session import Session

    declared = knobs.parse(lists, ints, floats, logs, shaped=shape is not None)
    if declared is None:
        raise UsageError("Say what to choose among, as in --list variant=A,B,C or --int threads=1..16.")
    existed = path.exists() and path.stat().st_size > 0
    with Session.start(
        declared.space,
        direction=values.direction(maximize, minimize),
        within=values.within(within),
        confidence=confidence,
        shape=values.shape(shape, lipschitz, min_step),
        noise=values.noise(noise),
        rarest=rarest,
        best_mean=best_mean,
        paired=paired,
        method=method,
        max_trials=max_trials,
        max_time=max_time,
        on_failure=values.on_failure(on_failure),
        seed=seed,
    ) as study:
        study.store(path, {"knob": declared.only}, calendar=True)
    done = (
        f"{path} holds this study already, with {counted(study.trials, 'trial')}"
        if existed
        else f"Started {path}"
    )
    typer.echo(f"{done}. Next: nearbest ask {shlex.quote(str(path))}", err=True)


def ask(
    path: File,
    at_least: Annotated[
        int | None, flags.flag("--at-least", "N", "Ask for this many trials or more, such as a day's worth.")
    ] = None,
    each: Annotated[
        bool, _switch("--each", "Print a row for each trial, with an outcome to fill in.")
    ] = False,
    more: Annotated[bool, _switch("--more", "Make new requests although some are open.")] = False,
    only_new: Annotated[
        bool, _switch("--only-new", "Make new requests and print only those: one worker's share.")
    ] = False,
    as_json: JsonRows = False,
) -> None:
    """Print the trials to run next, as CSV. Asking again repeats those not yet told.

    There are no rows once the study is settled or out of budget.
    """
    from nearbest._study.asking import MOST_AT_ONCE, new_spans, open_spans
    from nearbest._study.session import Session

    with Session.load(path) as study:
        if study.done:
            spans = []
            typer.echo(f"Nothing more to run. {headline(study.result(), _occasion(study))}", err=True)
        else:
            spans = new_spans(study, at_least) if only_new else open_spans(study, more, at_least)
    settings, paired = _settings(study), study.problem.paired
    if each and sum(span.size for span in spans) > MOST_AT_ONCE:
        raise UsageError(f"Over {MOST_AT_ONCE:,} trials are open. Leave out --each, and tell counts.")

    def setting(span: "Span") -> list[Any]:
        return settings.values(study.problem.space.label(span.point), as_json=as_json)

    if each or paired:
        columns = ["request", "trial", *settings.columns(as_json=as_json), *["seed"] * paired, "outcome"]
        rows = (
            [
                span.request,
                span.trial + index + 1,
                *setting(span),
                *(span.seeds or [])[index : index + 1],
                None,
            ]
            for span in spans
            for index in range(span.size)
        )
    else:
        columns = ["request", *settings.columns(as_json=as_json), "count"]
        requests = (list(own) for _, own in groupby(spans, lambda span: span.request))
        rows = ([own[0].request, *setting(own[0]), sum(span.size for span in own)] for own in requests)
    cells.write(columns, rows, as_json=as_json)


def tell(
    path: File,
    file: Annotated[str, typer.Argument(metavar="FILE", help="CSV, JSON or xlsx; - for standard input.")],
    setting: Annotated[str | None, flags.flag("--setting", "COLUMN", "The column of settings.")] = None,
    value: Annotated[str | None, flags.flag("--value", "COLUMN", "The column of outcomes.")] = None,
    count: Annotated[str | None, flags.flag("--count", "COLUMN", "The column of numbers of trials.")] = None,
    successes: Annotated[str | None, flags.flag("--successes", "COLUMN", "The column of successes.")] = None,
    unrequested: Annotated[
        bool, _switch("--unrequested", "Ignore the request column; go by the settings.")
    ] = False,
    again: Annotated[bool, _switch("--again", "Record the file although one just like it was told.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Record a file of outcomes: all of it, or nothing.

    A row names a request, or a setting for trials that nobody asked for. It gives an outcome, or a count with
    successes, or a count with a mean and a variance. A row with none of these is skipped.

    \b
      request,outcome        setting,count,successes
      1,0.52                 A,1200,31
      1,0.47                 B,1180,44
    """
    from nearbest._cli.telling import tell_sheet
    from nearbest._study.session import Session
    from nearbest._tables.sheet import Sheet

    with Session.load(path) as study:
        settings = _settings(study)
        named = {"setting": setting, "value": value, "count": count, "successes": successes}
        sheet = Sheet(file, named, settings.names, unrequested=unrequested, timed=settings.notation.timed)
        recorded = tell_sheet(study, sheet, settings, again=again)
        for note in sheet.notes:
            output.warn(note)
        skipped = f", and skipped {counted(sheet.blank, 'row')} with no outcome" * bool(sheet.blank)
        typer.echo(f"Recorded {counted(recorded, 'trial')}{skipped}.", err=True)
        _show(study, as_json)


def status(path: File, as_json: flags.Json = False) -> None:
    """Say what a study has proved so far. The exit status is 0 once it is certified."""
    from nearbest._study.session import Session

    with Session.load(path) as study:
        reason = _show(study, as_json)
    raise typer.Exit({"certified": 0, "shape-refuted": 4}.get(reason, output.NOT_CERTIFIED))


def export(path: File, as_json: JsonRows = False) -> None:
    """Print every outcome and failure of a study, as CSV, in the order told."""
    from nearbest._study.history import records
    from nearbest._study.session import Session

    keeper = Session.peek(path)
    settings = cells.Settings(keeper.state.problem.space, Notation.of(keeper.facts))
    columns = ["time", "request", "trial", *settings.columns(as_json=as_json), "seed", "outcome"]
    rows = _exported(records(path), settings, as_json)
    cells.write([*columns, "count", "mean", "variance", "failure"], rows, as_json=as_json)


def _exported(records: Iterator["Record"], settings: cells.Settings, as_json: bool) -> Iterator[list[Any]]:
    for when, request, trial, label, seed, outcome, failure, *_ in records:
        stamp = datetime.fromtimestamp(when, UTC).isoformat(timespec="milliseconds")
        told = (
            [None, *vars(outcome).values()] if isinstance(outcome, Summary) else [outcome, None, None, None]
        )
        yield [stamp, request, trial, *settings.values(label, as_json=as_json), seed, *told, failure]


def _settings(study: "Session") -> cells.Settings:
    return cells.Settings(study.problem.space, Notation.of(study.facts))


def _show(study: "Session", as_json: bool) -> str:
    """Print the verdict, and return its reason."""
    result, ledger = study.result(), study.state.ledger
    output.show(result, as_json=as_json, notation=Notation.of(study.facts), occasion=_occasion(study))
    waiting = ledger.uncounted().total() - ledger.owed
    if waiting > 0 and "command" not in study.facts:
        output.warn(
            f"Outcomes count in the order asked, so {counted(waiting, 'told trial')} must wait "
            f"until request {next(ledger.spans()).request} is answered."
        )
    return result.reason


def _occasion(study: "Session") -> Occasion:
    state, file = study.state, shlex.quote(str(study.path))
    by_trials = state.out_of_trials()
    budget = Budget(trials=study.budget.trials) if by_trials else Budget(seconds=study.budget.seconds)
    if by_trials or study.out_of_time():
        return Occasion(
            budget, advice=f"nearbest resume {file} --max-{'trials N' if by_trials else 'time TIME'}"
        )
    if "command" in study.facts:
        return Occasion(budget, resume=f"nearbest resume {file}")
    if study.done:
        return Occasion(budget)
    asked = f" ({counted(state.ledger.owed, 'trial')} asked for and still open)" * bool(state.ledger.owed)
    return Occasion(budget, advice=f"nearbest ask {file}{asked or ' (--at-least N gives a larger round)'}")
