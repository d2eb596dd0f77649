"""A search whose loop belongs to the caller."""

import secrets
import time
from collections.abc import Iterable

import numpy as np

from nearbest._methods.registry import make_method
from nearbest._noise.tally import Tally
from nearbest._problem.assumptions import Noise, Shape
from nearbest._problem.budget import Budget, Duration
from nearbest._problem.checks import whole
from nearbest._problem.errors import TrialError, UsageError
from nearbest._problem.outcomes import Summary, check_outcomes, count_of
from nearbest._problem.problem import Direction, OnFailure, make_problem
from nearbest._problem.spaces import Options
from nearbest._result.result import Reason, Result, make_result
from nearbest._study.ledger import Entry, Ledger
from nearbest._study.requests import Request, affordable, block_seeds, lay_out_blocks

Told = float | Iterable[float] | Summary


class Study:
    """Ask what to try, run it wherever you like, and tell the outcomes.

    The keywords are those of `maximize`, with a `direction`.
    """

    def __init__(
        self,
        space: object,
        *,
        direction: Direction,
        within: float | str,
        confidence: float = 0.95,
        shape: Shape | str | None = None,
        noise: Noise | None = None,
        rarest: float | None = None,
        best_mean: float | None = None,
        paired: bool = False,
        batched: bool = False,
        method: str = "auto",
        max_trials: int | None = None,
        max_time: Duration | None = None,
        on_failure: OnFailure = "stop",
        seed: int | None = None,
    ) -> None:
        self._problem = make_problem(
            space,
            direction=direction,
            within=within,
            confidence=confidence,
            shape=shape,
            noise=noise,
            rarest=rarest,
            best_mean=best_mean,
            paired=paired,
            batched=batched,
            method=method,
            on_failure=on_failure,
        )
        self._budget = Budget.parse(max_trials, max_time)
        if self._problem.tolerance.size == 0 and self._budget == Budget() and self._problem.space.size != 1:
            raise UsageError("With within=0 a tie would never end. Give max_trials or max_time as well.")
        self._seed = secrets.randbits(63) if seed is None else whole("seed", seed, least=0)
        self._tally = Tally()
        self._method = make_method(self._problem, self._tally)
        self._ledger = Ledger(self._problem.sign, self._tally, self._method)
        self._started = time.monotonic()

    @property
    def seed(self) -> int:
        """The seed of the blocks' order and of their seeds. Give it again to repeat the study."""
        return self._seed

    @property
    def done(self) -> bool:
        """Whether there is nothing more to run: the question is settled or the budget is spent."""
        return self._method.finished() or self._spent()

    def ask(self, *, more: bool = False) -> list[Request]:
        """The unanswered requests. New ones are made only if none remain, or with `more=True`."""
        if (more or not self._ledger.owed()) and not self.done:
            self._make_requests()
        return [self._request(entry) for entry in self._ledger.unanswered()]

    def tell(self, request: Request | int, outcomes: Told) -> None:
        """Answer a request (or its id), in whole or in part, with a number, several, or a `Summary`.

        If any outcome is refused, none is recorded.
        """
        self._ledger.tell(_id_of(request), check_outcomes(self._problem, outcomes))

    def add(self, setting: object, outcomes: Told) -> None:
        """Record outcomes that nobody asked for. Only for unpaired `auto` studies with no shape."""
        problem = self._problem
        if (
            problem.paired
            or problem.shape
            or problem.method != "auto"
            or not isinstance(problem.space, Options)
        ):
            raise UsageError(
                "Only an unpaired study with no shape and the auto method takes unrequested outcomes. "
                "Ask for requests, and tell those."
            )
        checked = check_outcomes(problem, outcomes)
        point = problem.space.locate(setting)
        if count_of(checked):
            self._ledger.add(point, checked)

    def fail(self, request: Request | int, cause: str = "no cause given") -> None:
        """Report that the request's next trial failed, and apply `on_failure`.

        Under `"stop"` this raises `TrialError`, and the request stays open.
        """
        entry = self._ledger.find(_id_of(request), 1)
        policy = self._problem.on_failure
        self._ledger.failures += 1
        if isinstance(policy, float):
            self._ledger.tell(entry.id, [policy])
            return
        self._ledger.trials += 1
        if policy == "exclude":
            self._ledger.exclude(entry.point)
            if len(self._tally.excluded) != self._problem.space.size:
                return
        error = TrialError(f"The trial of {self._problem.space.label(entry.point)!r} failed: {cause}")
        error.result = self._result("failed")
        raise error

    def result(self) -> Result:
        """What the outcomes so far prove. Looking costs the guarantee nothing."""
        return self._result("budget" if self._spent() else "running")

    def _result(self, otherwise: Reason) -> Result:
        return make_result(
            self._problem,
            self._method.assess(),
            otherwise=otherwise,
            trials=self._ledger.trials,
            failures=self._ledger.failures,
        )

    def _out_of_time(self) -> bool:
        return self._budget.seconds is not None and time.monotonic() - self._started >= self._budget.seconds

    def _spent(self) -> bool:
        if self._out_of_time():
            return True
        if self._budget.trials is None or self._ledger.owed():
            return False
        room = self._budget.trials - self._ledger.trials
        return room <= 0 or (self._problem.paired and not affordable(self._method.propose({}), room))

    def _make_requests(self) -> None:
        ledger, limit = self._ledger, self._budget.trials
        room = None if limit is None else max(limit - ledger.trials - ledger.owed(), 0)
        orders = affordable(self._method.propose(ledger.uncounted()), room)
        if self._problem.paired:
            random = np.random.default_rng([self._seed, ledger.blocks])
            for point, count, block in lay_out_blocks(orders, ledger.blocks, self._problem.batched, random):
                ledger.enter(point, count, block)
        else:
            for order in orders:
                ledger.enter(order.points[0], order.trials, None)

    def _request(self, entry: Entry) -> Request:
        space, left = self._problem.space, entry.count - entry.told
        seeds = None if entry.block is None else block_seeds(self._seed, entry.block + entry.told, left)
        return Request(entry.id, space.setting(entry.point), space.label(entry.point), left, seeds)


def _id_of(request: Request | int) -> int:
    return request.id if isinstance(request, Request) else whole("A request's id", request)
