"""A shell command as a trial."""

import math
import re
import secrets
import signal
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from nearbest._problem.errors import NearbestError, OutcomeError, TrialError
from nearbest._result.notation import text
from nearbest._runners import process, template

_SEEDS = 2**31
_COLOURS = r"\x1b\[[0-9;?]*[A-Za-z]"
_NUMBER = r"(?<!\w)(?<!\d\.)[-+]?(?:(?:\d+\.?\d*|(?<!\.)\.\d+)(?:e[-+]?\d+)?|(?:nan|inf|infinity)\b)"
_WITH_COMMA = r"(?<![\d.,])(\d{1,3}(,\d{3})+(\.\d+)?|(\d+|\d{1,3}(\.\d{3})+),\d+)\.?$"

# The (run, command) pairs warmed up in this process. A worker unpickles the trial afresh for every call.
_warm: set[tuple[str, str]] = set()


@dataclass(frozen=True)
class Command:
    """Called with a setting, it runs the command once and returns its seconds or its last printed number.

    With no `template` the setting is the command itself. Otherwise it is the value of the one `knob`, or a
    map from names to values. Each process runs a setting `warmup` times before its first trial there.
    """

    template: str | None = None
    knob: str | None = None
    spellings: dict[str, str] = field(default_factory=dict)  # how the knob's numbers were typed
    timed: bool = True
    prepare: str | None = None
    warmup: int = 0
    timeout: float | None = None
    shell: bool = True
    directory: str | None = None
    run: str = field(default_factory=secrets.token_hex, compare=False, repr=False)

    def describe(self) -> dict[str, Any]:
        """JSON values from which `restore` makes the same trial."""
        return {name: value for name, value in asdict(self).items() if name != "run"}

    @classmethod
    def restore(cls, described: Mapping[str, Any]) -> "Command":
        if not set(described) <= {known.name for known in fields(cls)}:
            raise NearbestError("A later version of nearbest stored this command. Upgrade to run it.")
        return cls(**described)

    def __call__(self, setting: Any, seed: int | None = None) -> float:
        seed = secrets.randbelow(_SEEDS) if seed is None else seed
        if self.warmup and (self.run, repr(setting)) not in _warm:
            for _ in range(self.warmup):
                self._once(setting, secrets.randbelow(_SEEDS))
            _warm.add((self.run, repr(setting)))
        finished = self._once(setting, seed)
        return finished.seconds if self.timed else last_number(finished.stdout)

    def _once(self, setting: Any, seed: int) -> process.Finished:
        values = {"seed": str(seed)}
        if self.template is not None:
            named = setting if self.knob is None else {self.knob: setting}
            values |= {name: self.spellings.get(str(value), str(value)) for name, value in named.items()}
        if self.prepare is not None:
            self._execute(self.prepare, values, preparing=True)
        return self._execute(self.template or setting, values, preparing=False)

    def _execute(self, command: str, values: Mapping[str, str], *, preparing: bool) -> process.Finished:
        if self.shell or preparing:
            words, variables = template.for_shell(command, values)
        else:
            words, variables = template.without_shell(command, values), {}
        shown = f"{'--prepare ' * preparing}`{text(template.filled(command, values))}`"
        try:
            finished = process.execute(
                words, variables, directory=self.directory, timeout=self.timeout, keep_stdout=not self.timed
            )
        except OSError as error:
            raise TrialError(f"{shown} could not start: {error.strerror}.") from None
        if finished.status != 0:
            raise TrialError(f"{shown} {self._ending(finished.status)}.{_last_words(finished.stderr)}")
        return finished

    def _ending(self, status: int | None) -> str:
        if status is None:
            return f"was ended at its timeout of {self.timeout:g} s"
        if status < 0:
            return f"was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"


def last_number(printed: str) -> float:
    """The last number in a command's output. Digits inside a word, as in p99, are not one."""
    printed = re.sub(_COLOURS, "", printed).replace("−", "-")
    found = list(re.finditer(_NUMBER, printed, flags=re.IGNORECASE))
    if not found:
        raise OutcomeError(f"The command printed no number on standard output.{_last_words(printed)}")
    last = found[-1]
    if unclear := re.search(_WITH_COMMA, printed[max(last.start() - 40, 0) : last.end()]):
        raise OutcomeError(
            f"The command printed {unclear[0]}, which may be one number or two. "
            "Have it print the outcome with no comma in it or just before it."
        )
    if not math.isfinite(float(last[0])):
        raise OutcomeError(f"The command printed {last[0]:.30}, which is not a finite number.")
    return float(last[0])


def _last_words(output: str) -> str:
    lines = re.sub(_COLOURS, "", output).strip().splitlines()[-5:]
    return " Its output ended:" + "".join(f"\n    {text(line[:300])}" for line in lines) if lines else ""
