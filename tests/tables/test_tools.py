"""The exports of benchmark tools and of Optuna, and files as they are really named and saved."""

import datetime
import io
import json
import subprocess
import sys

import numpy as np
import optuna
import polars as pl
import pytest

from nearbest import NearbestError, Normal, Study, certify
from nearbest._tables import spreadsheets

RANDOM = np.random.default_rng(0)


def means(data, **keywords):
    data = io.BytesIO(data.encode()) if isinstance(data, str) else data
    result = certify(data, **{"direction": "minimize", "noise": Normal()} | keywords)
    return {str(row.setting): (row.count, pytest.approx(row.mean)) for row in result.table}


def hyperfine(results):
    entries = [
        {"command": command, "mean": np.mean(times), "stddev": 0.1, "system": 0, "times": list(times)} | more
        for command, times, more in ((*result, {})[:3] for result in results)
    ]
    return io.BytesIO(json.dumps({"results": entries}).encode())


def times(mean):
    return RANDOM.normal(mean, 0.01, 10)


def test_results_of_one_command_stay_apart():
    log = hyperfine([("make", times(1)), ("make", times(5)), ("ninja", times(2))])
    result = certify(log, within="5%", noise=Normal())
    assert (result.best, result.certified, len(result.table)) == ("make (1)", True, 3)


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["zstd -1 f", "zstd -2 f"], "nearbest run 'zstd -{n} f' --list n=1,2 "),
        (["./a fast", "./a fast"], "give the commands of the 2 contenders"),
        (["./a low", "./a high"], "nearbest run './a low' './a high' "),
    ],
)
def test_the_next_command_of_a_scan_is_one_that_runs(commands, expected):
    scan = [(c, times(1), {"parameters": {"n": str(n)}}) for n, c in enumerate(commands, 1)]
    assert expected in " ".join(str(certify(hyperfine(scan), within="0.01%", noise=Normal())).split())


def test_google_benchmark_counts_repetitions_in_their_units():
    def run(name, time, unit, kind="iteration"):
        return {"name": name, "run_type": kind, "real_time": time, "cpu_time": 1, "time_unit": unit}

    runs = [run("BM_a", t, "us") for t in (900, 910, 920)] + [run("BM_b", t, "ms") for t in (1.1, 1.2, 1.3)]
    runs += [run(f"BM_a_{name}", 1, "us", "aggregate") for name in ("mean", "median", "stddev", "cv")]
    expected = {"BM_a": (3, 910e-6), "BM_b": (3, 1.2e-3)}
    assert means(json.dumps({"context": {}, "benchmarks": runs}), direction=None) == expected
    assert means(pl.DataFrame(runs, strict=False).drop("run_type").write_csv(), direction=None) == expected


@pytest.mark.parametrize("with_data", [True, False])
def test_pytest_benchmark_counts_rounds(with_data):
    def test(name, data):
        stats = {
            "mean": np.mean(data),
            "stddev": np.std(data, ddof=1),
            "rounds": len(data),
            "ops": 1,
            "min": 0,
        }
        return {"name": name, "params": None, "stats": stats | ({"data": data} if with_data else {})}

    document = {"benchmarks": [test("test_a", [1, 2, 3]), test("test_b", [4, 5, 6, 7])]}
    assert means(json.dumps(document), direction=None) == {"test_a": (3, 2), "test_b": (4, 5.5)}


@pytest.mark.parametrize("form", ["csv", "ndjson", "parquet"])
def test_a_path_is_never_a_pattern(form, tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "LARGE", 1)
    for name, level in {"log[1]": 1.0, "log1": 7.0}.items():
        frame = pl.DataFrame({"setting": ["a", "b"] * 2, "value": [level] * 4})
        getattr(frame, f"write_{form}")(tmp_path / "new")
        (tmp_path / "new").rename(tmp_path / f"{name}.{form}")
    assert means(tmp_path / f"log[1].{form}") == {"a": (2, 1), "b": (2, 1)}
    with pytest.raises(NearbestError, match="Cannot read"):
        means(tmp_path / f"log*.{form}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("label", ["café", "€", "5 µs – Größe"])
def test_text_as_excel_saves_it(label, encoding):
    content = f"setting\tvalue\r\n{label}\t1\r\n{label}\t2\r\nb\t3\r\nb\t4\r\n".encode(encoding)
    assert means(io.BytesIO(content)) == {label: (2, 1.5), "b": (2, 3.5)}


def test_durations(tmp_path):
    expected = {"a": (2, 62.25), "b": (2, 45_000.0005)}
    seconds = [1.5, 123, 0.001, 90_000]
    frame = pl.DataFrame({"setting": list("aabb"), "time": [datetime.timedelta(seconds=s) for s in seconds]})
    assert means(frame) == expected
    assert means("setting,time\na,1.5s\na,2m3s\nb,1000us\nb,25:00:00\n") == expected
    days = frame.with_columns(time=np.array(seconds) / 86400)
    days.write_excel(tmp_path / "t.xlsx", column_formats={"time": "[h]:mm:ss.000"})
    assert means(tmp_path / "t.xlsx") == expected


@pytest.mark.parametrize("suffix", ["", "-shm"])
def test_a_study_file_keeps_its_locks(suffix, tmp_path):
    """Another process can leave the write-ahead log only if nobody holds the file."""
    path = tmp_path / "s.db"
    leave = (
        "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('PRAGMA journal_mode=DELETE')"
    )
    with Study(["a", "b"], direction="maximize", within=1, storage=path) as study:
        study.add("a", 1.0)
        with pytest.raises(NearbestError, match="is a database"):
            certify(f"{path}{suffix}", direction="maximize")
        ran = subprocess.run(
            [sys.executable, "-I", "-S", "-c", leave, path], capture_output=True, check=False
        )
    assert b"locked" in ran.stderr


def tuned(objective, grid, **keywords):
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(**keywords)
    for params in grid * 3:
        study.enqueue_trial(params)
    study.optimize(objective, n_trials=3 * len(grid))
    return study


def both(study):
    return [study, io.BytesIO(study.trials_dataframe().to_csv().encode())]


@pytest.mark.filterwarnings("ignore")
def test_optuna_constraints_rule_settings_out():
    sampler = optuna.samplers.TPESampler(seed=0, constraints_func=lambda trial: [trial.params["x"] - 2.5, -1])
    grid = [{"x": x} for x in range(1, 5)]
    study = tuned(lambda t: t.suggest_int("x", 1, 4) + t.number / 100, grid, sampler=sampler)
    for data in both(study):
        assert list(means(data, direction="maximize")) == ["1", "2"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("choices", [[None, 3], [[1, 2], [3]]], ids=str)
def test_optuna_choices_named_metrics_and_an_infinite_value(choices):
    def objective(trial):
        return [np.inf if trial.number == 0 else 1.0 + choices.index(trial.suggest_categorical("c", choices))]

    study = tuned(objective, [{"c": choice} for choice in choices])
    study.set_metric_names(["loss"])
    for data in both(study):
        assert means(data) == {str(choices[0]): (2, 1), str(choices[1]): (3, 2)}
    assert "infinite" in " ".join(certify(study).warnings)


def test_optuna_short_names_serve_every_role():
    def objective(trial):
        return trial.suggest_int("x", 0, 1) + 100 * trial.suggest_int("fold", 0, 9) + RANDOM.normal(0, 0.01)

    study = tuned(objective, [{"x": x, "fold": fold} for x in (0, 1) for fold in range(10)])
    result = certify(study, setting="x", block="fold", noise=Normal(), within=0.5)
    assert (result.best, result.certified) == (0, True)
