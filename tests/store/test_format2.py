"""A study that uses anything new has format 2, which a reader of format 1 refuses."""

import sqlite3
from contextlib import closing

import pytest
from study_cases import study_of

from nearbest import Bounded, Deterministic, Limit, Space, StorageError, Study, UsageError
from nearbest._problem.outcomes import Censored
from nearbest._study.study import session_of

NEW = [
    {"best_outcome": 9},
    {"noise": Deterministic()},
    {"quantile": 0.5, "noise": None},
    {"baseline": "a"},
    {"periods": True},
    {"items": range(5)},
    {"metric": "time"},
    {"metric": "time", "limits": [Limit("size", at_most=5, spare=1, noise=Bounded(0, 9))]},
    {"prefer": {"a": 3, "b": 2, "c": 1}},
    {"top": "50%"},
    {"start": ["c"]},
    {"space": Space({"x": [1, 2], "y": [3, 4]})},
]


def format_of(path):
    with closing(sqlite3.connect(path)) as file:
        return file.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("new", NEW, ids=" ".join)
def test_it_comes_back_whole_and_the_first_release_refuses_it(new, tmp_path, monkeypatch):
    path = tmp_path / "s.db"
    with study_of(storage=path, **new) as first, Study.load(path) as second:
        given, stored = (vars(session_of(study).problem) | {"space": None} for study in (first, second))
    assert (stored, format_of(path)) == (given, 2)
    study_of(storage=path, **new).close()
    monkeypatch.setattr("nearbest._store.journal.VERSION", 1)
    with pytest.raises(StorageError, match="has format 2"):
        Study.load(path)


def test_a_plain_study_has_format_1_until_a_run_is_cut_short(tmp_path):
    path = tmp_path / "s.db"
    with study_of(storage=path) as study:
        study.add("a", 1.0)
        assert format_of(path) == 1
        study.add("a", Censored(4))
        assert format_of(path) == 2


@pytest.mark.parametrize(
    ("new", "other"),
    [
        ({"baseline": "a"}, {"baseline": "b"}),
        ({"prefer": {"a": 3, "b": 2, "c": 1}}, {"prefer": {"a": 1, "b": 2, "c": 3}}),
    ],
)
def test_baselines_and_prices_follow_their_settings_into_another_order(new, other, tmp_path):
    path = tmp_path / "s.db"
    first, second = study_of(storage=path, **new), study_of(["c", "b", "a"], storage=path, **new)
    assert len({(p.baseline, p.prices) for p in (session_of(s).problem for s in (first, second))}) == 1
    with pytest.raises(UsageError, match="holds another study"):
        study_of(["c", "b", "a"], storage=path, **other)


def test_top_may_change_but_not_come_or_go(tmp_path):
    path = tmp_path / "s.db"
    onlooker = study_of(range(1000), storage=path, top="10%")
    study_of(range(1000), storage=path, top="5%", start=[7])
    Study.load(path, top="2%")
    assert not onlooker.done
    assert (session_of(onlooker).problem.top, session_of(onlooker).problem.first_top) == (0.02, 0.1)
    with pytest.raises(UsageError, match="top is"):
        study_of(range(1000), storage=path)
