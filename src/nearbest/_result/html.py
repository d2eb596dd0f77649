"""A result as a fragment of HTML."""

from collections.abc import Iterable
from html import escape

from nearbest._result.charts.choose import main_chart
from nearbest._result.charts.scene import Scene
from nearbest._result.charts.svg import svg
from nearbest._result.findings import Findings
from nearbest._result.verdict import headline, rows


def fragment(result: Findings) -> str:
    """The verdict and the main picture. It sets no style on the page around it."""
    scene = Scene(result, result._source.notation)
    picture = svg(main_chart(scene)) if scene.rows else ""
    title, facts = escape(headline(result)), facts_table(rows(result))
    # The classes keep a notebook's MathJax from reading dollar signs in labels as formulas.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{title}</strong></p>{facts}{warning_list(result)}{picture}</div>"
    )


def facts_table(facts: Iterable[tuple[str, str]]) -> str:
    left = 'style="text-align:left;padding-right:1em"'  # notebooks align cells to the right
    cells = (
        f"<tr><th {left}>{escape(title)}</th><td {left}>{escape(text)}</td></tr>" for title, text in facts
    )
    return f"<table>{''.join(cells)}</table>"


def warning_list(result: Findings) -> str:
    items = "".join(f"<li>{escape(warning)}</li>" for warning in result.warnings)
    return items and f'<ul class="warnings" aria-label="Warnings">{items}</ul>'
