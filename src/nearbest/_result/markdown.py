"""A result as Markdown, in which users' text stays text."""

import re

from nearbest._result.findings import Findings
from nearbest._result.notation import Notation, text
from nearbest._result.verdict import headline, rows


def markdown(result: Findings, notation: Notation | None = None) -> str:
    facts = [*rows(result, notation), *(("Warning", warning) for warning in result.warnings)]
    lines = [f"**{_escaped(headline(result))}**", "", *(f"- {a}: {_escaped(b)}" for a, b in facts)]
    return "\n".join(lines) + "\n"


def _escaped(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", text(words))
