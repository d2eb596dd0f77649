import json
import pickle
import threading

import pytest
from processes import ends_soon

from nearbest import NearbestError, OutcomeError, TrialError
from nearbest._runners import process, template
from nearbest._runners.command import Command, last_number


@pytest.fixture(autouse=True)
def _in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("printed", "number"),
    [
        ("step 1\nloss: 0.25\n", 0.25),
        ("-1.5e-3", -0.0015),
        ("took 12ms", 12),
        ("3.5 at p99", 3.5),
        ("score=.5.", 0.5),
        ("1 of v2.3", 1),
        ("1 done...5", 5),
        ("run-7", 7),
        ("\x1b[32m41\x1b[0m", 41),
        ("0.5,0.25", 0.25),
        ("1,2,3", 3),
        ("−2", -2),
        ('{"a": 1, "b": 2E3}', 2000),
        ("7 info", 7),
    ],
)
def test_last_number(printed, number):
    assert last_number(printed) == number


@pytest.mark.parametrize(
    "printed", ["", "done", "epoch 3 loss nan", "3 -Infinity", "1e999", "1,234.5", "0,75", "1.234,5 ms"]
)
def test_output_with_no_clear_finite_number_is_refused(printed):
    with pytest.raises(OutcomeError, match="printed"):
        last_number(printed)


@pytest.mark.parametrize(
    "value", ["two  words", "$(touch made)", "; touch made", 'it\'s "so"', "*", "{seed}\\"]
)
@pytest.mark.parametrize(
    "place", ["{x}", '"{x}"', "'{x}'", '"$(printf %s {x})"', '"$(printf %s "{x}")"', '$(: \\")"{x}"']
)
def test_a_value_stays_text_wherever_it_stands(tmp_path, place, value):
    Command(f"printf '<%s>' {place} > got", knob="x")(value, 1)
    assert (tmp_path / "got").read_text() == f"<{value}>"
    assert not (tmp_path / "made").exists()


def test_only_declared_names_and_the_seed_are_replaced():
    text = "{x} ${x} {y} {} {print $1} {{x}} {seed}"
    assert template.filled(text, {"x": "1", "seed": "9"}) == "1 ${x} {y} {} {print $1} {1} 9"
    assert not template.mentions("echo ${x}", "x")


def test_without_a_shell_a_value_is_one_word_and_nothing_expands():
    assert Command("sh -c 'echo $#' - {x} * >", knob="x", timed=False, shell=False)("a b c", 0) == 3
    with pytest.raises(TrialError, match="`no-such-program` could not start"):
        Command(shell=False)("no-such-program", 0)


def test_each_setting_is_warmed_up_once_and_every_run_is_prepared(tmp_path):
    command = Command("echo run {a}{b} >> log", prepare="echo prepare {a} >> log", warmup=2)
    for b in (1, 1, 2):
        pickle.loads(pickle.dumps(command))({"a": "x", "b": b}, 0)
    runs = ["run x1"] * 4 + ["run x2"] * 3
    assert (tmp_path / "log").read_text().splitlines() == [
        line for run in runs for line in ("prepare x", run)
    ]


def test_a_failure_names_the_command_and_its_last_words():
    with pytest.raises(TrialError, match=r"(?s)`echo oops >&2; exit 3` exited with status 3.*\n    oops"):
        Command("echo oops >&2; exit {n}", knob="n")(3, 0)
    with pytest.raises(TrialError, match="--prepare `false`"):
        Command(prepare="false")("true", 0)
    with pytest.raises(TrialError, match="signal 9"):
        Command()("kill -9 $$", 0)


def test_a_timeout_ends_the_children_too(tmp_path):
    with pytest.raises(TrialError, match=r"timeout of 0\.5 s"):
        Command(timeout=0.5)("sleep 600 & echo $! > pid; wait", 0)
    assert ends_soon(int((tmp_path / "pid").read_text()))


def test_programs_in_other_threads_can_be_ended():
    finished = []
    thread = threading.Thread(
        target=lambda: finished.append(
            process.execute(["sleep", "60"], {}, directory=None, timeout=None, keep_stdout=False)
        )
    )
    thread.start()
    with process.ending_all():
        thread.join()
    assert finished[0].status == -9


def test_a_command_survives_json():
    command = Command("echo {x}", "x", {"0.5": "0.50"}, timed=False, prepare="true", warmup=1, timeout=9.0)
    assert Command.restore(json.loads(json.dumps(command.describe()))) == command
    with pytest.raises(NearbestError, match="Upgrade"):
        Command.restore({"teleport": True})
