"""Write findings into docs/benchmarks.md, between the page's `<!-- name -->` and `<!-- end -->` marks."""

import re
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks import cells

DOCS = Path(__file__).parents[1] / "docs"
PAGE, PICTURE = DOCS / "benchmarks.md", DOCS / "images" / "benchmarks.png"

_MARKS = {
    "nearbest": {"marker": "o", "color": "#1769aa", "markersize": 8, "zorder": 3},
    "Limit": {"marker": "|", "color": "black", "markersize": 13},
    "Kim–Nelson": {"marker": "s", "color": "#e08a1e"},
    "Track-and-Stop, proved": {"marker": "D", "color": "#2e8b57"},
    "Track-and-Stop, unproved": {"marker": "D", "color": "#2e8b57", "fillstyle": "none"},
    "Fixed sample": {"marker": "x", "color": "#666666"},
    "Concave quartering": {"marker": "^", "color": "#8e44ad"},
    "Median elimination": {"marker": "v", "color": "#b03a2e"},
}


def _block(name):
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)


def fill(name, text):
    """A section that the page has no marks for is only printed."""
    page = _block(name).sub(lambda _: f"\n{text}\n\n", PAGE.read_text(encoding="utf-8"), count=1)
    PAGE.write_text(page, encoding="utf-8")


def table(findings):
    return f"{cells.markdown(findings.rows)}\n\n{findings.caption}".strip()


def targets_table(targets):
    words = {True: "yes", False: "**no**", None: "too small a run to tell"}
    return cells.markdown(
        [{"What": t.what, "Target": t.target, "Measured": t.measured, "Met": words[t.met]} for t in targets]
    )


def fill_targets(targets):
    """Replace these rows of the table of targets, and keep those of the sections that did not run."""
    if not targets:
        return
    kept = _block("targets").search(PAGE.read_text(encoding="utf-8"))[0].strip().splitlines()
    lines = {line.split("|")[1]: line for line in kept + targets_table(targets).splitlines()}
    fill("targets", "\n".join(lines.values()))


def draw(panels):
    """`panels` maps a title to the `plot` of a section's findings."""
    figure, drawn = Figure(figsize=(9, 4), layout="constrained"), {}
    for axes, (title, methods) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for index, (name, trials) in enumerate(methods.items()):
            nudge = 0 if name in ("nearbest", "Limit") else 0.2 * (-1) ** index  # so that none hides another
            rows = [row + nudge for row in range(len(trials))]
            [drawn[name]] = axes.plot(list(trials.values()), rows, linestyle="", **_MARKS[name])
        axes.set_yticks(range(len(methods["nearbest"])), methods["nearbest"])
        axes.set(xscale="log", xlabel="mean trials to a certificate", title=title)
        axes.invert_yaxis()
        axes.grid(color="#e6e6e6")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        [drawn[name] for name in _MARKS], _MARKS, loc="outside lower center", ncols=4, frameon=False
    )
    PICTURE.parent.mkdir(exist_ok=True)
    figure.savefig(PICTURE, dpi=100)
