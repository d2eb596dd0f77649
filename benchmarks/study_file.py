"""What a study file costs. Run: python -m benchmarks.study_file [write] [open] [large]"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nearbest
from nearbest import Interval, Study, SubGaussian
from nearbest._study.study import session_of

OPTIONS = list(range(10))
ENDLESS = {"within": 1e-4, "noise": SubGaussian(1)}
CURVE = {"space": Interval(0, 1), "shape": "concave"}
KINDS = {
    "unpaired": {},
    "paired": {"paired": True},
    "unrequested": {},
    "concave": CURVE,
    "concave, paired, noise estimated": CURVE | {"paired": True, "noise": None},
    "unimodal": {"space": range(1000), "shape": "unimodal"},
    "median-elimination": {"method": "median-elimination", "within": 0.01},
}
_OPEN = """
import sys, time
started = time.perf_counter()
import nearbest
trials = nearbest.Study.load(sys.argv[1]).result().trials
peak = next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
seconds, cpu = time.perf_counter() - started, time.process_time()
print(f"{trials:,} outcomes: {seconds:.1f} s ({cpu:.1f} s of CPU), {peak * 1024 / 1e6:.0f} MB")
"""


def _noise(*_):
    return random.gauss(0, 1)


def _optuna(path, trials):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(storage=f"sqlite:///{path}", sampler=optuna.samplers.TPESampler(seed=0))
    yield
    study.optimize(lambda trial: _noise(trial.suggest_categorical("option", OPTIONS)), n_trials=trials)


def _run(path, trials, **keywords):
    maximize = nearbest.maximize
    yield
    maximize(_noise, OPTIONS, max_trials=trials, storage=path, **ENDLESS, **keywords)


def _ask_and_tell(path, trials):
    study = Study(OPTIONS, direction="maximize", max_trials=trials, storage=path, **ENDLESS)
    yield
    while not study.done:
        for request in study.ask():
            for _ in range(request.count):
                study.tell(request, _noise())


def write(directory):
    """Wall time a trial, so that waits for the disk count. The trials themselves take under a microsecond."""
    runs = {
        "Optuna": (_optuna, 300, {}),
        "maximize": (_run, 5000, {}),
        "maximize, paired": (_run, 5000, {"paired": True}),
        "ask and tell": (_ask_and_tell, 5000, {}),
        "maximize, short": (_run, 300, {}),
    }
    costs = {}
    for name, (run, trials, keywords) in runs.items():
        steps = run(directory / f"{name}.db", trials, **keywords)
        next(steps)
        started = time.perf_counter()
        next(steps, None)
        costs[name] = (time.perf_counter() - started) / trials
        print(
            f"{name}, {trials} trials: {1e6 * costs[name]:,.0f} µs each, "
            f"1/{costs['Optuna'] / costs[name]:.0f} of Optuna's"
        )


def reopen(directory, outcomes, kinds=KINDS):
    """In a new process, imports and the result included. Every outcome has its own row: the worst case."""
    for kind in kinds:
        path = directory / f"{kind}{outcomes}.db"
        keywords = {"space": OPTIONS, "max_trials": outcomes, "storage": path} | ENDLESS | KINDS[kind]
        with Study(direction="maximize", **keywords) as study:
            _fill(study, outcomes, kind)
        print(f"{kind}, a file of {path.stat().st_size / 1e6:.0f} MB, ", end="", flush=True)
        subprocess.run([sys.executable, "-c", _OPEN, path], check=True)
        path.unlink()


def _fill(study, outcomes, kind):
    """As a run would, but in one transaction, to save time."""
    from nearbest._store.events import Event

    record = session_of(study).record
    with session_of(study).change() as state:
        while kind == "unrequested" and state.ledger.trials < outcomes:
            record(Event.of("add", [_noise()], point=random.choice(OPTIONS)))
        while session_of(study).extend():
            while span := state.ledger.next_span():
                for trial in range(span.trial, span.trial + span.size):
                    record(Event("tell", span.request, trial, _noise()))


def main():
    random.seed(0)
    with tempfile.TemporaryDirectory() as name:
        parts = {
            "write": lambda: write(Path(name)),
            "open": lambda: reopen(Path(name), 10**6),
            "large": lambda: reopen(Path(name), 10**7, ("unpaired", "paired")),
        }
        for part in sys.argv[1:] or parts:
            parts[part]()
    print(f"Load: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
