"""`nearbest plan`."""

import re
from typing import Annotated

import typer

from nearbest._cli import flags, items, output, values
from nearbest._cli.groups import grouped
from nearbest._cli.knobs import KnobFlags, Knobs
from nearbest._problem.errors import UsageError

Options = Annotated[
    int | None, typer.Option("--options", metavar="N", min=1, help="How many options, in place of a knob.")
]
Means = Annotated[
    str | None,
    flags.flag(
        "--means", "A,B,C", "A guess of the means: one for each option, or spread evenly along a knob."
    ),
]
Deviation = Annotated[
    float | None, flags.flag("--sd", "AMOUNT", "A guess of the standard deviation of noise to be estimated.")
]
TrialTime = Annotated[
    str | None, flags.flag("--trial-time", "TIME", "How long one trial takes, such as 250ms.")
]
Baseline = Annotated[
    str | None,
    flags.flag("--baseline", "SETTING", "Plan to compare with this one. With no knob, 0 is the first."),
]
Items = Annotated[str | None, flags.flag("--items", "FILE|N", "A test set, or how many items it has.")]
Traffic = Annotated[
    int | None,
    typer.Option(
        "--traffic", metavar="N", min=1, help="The trials that a day brings, to have the answer in days."
    ),
]
MaxTrials = Annotated[int | None, flags.flag("--max-trials", "N", "Say what tolerance this many trials buy.")]
MaxTime = Annotated[str | None, flags.flag("--max-time", "TIME", "Say what tolerance this much time buys.")]


@grouped(hidden=("top", "limits", "prefer"))
def plan(
    knob_flags: KnobFlags,
    options: Options = None,
    maximize: flags.Maximize = False,
    minimize: flags.Minimize = False,
    within: flags.Within = None,
    confidence: flags.Confidence = 0.95,
    shape: flags.Shape = None,
    lipschitz: flags.Lipschitz = None,
    min_step: flags.MinStep = None,
    noise: flags.Noise = None,
    sd: Deviation = None,
    rarest: flags.Rarest = None,
    best_outcome: flags.BestOutcome = None,
    best_mean: flags.BestMean = None,
    quantile: flags.Quantile = None,
    median: flags.Median = False,
    baseline: Baseline = None,
    periods: flags.Periods = False,
    pool: Items = None,
    limits: flags.Limits = None,
    prefer: flags.Prefer = None,
    means: Means = None,
    trial_time: TrialTime = None,
    traffic: Traffic = None,
    max_trials: MaxTrials = None,
    max_time: MaxTime = None,
    as_json: flags.Json = False,
) -> None:
    """Say what a search will cost, or what a budget buys, before any trial.

    It plans for the highest mean, unless the shape is convex or --minimize is given.

    \b
    nearbest plan --options 10 --within 0.1 --noise sigma=1
    nearbest plan --means 0.02,0.021,0.03 --noise bernoulli --max-trials 20000
    nearbest plan --means 0.05,0.055 --noise bernoulli --within 0.0025 --periods --traffic 6000
    """
    from nearbest._front.plan import plan as make_plan

    guess = (
        None
        if means is None
        else [values.amount("--means", x) for x in re.split(r"\s*,\s*|\s+", means.strip())]
    )
    declared = knob_flags.parse(shaped=shape is not None)
    if declared and options:
        raise UsageError("--options stands in for a knob. Give one or the other.")
    if not (declared or options or guess):
        raise UsageError("Say what there is to choose among: --options 10, or a knob such as --int n=1..64.")
    budgeted = max_trials is not None or max_time is not None
    numbered = range(options or len(guess or ()))
    knobs = declared or Knobs({"option": numbered}, numbered)
    made = make_plan(
        knobs.space,
        within=None if within is None and budgeted else values.within(within),
        confidence=confidence,
        direction=values.direction(maximize, minimize) if maximize or minimize else None,
        shape=values.shape(shape, lipschitz, min_step),
        noise=values.noise(noise),
        sd=sd,
        rarest=rarest,
        best_outcome=values.best_outcome(best_outcome),
        best_mean=best_mean,
        quantile=values.quantile(quantile, median),
        baseline=None if baseline is None else knobs.setting("--baseline", baseline),
        periods=periods,
        items=None
        if pool is None
        else int(pool)
        if re.fullmatch("[0-9]{1,15}", pool)
        else len(items.read(pool)),
        metric="outcome" if limits else None,
        limits=values.limits(limits),
        prefer=values.prefer(prefer),
        top=knob_flags.top,
        means=guess,
        trial_time=trial_time,
        traffic=traffic,
        max_trials=max_trials,
        max_time=max_time,
    )
    if as_json:
        output.print_json(made.to_dict())
    else:
        typer.echo(made)
