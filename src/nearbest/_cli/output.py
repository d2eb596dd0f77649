"""Print results and errors, and choose the exit status."""

import json
import re
import sys
from typing import Any

import typer

from nearbest._cli import files
from nearbest._problem.errors import UsageError, UsageTypeError
from nearbest._result.notation import Notation
from nearbest._result.result import Result
from nearbest._result.verdict import Occasion, verdict

FAILED, WRONG_USAGE, NOT_CERTIFIED = 1, 2, 3
_STATUSES = {"certified": 0, "failed": FAILED, "shape-refuted": 4, "infeasible": 6, "interrupted": 130}
_KEYWORDS = ("max_trials", "max_time", "on_failure", "best_mean", "min_step", "trial_time")
_IN_FLAGS = {keyword: "--" + keyword.replace("_", "-") for keyword in _KEYWORDS} | {
    "Bounded(0, 1)": "--noise bounded=0..1",
    "within=0": "--within 0",
    "within as a number": "--within as a number",
    "give sd": "give --sd",
    "set rarest": "set --rarest",
    "lower rarest": "lower --rarest",
}
_QUOTED = r"""(?<!\w)'[^']*'|"[^"]*"|`[^`]*`|\n .*"""


def show(
    result: Result,
    *,
    as_json: bool,
    notation: Notation | None = None,
    occasion: Occasion | None = None,
    failure: Exception | None = None,
    markdown: str | None = None,
) -> int:
    """Print a result, with its warnings and any failure on standard error. Return the exit status."""
    notation = notation or Notation()
    if as_json:
        print_json(as_dict(result, notation))
    else:
        typer.echo(verdict(result, notation, occasion, warnings=False))
        if sys.stdout.isatty():
            from nearbest._cli import chart

            chart.draw(result, notation)
    for warning in result.warnings:
        if warning != str(failure):
            warn(warning)
    if markdown is not None:
        files.write(markdown, result.to_markdown())
    return complain(failure) if failure else _STATUSES.get(result.reason, NOT_CERTIFIED)


def as_dict(result: Result, notation: Notation) -> dict[str, Any]:
    """`Result.to_dict()`, in which every setting names its knob."""
    found = result.to_dict()
    found["best"] = notation.named(found["best"])
    for name in ("contenders", "region"):
        found[name] = found[name] and [notation.named(setting) for setting in found[name]]
    for row in found["table"]:
        row["setting"] = notation.named(row["setting"])
    return found


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, allow_nan=False))


def warn(message: str) -> None:
    typer.echo(f"{typer.style('Warning:', fg='yellow', bold=True)} {_in_flags(message)}", err=True)


def complain(error: Exception) -> int:
    """Print an error, and return the exit status that it calls for."""
    message = _in_flags(str(error))
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}."
    typer.echo(f"{typer.style('Error:', fg='red', bold=True)} {message}", err=True)
    return WRONG_USAGE if isinstance(error, UsageError | UsageTypeError) else FAILED


def _in_flags(message: str) -> str:
    """Spell the library's keywords as the flags that carry them. Quoted text is the user's, and stays."""
    keywords = rf"(?<![\w/-])(?:{'|'.join(map(re.escape, _IN_FLAGS))})(?![\w/]|\.\w)"
    return re.sub(f"{_QUOTED}|{keywords}", lambda found: _IN_FLAGS.get(found[0], found[0]), message)
