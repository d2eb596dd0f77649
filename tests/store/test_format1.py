"""Files that the first release wrote. Never make them again: every later release must read these very bytes.

Nothing here depends on what `auto` would ask next, or on when it would certify.
"""

import json
import math
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest
from study_cases import counts
from typer.testing import CliRunner

from nearbest import Study, Summary
from nearbest._allocation.auto import Auto
from nearbest._cli.main import app
from nearbest._study.history import records

FIXTURES = Path(__file__).parent
FACTS = json.loads((FIXTURES / "format1.json").read_text())


def copy_of(name, directory):
    return Path(shutil.copy(FIXTURES / f"format1_{name}.db", directory))


@pytest.mark.parametrize("name", FACTS)
def test_it_opens_whole_without_the_sampler(name, tmp_path, monkeypatch):
    monkeypatch.setattr(Auto, "propose", lambda *_: pytest.fail("Opening a study consulted the sampler."))
    path, facts = copy_of(name, tmp_path), FACTS[name]
    with closing(sqlite3.connect(path)) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (1,)
    with Study.load(path) as study:
        result, kept = study.result(), [record.outcome for record in records(path)]
        assert [[r.id, r.setting, r.count, list(r.seeds or ())] for r in study.ask()] == facts["open"]
    assert [result.trials, result.failures, result.to_dict()["within"]] == facts["totals"]
    assert [list(vars(o).values()) if isinstance(o, Summary) else o for o in kept] == facts["outcomes"]
    assert dict(facts["counts"]).items() <= counts(result).items()
    assert path.read_bytes() == (FIXTURES / path.name).read_bytes()


@pytest.mark.parametrize("name", FACTS)
def test_it_carries_on_until_it_is_done(name, tmp_path):
    with Study.load(copy_of(name, tmp_path)) as study:
        while requests := study.ask():
            for request in requests:
                study.tell(request, [1.0] * request.count)
        assert study.done
        assert study.result().trials >= FACTS[name]["totals"][0] + sum(row[2] for row in FACTS[name]["open"])


def test_its_command_resumes(tmp_path):
    path = copy_of("paired", tmp_path)
    ran = CliRunner().invoke(app, ["resume", str(path)], catch_exceptions=False)
    later = list(records(path))[len(FACTS["paired"]["outcomes"]) :]
    assert "echo {x}" in ran.stderr
    assert all(record.outcome == record.label for record in later)
    assert {row[0] for row in FACTS["paired"]["open"]} <= {record.request for record in later}


def test_a_file_that_it_was_told_is_still_recognized(tmp_path):
    command = ["tell", str(copy_of("listed", tmp_path)), "-"]
    ran = CliRunner().invoke(app, command, input="setting,count,mean\nsmall,10,3", catch_exceptions=False)
    assert (ran.exit_code, "told already" in ran.stderr) == (1, True)


with ZipFile(FIXTURES / "format1_kinds.zip") as archive:
    KINDS = json.loads(archive.read("facts.json"))


def best_at_four(name, setting, count):
    """Outcomes like those that the file began with."""
    if name == "bernoulli":
        return [setting == 4] * count
    short = abs(math.log(setting / 4)) if name == "convex-log" else abs(setting - 4) / 4
    mean = 1 + short if name in ("minimize", "convex-log") else 3 - short
    if count > 100 and "paired" not in name:
        return Summary(count, mean, 0.0008)
    return [mean + random.uniform(-0.05, 0) for _ in range(count)]


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_problem_opens_and_finishes(name, tmp_path):
    random.seed(0)
    with ZipFile(FIXTURES / "format1_kinds.zip") as archive:
        path = archive.extract(f"{name}.db", tmp_path)
    with Study.load(path) as study:
        result = study.result().to_dict()
        found = {key: result[key] for key in ("trials", "failures", "within")}
        found["open"] = [[r.id, r.setting, r.count, list(r.seeds or ())] for r in study.ask()]
        found["outcomes"] = [
            list(vars(r.outcome).values()) if isinstance(r.outcome, Summary) else r.outcome
            for r in records(path)
        ]
        assert found == KINDS[name]
        while requests := study.ask():
            for request in requests:
                study.tell(request, best_at_four(name, request.setting, request.count))
        result = study.result()
    assert result.certified
    assert result.best == "n4" if name == "mapping" else abs(result.best - 4) <= 0.5 + 4 * (name == "bounded")
