"""The one place where the question is chosen: a certificate, and the allocator that feeds it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nearbest._allocation.baseline import BaselineAllocator
from nearbest._allocation.concave import ConcaveAllocator
from nearbest._allocation.concave_list import ConcaveListAllocator
from nearbest._allocation.limits import LimitedAllocator
from nearbest._allocation.noiseless import NoiselessConcaveAllocator, NoiselessUnimodalAllocator
from nearbest._allocation.pairwise import UnorderedAllocator
from nearbest._allocation.protocol import Allocator
from nearbest._allocation.top import LimitedTopAllocator, TopAllocator
from nearbest._allocation.traffic import BaselineInPeriods, BestInPeriods
from nearbest._allocation.unimodal import UnimodalAllocator
from nearbest._certificates import concave_list
from nearbest._certificates.baseline import Baseline
from nearbest._certificates.concave import Concave
from nearbest._certificates.limits import Limited
from nearbest._certificates.noiseless_concave import NoiselessConcave
from nearbest._certificates.prices import Priced
from nearbest._certificates.protocol import Certificate
from nearbest._certificates.top import LimitedTop, Top
from nearbest._certificates.unimodal import Unimodal
from nearbest._certificates.unordered import Unordered
from nearbest._problem.assumptions import Curved, Deterministic, Shape
from nearbest._problem.problem import Problem


class Question(NamedTuple):
    applies: Callable[[Problem], bool]
    certificate: type[Certificate]
    allocator: type[Allocator[Any]]


def _noiseless(problem: Problem, shape: Any) -> bool:
    return problem.noise == Deterministic() and isinstance(problem.shape, shape)


# The first that applies is asked.
QUESTIONS = [
    Question(lambda problem: problem.periods and problem.baseline is not None, Baseline, BaselineInPeriods),
    Question(lambda problem: problem.periods, Unordered, BestInPeriods),
    Question(lambda problem: problem.baseline is not None, Baseline, BaselineAllocator),
    Question(lambda problem: _noiseless(problem, Curved), NoiselessConcave, NoiselessConcaveAllocator),
    Question(lambda problem: _noiseless(problem, Shape), Unimodal, NoiselessUnimodalAllocator),
    Question(concave_list.applies, concave_list.ConcaveList, ConcaveListAllocator),
    Question(lambda problem: isinstance(problem.shape, Curved), Concave, ConcaveAllocator),
    Question(lambda problem: problem.shape is not None, Unimodal, UnimodalAllocator),
    Question(lambda problem: bool(problem.top and problem.limits), LimitedTop, LimitedTopAllocator),
    Question(lambda problem: problem.top is not None, Top, TopAllocator),
    Question(lambda problem: problem.prices is not None, Priced, LimitedAllocator),
    Question(lambda problem: bool(problem.limits), Limited, LimitedAllocator),
    Question(lambda problem: True, Unordered, UnorderedAllocator),
]


def question_of(problem: Problem) -> Question:
    return next(question for question in QUESTIONS if question.applies(problem))
