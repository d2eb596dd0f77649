"""Which pictures a result gets. Each function here needs a scene with at least one trial."""

from collections.abc import Iterator

from nearbest._result.charts import options, scans
from nearbest._result.charts.changes import changes
from nearbest._result.charts.chart import Chart
from nearbest._result.charts.curve import Curve
from nearbest._result.charts.scene import Scene
from nearbest._result.charts.tradeoffs import tradeoffs


def main_chart(scene: Scene) -> Chart:
    return next(outcome_charts(scene))


def outcome_charts(scene: Scene) -> Iterator[Chart]:
    """What was found, the most telling picture first."""
    problem = scene.problem
    if problem.shape is not None:
        yield from Curve(scene).charts()
    elif problem.baseline is not None:
        yield changes(scene) or options.means(scene)
    else:
        knobs, traded = scans.knobs_of(scene), list(tradeoffs(scene))
        deciding = len(traded) if problem.limits or problem.prices else 0
        yield from traded[:deciding]
        if not knobs or (len(knobs) > 1 and not scene.view.partial):
            yield options.means(scene)
        yield from filter(None, [scans.heat_map(scene, knobs) if knobs else options.everyone(scene)])
        yield from scans.scans(scene, knobs)
        yield from traded[deciding:]


def spending_chart(scene: Scene) -> Chart | None:
    return options.spending(scene) if scene.problem.shape is None else Curve(scene).spending()
