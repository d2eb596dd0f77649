"""A result as HTML: a whole page that needs no other file, or a fragment for a notebook."""

from html import escape
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING

from nearbest._result.charts.chart import Chart
from nearbest._result.charts.choose import all_charts
from nearbest._result.charts.scene import STANDINGS, Scene
from nearbest._result.charts.svg import svg
from nearbest._result.html import facts_table, warning_list
from nearbest._result.result import Result
from nearbest._result.verdict import headline, rows

if TYPE_CHECKING:
    from nearbest._report.story import Story

MOST_ROWS = 10_000  # in the table of settings, so that the page stays small enough to send


def page(story: "Story") -> str:
    source, result, notation, course = story
    scene = Scene(result, notation)
    style = files("nearbest._report").joinpath("page.css").read_text(encoding="utf-8")
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(source)}: nearbest report</title>
<style>{style}</style>
</head>
<body>
<header>
<p>{escape(source)}</p>
<h1 class="{result.reason}">{escape(headline(result))}</h1>
</header>
{facts_table(rows(result, notation))}
{warning_list(result)}
{"".join(map(_figure, all_charts(scene, course)))}
{_settings(scene)}
<footer>{escape(_promise(result))} Made by nearbest {version("nearbest")}.</footer>
</body>
</html>
"""


def _figure(chart: Chart) -> str:
    return (
        f"<figure><h2>{escape(chart.title)}</h2><div>{svg(chart)}</div>"
        f"<figcaption>{escape(chart.caption)}</figcaption></figure>\n"
    )


def _settings(scene: Scene) -> str:
    total = len(scene.rows)
    if not total:
        return ""
    order = range(total) if scene.problem.shape else scene.ranked().tolist()
    lines = [
        (scene.name(i), f"{scene.rows[i].count:,}", scene.estimate(i), STANDINGS[scene.standing[i]][0])
        for i in order[:MOST_ROWS]
    ]
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in line)}</tr>\n" for line in lines)
    title = (
        f"Every setting tried ({total:,})"
        if total <= MOST_ROWS
        else f"The first {MOST_ROWS:,} of {total:,} settings"
    )
    return (
        f"<details{' open' if total <= 12 else ''}><summary>{title}</summary><table>"
        "<tr><th>Setting</th><th>Trials</th><th>Mean (interval)</th><th>Standing</th></tr>"
        f"{body}</table></details>"
    )


def _promise(result: Result) -> str:
    """What the guarantee means, for a reader who has never used the tool."""
    origin, delta = result._source.origin, f"{100 * result._source.problem.delta:.6g}%"
    chance = "at most" if result.guarantee == "exact" else "meant to be at most"
    looks = "" if origin and origin.planned else ", however often the results were looked at along the way"
    return (
        f"How to read a guarantee: if its assumptions hold, the chance that it is false is {chance} {delta}"
        f"{looks}. It concerns the long-run mean, not any single trial."
    )
