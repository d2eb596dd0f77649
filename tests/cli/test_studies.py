import csv
import io
import json
import random
from functools import partial
from pathlib import Path

import command_line
import pytest
from study_cases import study_of

from nearbest import Study

NEW = "new s.db --list variant=A,B --maximize --within 0.02 --noise bernoulli"


nearbest = partial(command_line.nearbest, status=0)


def rows(command):
    return list(csv.DictReader(io.StringIO(nearbest(command).stdout_bytes.decode(), newline="")))


def tell(records, flags="", status=0):
    with Path("done.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return nearbest(f"tell s.db done.csv {flags}", status=status)


def trials():
    with Study.load("s.db") as study:
        return study.result().trials


def test_a_daily_job_drives_a_study_to_a_certificate():
    nearbest(NEW)
    nearbest("status s.db", status=3)
    stream, rates, asked = random.Random(0), {"A": 0.05, "B": 0.1}, 0
    while todo := rows("ask s.db --at-least 500"):
        assert rows("ask s.db --at-least 500") == todo
        for row in todo:
            row["successes"] = sum(stream.random() < rates[row["setting"]] for _ in range(int(row["count"])))
            asked += int(row["count"])
        tell(todo)
    found = json.loads(nearbest("status s.db --json").stdout)
    assert (found["best"], found["trials"]) == ({"variant": "B"}, asked)
    assert sum(int(row["count"]) for row in rows("export s.db")) == asked


def test_json_goes_out_and_comes_back():
    nearbest(NEW)
    todo = json.loads(nearbest("ask s.db --json --at-least 6").stdout)
    assert todo[0] == {"request": 1, "setting": {"variant": "A"}, "count": 3}
    nearbest("tell s.db -", json.dumps([row | {"outcomes": [0, 1, True]} for row in todo]))
    assert [row["outcome"] for row in json.loads(nearbest("export s.db --json").stdout)] == [0, 1, 1] * 2


def test_a_notebook_is_filled_in_over_time():
    nearbest("new s.db --list p=1,2 --list q=x,y --minimize --within 1 --paired --seed 1")
    todo = rows("ask s.db")
    assert list(todo[0]) == ["request", "trial", "p", "q", "seed", "outcome"]
    told = tell([todo[0]] + [row | {"outcome": 2.5} for row in todo[1:]]).stderr
    assert "skipped 1 row" in told
    assert "must wait until request 1 is answered" in told
    assert rows("ask s.db") == todo[:1]
    assert "has the seed" in tell([todo[0] | {"outcome": 1, "seed": 7}], status=1).stderr
    tell([todo[0] | {"outcome": 1}])
    assert sum(row.count for row in Study.load("s.db").result().table) == len(todo)


def test_a_setting_of_an_interval_may_come_back_rounded():
    nearbest("new s.db --log rate=0.001..1 --shape concave --maximize --within 1")
    todo = rows("ask s.db --each")
    tell([row | {"setting": f"{float(row['setting']):.6g}", "outcome": 1} for row in todo])
    assert trials() == len(todo)


def test_each_worker_can_have_its_own_requests():
    nearbest(NEW)
    first, second = ({row["request"] for row in rows("ask s.db --only-new")} for _ in range(2))
    assert first
    assert second
    assert not first & second


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("request,outcome\n1,1\n77,0", "row 3: Request 77 was never made"),
        ("request,count,successes\n1,3,1\n2,4,1", "row 3: Request 2 needs 3 more outcomes, not 4"),
        ("request,outcome\n1,1\n1,1\n1,0\n1,0", "row 5: Request 1 is already closed"),
        ("request,trial,outcome\n1,2,1\n1,2,0", "row 3: trial 2 of request 1 is not open"),
        ("request,setting,outcome\n1,A,1\n2,A,0", "row 3: request 2 is for 'B'"),
        ("request,count,outcome\n1,3,1", "one outcome but a count of 3"),
        ("request,outcome\n1,1\n2,0.5", "row 3: The outcome 0.5 is not 0 or 1"),
        ("request,outcome\n1,1\n2,NaN", "row 3: the trial failed"),
        ("request,outcome\n1,1\n2,lots", "row 3"),
        ("request,outcome\n1,\n2,", "no outcome in any row"),
        ("setting,count,successes\nA,5,1\nB,5,6", "row 3: 6 successes cannot come from 5"),
        ("setting,count,successes\nA,5,1\nB,1e30,6", "row 3: At most 1,000,000,000,000 outcomes"),
        ("setting,successes\nA,5", "how many trials"),
        ("setting,outcome\nA,1\nZ,0", "row 3: 'Z' is not one of the options"),
        ("setting,outcome\nA,1\n,0", "row 3: a row that answers no request needs a setting"),
        ("setting,clicks\nA,1", "none of them holds outcomes"),
        ("team,outcome\nA,1", "none of them says what was tried"),
    ],
)
def test_a_bad_file_records_nothing(text, message):
    nearbest(NEW)
    nearbest("ask s.db --at-least 6")
    before = Path("s.db").read_bytes()
    assert message in nearbest("tell s.db -", text, status=1).stderr
    assert Path("s.db").read_bytes() == before


def test_a_file_told_twice_is_caught_even_when_saved_again():
    nearbest(NEW)
    nearbest("tell s.db -", "day,variant,count,successes\n1,A,100,3\n1,B,100,4")
    again = "Day;Variant;Count;Successes\r\n1;B;100;4\r\n1;A;100,0;3\r\n"
    assert "told already" in nearbest("tell s.db -", again, status=1).stderr
    nearbest("tell s.db -", "day,variant,count,successes\n2,A,100,3\n2,B,100,4")
    nearbest("tell s.db - --again", again)
    assert trials() == 600


def test_a_file_that_has_grown_is_caught():
    nearbest(NEW)
    visits = [{"id": number, "arm": "AB"[number % 2], "bought": number % 3 == 0} for number in range(30)]
    tell(visits[:20], "--setting arm --value bought")
    assert "rows 2 to 21 were told already" in tell(visits, "--setting arm --value bought", status=1).stderr
    assert trials() == 20


@pytest.mark.parametrize(
    ("header", "old", "new"),
    [
        ("variant,count,successes", "A,100,3\nB,100,4", "A,90,2\nB,90,5"),
        ("day,variant,outcome", "1,A,0\n1,B,1", "2,A,0\n2,B,1"),
    ],
)
def test_a_short_file_that_has_grown_at_either_end_is_caught(header, old, new):
    nearbest(NEW)
    nearbest("tell s.db -", f"{header}\n{old}")
    before = trials()
    assert "rows 2 to 3 were told" in nearbest("tell s.db -", f"{header}\n{old}\n{new}", status=1).stderr
    assert "rows 4 to 5 were told" in nearbest("tell s.db -", f"{header}\n{new}\n{old}", status=1).stderr
    assert trials() == before
    nearbest("tell s.db -", f"{header}\n{new}")


@pytest.mark.parametrize("form", ["", "--json"])
def test_a_study_refuses_its_own_export(form):
    nearbest(NEW)
    nearbest("tell s.db -", "variant,count,successes\nA,100,3\nB,100,4")
    exported = nearbest(f"export s.db {form}").stdout
    assert "an export of this study" in nearbest("tell s.db -", exported, status=1).stderr
    assert trials() == 200


def test_asking_for_absurdly_many_is_refused():
    nearbest(NEW)
    assert "Ask for fewer" in nearbest(f"ask s.db --at-least {10**21}", status=2).stderr


def test_a_few_zeros_and_ones_may_start_alike_by_chance():
    nearbest(NEW)
    nearbest("tell s.db -", "variant,outcome\nA,0\nB,0")
    nearbest("tell s.db -", "variant,outcome\nA,0\nB,0\nA,1")
    assert trials() == 5


def test_failures_follow_the_policy():
    nearbest("new s.db --list x=a,b,c,d --maximize --within 1 --on-failure exclude")
    nearbest("ask s.db")
    nearbest("tell s.db -", "request,outcome,failure\n1,,=melted\n1,2,\n2,failed,\n3,1,")
    assert [row["failure"] for row in rows("export s.db")] == ["'=melted", "told as failed", ""]
    assert {row["setting"] for row in rows("ask s.db")} == {"c", "d"}


LABELS = [
    "=1+1",
    "+a",
    "-b",
    "@c",
    "'d",
    "'=1+1",
    "\t=e",
    'f,"g";h',
    "i\r=j\nk",
    "007",
    -1.5,
    "É",
    "é",
    None,
    [1, "x"],
]


def test_no_cell_is_a_formula_and_labels_survive_the_round_trip():
    study_of(LABELS, storage="s.db").close()
    todo = rows("ask s.db --each")
    tell([row | {"outcome": row["request"]} for row in todo])
    exported, first = rows("export s.db"), Study.load("s.db")
    for row in todo + exported:
        assert row["setting"] == "-1.5" or row["setting"].lstrip()[0] not in "=+-@"
    table = first.result().table
    first.close()
    Path("s.db").unlink()
    study_of(LABELS, storage="s.db").close()
    tell(exported, "--unrequested")
    assert Study.load("s.db").result().table == table


def test_only_resume_runs_the_stored_command_and_it_shows_it_first():
    command = "echo {x} | tee -a ran"
    flags = "--list x=1,2 --metric stdout --maximize --within 0.5 --noise sigma=1 --storage s.db --seed 0"
    nearbest(f"run '{command}' {flags} --max-trials 4", status=3)
    for harmless in ("status s.db", "export s.db", "ask s.db"):
        nearbest(harmless, status=3 * harmless.startswith("status"))
    assert len(Path("ran").read_text().split()) == 4
    resumed = nearbest("resume s.db --max-trials 500 --within 0.4 --jobs 2 --json")
    assert command in resumed.stderr
    found = json.loads(resumed.stdout)
    assert (found["within"], found["trials"]) == (0.4, len(Path("ran").read_text().split()))


def test_a_time_budget_runs_by_the_calendar_and_resume_extends_it(monkeypatch):
    now = [1e9]
    monkeypatch.setattr("nearbest._study.session.time.time", lambda: now[0])
    nearbest(f"{NEW} --max-time 14d")
    now[0] += 15 * 86400
    assert "already" in nearbest(f"{NEW} --max-time 14d").stderr
    assert rows("ask s.db") == []
    assert "--max-time" in nearbest("status s.db", status=3).stdout
    assert "stores no command" in nearbest("resume s.db", status=2).stderr
    nearbest("resume s.db --max-time 7d")
    assert rows("ask s.db")


@pytest.mark.parametrize("command", ["resume", "ask", "status", "export", "tell s.db"])
def test_a_file_that_is_no_study_is_named(command):
    Path("s.db").write_text("request,outcome\n1,1\n")
    ran = nearbest(f"{command} s.db", status=1)
    assert (ran.stdout, "s.db is not a nearbest study" in ran.stderr) == ("", True)
