"""`nearbest certify`."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nearbest._cli import flags, output, values
from nearbest._result.notation import Notation

if TYPE_CHECKING:
    from nearbest._logs.analysis import Analysis


def _column(name: str, text: str, metavar: str = "COLUMN") -> Any:
    return flags.flag(name, metavar, text)


Setting = Annotated[
    list[str] | None, _column("--setting", "The column that names the setting. May be repeated.")
]
Value = Annotated[str | None, _column("--value", "With a row per trial: the column of outcomes.")]
Block = Annotated[
    list[str] | None, _column("--block", "The column that paired trials share. May be repeated.")
]
Successes = Annotated[str | None, _column("--successes", "With a row per setting: successes out of --count.")]
Count = Annotated[str | None, _column("--count", "The trials behind each row.", "COLUMN|N")]
Mean = Annotated[str | None, _column("--mean", "With a row per setting: the mean of --count outcomes.")]
Sd = Annotated[str | None, _column("--sd", "The standard deviation of those outcomes.")]
Se = Annotated[str | None, _column("--se", "Instead of --sd, the standard error of their mean.")]
Columns = Annotated[
    list[str] | None,
    _column("--columns", "With a column per option and paired rows: those columns.", "A,B,C"),
]
Paired = Annotated[bool, typer.Option("--paired", help="Take every column of numbers as an option.")]
Where = Annotated[
    list[str] | None, flags.flag("--where", "CONDITION", "Keep the rows where, say, zone=low or 'n<=32'.")
]
LogScale = Annotated[bool, typer.Option("--log-scale", help="The shape holds in the setting's logarithm.")]
Planned = Annotated[
    bool, typer.Option("--planned", help="The numbers of trials were fixed beforehand: use a tighter bound.")
]


def certify(
    context: typer.Context,
    file: Annotated[
        str, typer.Argument(help="CSV, TSV, JSON, JSON Lines, Parquet or xlsx; - for standard input.")
    ],
    setting: Setting = None,
    value: Value = None,
    block: Block = None,
    successes: Successes = None,
    count: Count = None,
    mean: Mean = None,
    sd: Sd = None,
    se: Se = None,
    columns: Columns = None,
    paired: Paired = False,
    where: Where = None,
    maximize: flags.Maximize = False,
    minimize: flags.Minimize = False,
    within: flags.Within = None,
    confidence: flags.Confidence = 0.95,
    shape: flags.Shape = None,
    lipschitz: flags.Lipschitz = None,
    min_step: flags.MinStep = None,
    log_scale: LogScale = False,
    noise: flags.Noise = None,
    rarest: flags.Rarest = None,
    best_mean: flags.BestMean = None,
    planned: Planned = False,
    storage: Annotated[Path | None, flags.flag("--storage", "FILE", "Start a study to carry on in.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Say whether the winner in a file of results is real, and what to run next.

    The exports of hyperfine, Google Benchmark, pytest-benchmark and Optuna need no columns named. Without
    --within, the result says how near to the best the winner is proved to be, and only the very best is
    certified.
    """
    from nearbest._front.certify import conclude

    analysis = analyze(file, context.params)
    notation = Notation(timed=analysis.log.timed)
    raise typer.Exit(output.show(conclude(analysis, storage), as_json=as_json, notation=notation))


def analyze(file: str, given: Mapping[str, Any]) -> "Analysis":
    """Read a log and pose the question. `given` holds the flags, named as `certify`'s parameters."""
    from nearbest._front.certify import read_log
    from nearbest._logs.analysis import Analysis, Question
    from nearbest._tables.names import Wording

    count, columns = given["count"], list(given["columns"] or ())
    roles = {
        "count": int(count) if count and count.isdecimal() and len(count) < 16 else count,
        "columns": columns[0].split(",") if len(columns) == 1 else columns,
    }
    ways = [given["maximize"], given["minimize"]]
    direction = values.direction(*ways) if any(ways) else None
    shape = values.shape(given["shape"], given["lipschitz"], given["min_step"])
    say = Wording(_command(file, given))
    log = read_log(file, {**given, **roles}, say)
    question = Question(
        direction=direction,
        within=None if given["within"] is None else values.within(given["within"], timed=log.timed),
        shape=shape,
        noise=values.noise(given["noise"], timed=log.timed),
        **{name: given[name] for name in ("confidence", "rarest", "best_mean", "planned", "log_scale")},
    )
    return Analysis(log, question, say)


def _command(file: str, given: Mapping[str, Any]) -> str:
    """The command that asks the same question again."""
    words = ["nearbest", "certify", file]
    for name in certify.__annotations__:
        value = given.get(name)
        if name in ("file", "storage", "as_json") or (name, value) == ("confidence", 0.95):
            continue
        for item in value if isinstance(value, list | tuple) else [value]:
            if item is not None and item is not False:
                words += [f"--{name.replace('_', '-')}", *([] if item is True else [str(item)])]
    return shlex.join(words)
