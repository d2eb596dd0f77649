"""A real scheduler and two worker processes, on loopback."""

import json
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from study_cases import KNOWN, NAMES, seeded
from typer.testing import CliRunner

from nearbest import maximize
from nearbest._cli.main import app

pytest.importorskip("distributed", reason="needs the dask extra")


def test_a_cluster_runs_commands_and_functions_and_survives_a_killed_worker(tmp_path):
    from benchmarks.cluster import cluster

    with cluster(tmp_path, threads=2) as (client, workers):
        command = (
            "run 'echo {x}' --list x=1,2 --metric stdout --maximize --within 0.5 --noise sigma=0.1 --json"
        )
        ran = CliRunner().invoke(app, f"{command} --scheduler {client.scheduler.address}")
        assert (ran.exit_code, json.loads(ran.stdout)["best"]) == (0, {"x": 2})

        # By default Dask runs equal calls once, which would count one outcome many times.
        log = tmp_path / "calls"

        def logged(name):
            with log.open("a") as file:
                file.write("x")
            return 0.0

        maximize(logged, NAMES, executor=client.get_executor(), max_trials=30, **KNOWN)
        assert log.stat().st_size == 30

        victim = workers[0].pid

        def fatal(name, seed):
            if os.getpid() == victim and seed % 3 == 0:
                os.kill(victim, 9)
                time.sleep(60)
            return seeded(name, seed)

        paired = KNOWN | {"paired": True, "seed": 5, "within": 0.6}
        result = maximize(fatal, NAMES, executor=client.get_executor(), **paired)
        assert workers[0].wait(60) == -9
    with ThreadPoolExecutor(4) as threads:
        assert result == maximize(seeded, NAMES, executor=threads, **paired)


def test_a_missing_scheduler_is_reported(monkeypatch):
    monkeypatch.setattr("nearbest._runners.pools.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:  # ours, and never listening
        closed.bind(("127.0.0.1", 0))
        ran = CliRunner().invoke(app, f"run true : --scheduler 127.0.0.1:{closed.getsockname()[1]}")
    assert (ran.exit_code, "No Dask scheduler answers" in ran.stderr) == (1, True)
