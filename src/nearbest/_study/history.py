"""A study file read from its start: every outcome, and what the result was along the way."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from nearbest._problem.outcomes import Summary
from nearbest._problem.spaces import Space
from nearbest._result.result import Result
from nearbest._store.events import Event
from nearbest._store.journal import Journal, StoragePath
from nearbest._study.batches import Batch, batches_of
from nearbest._study.keeper import Keeper, reading
from nearbest._study.study import Study


class Record(NamedTuple):
    """An outcome, a summary of several, or the cause of a failure. `trial` counts from 1 in its request."""

    time: float
    request: int | None
    trial: int | None
    label: Any
    seed: int | None
    outcome: float | Summary | None
    failure: str | None = None


def records(path: StoragePath) -> Iterator[Record]:
    """What was told, in the order told. A failure has the outcome that it was counted as, if any."""
    journal = Journal(path)
    space = Keeper.load(journal).state.problem.space
    batches: list[Batch] = []
    with reading(journal):
        for when, event in journal.read():
            if event.kind == "ask":
                batches += batches_of(event.facts, event.request, batches[-1].stop if batches else 0)
            elif event.kind == "add":
                for outcome in _each(event):
                    yield Record(when, None, None, space.label(event.facts["point"]), None, outcome)
            elif event.kind in ("tell", "fail"):
                batch = batches[bisect_right(batches, event.request, key=lambda batch: batch.first) - 1]
                yield from _answers(when, event, batch, space)
    journal.close()


def checkpoints(path: StoragePath, count: int = 30) -> list[Result]:
    """Results at up to `count` numbers of trials, evenly spaced in the logarithm, the present one last."""
    with Study.load(path) as study:
        last = study.result()
    journal = Journal(path)
    state = Keeper.load(journal).state
    results: list[Result] = []
    due = 1.0
    for _, event in journal.read():
        state.apply(event)
        trials = state.ledger.trials
        if trials >= last.trials or len(results) >= count - 1:
            break
        if trials >= due and (result := state.result("running")).best is not None:
            results.append(result)
            due = math.ceil(trials * (last.trials / trials) ** (1 / (count - len(results))))
        elif trials >= due:
            due = 1.2 * trials
    journal.close()
    return [*results, last]


def _answers(when: float, event: Event, batch: Batch, space: Space) -> Iterator[Record]:
    place = batch.start + (event.request - batch.first) * batch.step + event.trial
    label, cause = space.label(batch.point(place)), event.facts["cause"] if event.kind == "fail" else None
    for index, outcome in enumerate(_each(event, paired=batch.seeds(place, 1) is not None)):
        seeds = batch.seeds(place + index, 1)
        yield Record(
            when, event.request, event.trial + index + 1, label, seeds[0] if seeds else None, outcome, cause
        )


def _each(event: Event, paired: bool = False) -> Iterator[float | Summary | None]:
    if event.kind == "fail":
        action, count = event.facts["action"], event.facts["count"]
        if isinstance(action, str):
            yield from [None] * (count if paired else 1)
        else:
            yield from [action] * count if paired or count == 1 else [Summary(count, action, 0.0)]
    else:
        outcomes = event.outcomes
        yield from [outcomes] if isinstance(outcomes, Summary) else outcomes
