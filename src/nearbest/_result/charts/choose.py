"""Which pictures a result gets."""

from nearbest._result.charts import course, options
from nearbest._result.charts.chart import Chart
from nearbest._result.charts.course import Course
from nearbest._result.charts.knob import Knob
from nearbest._result.charts.scene import Scene

_LOST = 0.05  # a close-up narrower than this share of the knob is lost in a picture of the whole


def main_chart(scene: Scene) -> Chart:
    """The one picture to show, for a scene with at least one trial."""
    if scene.problem.shape is None:
        return options.means(scene)
    knob = Knob(scene)
    near, whole = knob.close_up(), knob.axis
    lost = near and not whole.log and near.high - near.low < _LOST * (whole.high - whole.low)
    return knob.curve(near if near and lost else whole)


def all_charts(scene: Scene, history: Course) -> list[Chart]:
    if not scene.rows:
        return []
    if scene.problem.shape is None:
        many = len(scene.rows) > options.NAMED
        charts = [options.means(scene), options.everyone(scene) if many else None, options.spending(scene)]
    else:
        knob = Knob(scene)
        near = knob.close_up()
        charts = [knob.curve(knob.axis), knob.curve(near) if near else None, knob.spending(near or knob.axis)]
    return [chart for chart in (*charts, course.gap(scene, history), course.drift(scene, history)) if chart]
