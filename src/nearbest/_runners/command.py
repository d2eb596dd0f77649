"""A shell command as a trial."""

import secrets
import signal
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from nearbest._problem.errors import NearbestError, TrialError
from nearbest._problem.outcomes import Censored
from nearbest._result.notation import text
from nearbest._runners import metrics, pauses, process, template
from nearbest._runners.readings import Reading

# Every release knows these. Another field is stored only if it is used, and then an older release refuses it.
_ALWAYS_STORED = ("template", "knob", "spellings", "prepare", "warmup", "timeout", "shell", "directory")

Hook = str | dict[str, str] | None  # one command for all settings, or one for each name


@dataclass
class _Readiness:
    lock: threading.Lock = field(default_factory=threading.Lock)
    set_up: bool = False
    warm: bool = False


# By run and setting, in this process. A worker unpickles the trial afresh for every call.
_readiness: dict[tuple[str, str], _Readiness] = {}


@dataclass(frozen=True)
class Command:
    """Called with a setting, it runs the command once and returns a reading for each of its `metrics`.

    With no `template` the setting is the command itself, or its name in `named`. Otherwise it is the value of
    the one `knob`, or a map from names to values. Each process runs `setup` and then `warmup` uncounted runs
    before a setting's first trial there.
    """

    template: str | None = None
    knob: str | None = None
    spellings: dict[str, str] = field(default_factory=dict)  # how the knob's numbers were typed
    named: dict[str, str] = field(default_factory=dict)
    metrics: list[str] = field(default_factory=lambda: ["time"])
    on_items: bool = False  # the second argument is an item, not a seed
    setup: Hook = None
    prepare: Hook = None
    cleanup: Hook = None
    warmup: int = 0
    timeout: float | None = None
    ok_status: list[int] = field(default_factory=lambda: [0])
    pipe: bool = False
    shell: bool = True
    directory: str | None = None
    run: str = field(default_factory=secrets.token_hex, compare=False, repr=False)

    def describe(self) -> dict[str, Any]:
        """JSON values from which `restore` makes the same trial."""
        timed = self.metrics != ["stdout"]
        usual = asdict(Command(metrics=["time" if timed else "stdout"], run=self.run))
        own = asdict(self).items()
        return {name: it for name, it in own if name in _ALWAYS_STORED or it != usual[name]} | {
            "timed": timed
        }

    @classmethod
    def restore(cls, described: Mapping[str, Any]) -> "Command":
        given = dict(described)
        given.setdefault("metrics", ["time" if given.pop("timed", True) else "stdout"])
        if not set(given) <= {known.name for known in fields(cls)}:
            raise NearbestError("A later version of nearbest stored this command. Upgrade to run it.")
        return cls(**given)

    def text_of(self, setting: Any) -> str:
        """The command of a setting, before any value goes in."""
        return self.template or self.named.get(setting) or str(setting)

    def halt(self) -> None:
        """End this run's programs in this process, now and from now on."""
        process.halt(self.run)

    def __call__(
        self, setting: Any, shared: int | str | None = None, limit: float | None = None
    ) -> dict[str, Reading] | Censored:
        """`shared` is the block's seed, or the item. A run that reaches `limit` seconds is cut short."""
        values = {"item": str(shared)} if self.on_items else {}
        if self.template is not None:
            named = setting if self.knob is None else {self.knob: setting}
            values |= {name: self.spellings.get(str(value), str(value)) for name, value in named.items()}
        self._get_ready(setting, values)
        if limit is not None and self.timeout is not None and limit >= self.timeout:
            limit = None
        finished = self._once(setting, values, None if self.on_items else shared, limit)
        if limit is not None and finished.status is None:
            return Censored(limit)
        return {metric: metrics.measure(metric, finished) for metric in self.metrics}

    def _get_ready(self, setting: Any, values: dict[str, str]) -> None:
        """A warm-up is never cut short: a setting that is slow only until it is warm would stay cold."""
        if self.setup is None and not self.warmup:
            return
        state = _readiness.setdefault((self.run, repr(setting)), _Readiness())
        with state.lock:
            if not state.set_up:
                self._hook("setup", setting, values, timeout=None)
                state.set_up = True
            for _ in range(0 if state.warm else self.warmup):
                self._once(setting, values)
            state.warm = True

    def _once(
        self, setting: Any, values: dict[str, str], seed: object = None, limit: float | None = None
    ) -> process.Finished:
        """One run between its hooks. If a pause may have stretched its time, another takes its place."""
        values = {"seed": str(secrets.randbits(31) if seed is None else seed), **values}
        command = self.text_of(setting)
        while True:
            self._hook("prepare", setting, values, self.timeout)
            try:
                before = pauses.count()
                finished = self._execute(command, values, limit or self.timeout)
                late = finished.status is None
                spoilt = pauses.count() != before and (late or "time" in self.metrics)
                if not (spoilt or (late and limit)):
                    self._check(finished, command, values)
            except BaseException:
                with suppress(TrialError):
                    self._hook("cleanup", setting, values, self.timeout)
                raise
            self._hook("cleanup", setting, values, self.timeout)
            if not spoilt:
                return finished

    def _hook(self, name: str, setting: Any, values: dict[str, str], timeout: float | None) -> None:
        hook = getattr(self, name)
        command = hook[setting] if isinstance(hook, dict) else hook
        if command is not None:
            self._check(self._execute(command, values, timeout, name), command, values, name)

    def _execute(
        self, command: str, values: dict[str, str], timeout: float | None, hook: str = ""
    ) -> process.Finished:
        if self.shell or hook:
            words, variables = template.for_shell(command, values)
        else:
            words, variables = template.without_shell(command, values), {}
        printed = not set(self.metrics) <= set(metrics.MEASURED)
        try:
            return process.execute(
                words,
                variables,
                owner=self.run,
                directory=self.directory,
                timeout=timeout,
                output="null" if hook else "keep" if printed else "pipe" if self.pipe else "null",
                memory="memory" in self.metrics and not hook,
            )
        except OSError as error:
            raise TrialError(f"{_shown(command, values, hook)} could not start: {error.strerror}.") from None

    def _check(
        self, finished: process.Finished, command: str, values: dict[str, str], hook: str = ""
    ) -> None:
        status = finished.status
        if status is None:
            ending = f"was ended at its timeout of {self.timeout:g} s"
        elif status < 0:
            ending = f"was ended by signal {-status} ({signal.strsignal(-status)})"
        elif status not in ([0] if hook else self.ok_status):
            ending = f"exited with status {status}"
        else:
            return
        note = _whole_values(command, values) + metrics.last_words(finished.stderr)
        raise TrialError(f"{_shown(command, values, hook)} {ending}.{note}")


def _whole_values(command: str, values: Mapping[str, str]) -> str:
    """Pasted into a shell, the command as it is shown would split such a value, and might well succeed."""
    for name, value in values.items():
        if " -" in value and f"{{{name}}}" in command.split() and "eval" not in command.split():
            return f" {value!r:.80} was one argument; to split it, begin the command with eval."
    return ""


def _shown(command: str, values: Mapping[str, str], hook: str) -> str:
    return f"{f'--{hook} ' if hook else ''}`{text(template.filled(command, values)):.1000}`"
