import subprocess
import sys
from importlib.metadata import version

import pytest
from command_line import nearbest

from nearbest import Bernoulli, Bounded, Convex, Interval, SubGaussian, Unimodal
from nearbest._cli import knobs, output, values
from nearbest._problem.limits import Limit


def parse(lists=None, ints=None, floats=None, logs=None, shaped=False):
    return knobs.KnobFlags(lists, ints, floats, logs).parse(shaped=shaped)


def test_one_knob_is_a_space_of_bare_values():
    assert parse(ints=["n=-2..1e9"]).space == range(-2, 10**9 + 1)
    assert parse(floats=["x=0.5..2"]).space == Interval(0.5, 2)
    assert parse(logs=["x = 1e-4 .. 1"]).space == Interval(1e-4, 1, log=True)
    assert parse() is None


def test_listed_values_are_numbers_only_if_that_keeps_their_spelling():
    assert parse([r"v=1, 0.5,3.10,007,nan,a\,b"]).space == [1, 0.5, "3.10", "007", "nan", "a,b"]


def test_with_a_shape_listed_numbers_keep_their_spacing_and_their_spelling():
    declared = parse(["v=1e-3,0.50,007"], shaped=True)
    assert declared.space == [0.001, 0.5, 7]
    assert declared.spellings == {"0.001": "1e-3", "0.5": "0.50", "7": "007"}


def test_several_knobs_make_a_grid():
    declared = parse(["a=x,y"], ["b=1..2"])
    assert declared.only is None
    assert declared.space == [{"a": a, "b": b} for a in "xy" for b in (1, 2)]


def test_a_setting_is_read_as_its_knobs_hold_it():
    assert parse(["a=x y,007,"], ["b=1..2"], ["c=0..1"]).setting("", "b=2, c=1e-1,a=007") == {
        "a": "007",
        "b": 2,
        "c": 0.1,
    }
    assert parse(["a=x y,"], ["b=1..2"]).setting("", "a=x y b=1") == {"a": "x y", "b": 1}
    assert [parse(["a=1,b=2"]).setting("", text) for text in ("1", "a=1", "b=2")] == [1, 1, "b=2"]


def test_limits_take_units_and_options():
    texts = [
        "memory<=1.5GiB,spare=1MB",
        r"regex:x<=(\d+) >= 20ms",
        "n>=1,noise=bounded=0..9",
        "n<=5,spare=1%",
    ]
    assert values.limits(texts, {"memory": "B"}) == [
        Limit("memory", at_most=1.5 * 2**30, spare=1e6),
        Limit(r"regex:x<=(\d+)", at_least=0.02),
        Limit("n", at_least=1, at_most=5, spare="1%", noise=Bounded(0, 9)),
    ]


def test_values():
    assert values.within("50ms", timed=True) == pytest.approx(0.05)
    assert values.within("0", timed=True) == 0
    assert values.noise("Bernoulli") == Bernoulli()
    assert values.noise("bounded=-1..3") == Bounded(-1, 3)
    assert values.noise("sigma=2ms", timed=True) == SubGaussian(0.002)
    assert values.shape("convex", lipschitz=2) == Convex(2)
    assert values.shape("Unimodal", min_step=1) == Unimodal(1)
    assert values.on_failure("1m", timed=True) == 60


def test_keywords_are_respelled_as_flags_except_in_the_users_text(capsys):
    output.warn("A trial's cost needs max_time, not 'a max_time b' or max_time.db.\n    max_time")
    assert capsys.readouterr().err == (
        "Warning: A trial's cost needs --max-time, not 'a max_time b' or max_time.db.\n    max_time\n"
    )


def test_version():
    assert nearbest("--version").stdout == f"nearbest {version('nearbest')}\n"


@pytest.mark.parametrize(("typed", "offered"), [("ru", "run"), ("run --shape uni", "unimodal")])
def test_the_shell_completes_commands_and_values(typed, offered):
    asking = {
        "_NEARBEST_COMPLETE": "complete_bash",
        "COMP_WORDS": f"nearbest {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert nearbest([], env=asking).stdout.split() == [offered]


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from nearbest._cli.main import app; app(['--help'], standalone_mode=False); "
        "print('loaded', sorted({'scipy', 'polars', 'matplotlib'} & set(sys.modules)))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "Commands:" in printed
    assert printed.endswith("loaded []\n")
