"""Keep a study's state in step with its file, if it has one."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from nearbest._problem.errors import NearbestError, StorageError, UsageError
from nearbest._problem.problem import Problem
from nearbest._problem.tolerance import Tolerance
from nearbest._store import problems
from nearbest._store.events import Event, Run
from nearbest._store.journal import Journal, StoragePath
from nearbest._study.state import State, Terms


class Keeper:
    """The file is the truth: whenever the state may have parted from it, the state is built afresh.

    `facts` are whatever else belongs to the problem, such as the command that a trial runs.
    """

    def __init__(self, state: State, facts: Mapping[str, Any], journal: Journal | None = None) -> None:
        self.state, self.facts, self.journal = state, facts, journal
        self.lock = threading.RLock() if journal is None else journal.lock
        self._seen = 0  # the id of the last event applied
        self._stale = False
        self._changing = False

    @classmethod
    def load(cls, journal: Journal) -> "Keeper":
        """Read the problem. The trials are read by the first `current`."""
        with journal.lock, reading(journal):
            start, terms = journal.facts("start"), Terms.of(journal.facts("terms"))
            return cls(
                State(problems.restore(start["problem"]), start["seed"], terms), start["facts"], journal
            )

    def stored(self, path: StoragePath) -> "Keeper":
        """This new study in a file: a new one, or one that holds the same problem."""
        problem, journal = self.state.problem, Journal(path)
        start: dict[str, Any] = {
            "problem": problems.describe(problem),
            "seed": self.state.seed,
            "facts": self.facts,
        }
        journal.create(
            [Event("start", facts=start), self.state.terms.event()], problems.least_format(start["problem"])
        )
        keeper = Keeper.load(journal)
        theirs = keeper.state.problem
        ours = problems.aligned(problem, theirs)
        if found := problems.differences(ours, theirs) + _other_facts(self.facts, keeper.facts):
            journal.close()
            raise UsageError(f"{path} holds another study: {'; '.join(found)}. {_remedy(ours, theirs)}")
        keeper.state = State(ours, keeper.state.seed, keeper.state.terms)
        return keeper

    def current(self) -> State:
        """The state, with whatever other processes have written. Hold `lock`."""
        if self.journal is not None and not self._changing:
            with reading(self.journal):
                while self._stale or not self._catch_up(self.journal):
                    terms = Terms.of(self.journal.facts("terms"))
                    self.state, self._seen = State(self.state.problem, self.state.seed, terms), 0
                    self._stale = False
        return self.state

    @contextmanager
    def change(self) -> Iterator[State]:
        """Within this, and only here, `record` events. A file takes all of them or none."""
        with self.lock:
            if self.journal is None or self._changing:
                yield self.state
                return
            seen = None
            try:
                self.journal.begin()
                state = self.current()
                seen, self._changing = self._seen, True
                yield state
                self.journal.commit()
            except BaseException:
                self.journal.rollback()
                self._stale |= seen not in (None, self._seen)
                raise
            finally:
                self._changing = False

    def record(self, event: Event) -> None:
        if self.journal is not None:
            self._seen = self.journal.append(event)
        self.state.apply(event)

    def amend(self, terms: Terms) -> None:
        with self.lock:
            if terms != self.current().terms:
                with self.change() as state:
                    self.record(terms.event())
                self._stale |= terms.within != state.terms.within

    def _catch_up(self, journal: Journal) -> bool:
        """Apply the new events, unless the tolerance has changed."""
        self._stale = True  # until every one is in
        retuned = False
        for number, event in journal.replay(self._seen):
            self._seen = number
            if isinstance(event, Run):
                self.state.apply_run(event)
                continue
            self.state.apply(event)
            if event.kind == "terms":
                retuned = Tolerance(**event.facts["within"]) != self.state.terms.within
        self._stale = retuned
        return not retuned


@contextmanager
def reading(journal: Journal) -> Iterator[None]:
    """Blame the file for whatever makes no sense in it."""
    try:
        yield
    except StorageError:
        raise
    except (NearbestError, LookupError, ValueError, TypeError, ArithmeticError, AssertionError) as error:
        raise journal.damaged(f"{type(error).__name__}: {error}") from error


def _other_facts(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> list[str]:
    """A caller that brings no facts accepts the file's."""
    found = []
    for name, value in ours.items():
        stored = theirs.get(name)
        if isinstance(value, dict) and isinstance(stored, dict):
            found += _other_facts(value, stored)
        elif value != stored:
            found.append(f"{name} is {stored!r:.200} there and {value!r:.200} here")
    return found


def _remedy(ours: Problem, theirs: Problem) -> str:
    if ours.tolerance.size < theirs.tolerance.size:
        return "To tighten it, first call Study.load(path, within=...), or use nearbest resume --within."
    return "Give the same problem to carry on with it, or another file for a new study."
