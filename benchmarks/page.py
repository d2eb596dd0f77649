"""Findings as Markdown."""

from benchmarks import cells


def table(findings):
    return f"{cells.markdown(findings.rows)}\n\n{findings.caption}".strip()


def targets_table(targets):
    words = {True: "yes", False: "**no**", None: "too small a run to tell"}
    return cells.markdown(
        [{"What": t.what, "Target": t.target, "Measured": t.measured, "Met": words[t.met]} for t in targets]
    )
