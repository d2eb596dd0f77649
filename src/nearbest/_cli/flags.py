"""The flags that several commands share. `values` and `knobs` read what is given to them."""

from collections.abc import Callable
from typing import Annotated, Any

from typer import Option


def _offer(*words: str) -> Callable[[str], list[str]]:
    """Complete a flag's value in the shell."""
    return lambda incomplete: [word for word in words if word.startswith(incomplete)]


def flag(name: str, metavar: str, text: str, *words: str) -> Any:
    """A flag that takes a value. The shell offers `words` for it."""
    return Option(name, metavar=metavar, help=text, autocompletion=_offer(*words) if words else None)


Lists = Annotated[
    list[str] | None, flag("--list", "NAME=A,B,C", "A knob and its values. Several make a grid.")
]
Ints = Annotated[
    list[str] | None, flag("--int", "NAME=LO..HI", "A knob that takes whole numbers, both ends included.")
]
Floats = Annotated[
    list[str] | None,
    flag("--float", "NAME=LO..HI", "A knob that takes any number. Needs a concave or convex shape."),
]
Logs = Annotated[list[str] | None, flag("--log", "NAME=LO..HI", "Like --float, on a logarithmic scale.")]

Maximize = Annotated[bool, Option("--maximize", help="A higher outcome is better.")]
Minimize = Annotated[bool, Option("--minimize", help="A lower outcome is better.")]
Within = Annotated[
    str | None,
    flag("--within", "TOLERANCE", "How near to the best is near enough: an amount, or a share such as 5%."),
]
Confidence = Annotated[float, flag("--confidence", "P", "The least chance that a certificate is right.")]

Shape = Annotated[
    str | None,
    flag(
        "--shape",
        "SHAPE",
        "What the means do along the knob: unimodal, concave (to maximize) or convex (to minimize).",
        *("unimodal", "concave", "convex"),
    ),
]
Lipschitz = Annotated[
    float | None,
    flag("--lipschitz", "SLOPE", "The most that a concave or convex mean changes per unit of the knob."),
]
MinStep = Annotated[
    float | None, flag("--min-step", "AMOUNT", "The least by which neighbouring unimodal means differ.")
]
Noise = Annotated[
    str | None,
    flag(
        "--noise",
        "MODEL",
        "sigma=S, bounded=LO..HI, bernoulli or normal. If left out, it is estimated from the data.",
        *("sigma=", "bounded=", "bernoulli", "normal"),
    ),
]
Rarest = Annotated[
    float | None,
    flag("--rarest", "P", "With estimated noise, the chance of the rarest outcome that must not be missed."),
]
BestMean = Annotated[float | None, flag("--best-mean", "MEAN", "The best mean, where it is known.")]
Method = Annotated[
    str,
    flag(
        "--method",
        "NAME",
        "auto, or an algorithm from the papers.",
        *("auto", "median-elimination", "unimodal-halving", "concave-quartering", "concave-halving"),
        *("concave-halving-window", "known-best", "all-heads"),
    ),
]

MaxTrials = Annotated[int | None, flag("--max-trials", "N", "Stop after this many trials.")]
MaxTime = Annotated[str | None, flag("--max-time", "TIME", "Stop after this long, such as 90s, 20m or 2h.")]
OnFailure = Annotated[
    str,
    flag(
        "--on-failure",
        "POLICY",
        "What a failed trial does: stop, exclude its setting, or count as a given number.",
        *("stop", "exclude"),
    ),
]
Seed = Annotated[int | None, flag("--seed", "N", "Repeat the order and the seeds of an earlier run.")]
Jobs = Annotated[int, Option("--jobs", "-j", metavar="N", min=1, help="Run this many trials at once.")]
Scheduler = Annotated[
    str | None, flag("--scheduler", "ADDRESS", "Run the trials on the workers of this Dask scheduler.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
