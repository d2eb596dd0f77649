"""The table of each named metric. Its intervals hold together, on an event of their own."""

from nearbest._certificates.budget import ErrorBudget, setting_weight
from nearbest._data.tally import Tally
from nearbest._evidence.metrics import Metric
from nearbest._problem.problem import Problem
from nearbest._result.assessment import Estimate


def estimates(problem: Problem, tally: Tally) -> dict[str, list[Estimate]]:
    tables = {}
    for name, outcomes in tally.metrics.items():
        if points := [point for point in outcomes.points() if point not in tally.excluded]:
            metric = Metric(problem, tally, name, points)
            error = ErrorBudget.divide(problem, {}).intervals * setting_weight(problem, len(points)) / 2
            columns = (metric.streams.size.astype(int), metric.mean, *metric.bounds(error))
            tables[name] = list(map(Estimate, points, *(column.tolist() for column in columns)))
    return tables
