"""What the sections share: how many runs to make, the runs made so far, and what a section hands back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from scipy.special import bdtrc

from benchmarks.pool import Figures, measure, spread


class Target(NamedTuple):
    """A row of the table of targets. `met` is `None` where the run was too small to tell."""

    what: str
    target: str
    measured: str
    met: bool | None


@dataclass
class Findings:
    """`rows` are dicts from a heading to a cell."""

    rows: list[dict[str, str]]
    caption: str
    targets: list[Target] = field(default_factory=list)


class Bench:
    def __init__(self, quick, share=1):
        self.quick, self.share = quick, share
        self.measured: dict[tuple, Figures] = {}

    def runs(self, full):
        """How many runs to make, where the full benchmark makes `full`."""
        return max(full // 15 if self.quick else round(full * self.share), 2)

    def ours(self, cases, runs, **changes):
        """The figures of nearbest on each case. What another section has measured is not run again."""
        keys = [(case.but(**changes), runs) for case in cases]
        new = [key for key in dict.fromkeys(keys) if key not in self.measured]
        self.measured |= zip(new, measure([case for case, _ in new], runs), strict=True)
        return [self.measured[key] for key in keys]

    def theirs(self, opponent, cases, runs, **options):
        """The figures of one of `opponents.py` on each case."""
        return spread([lambda case=case: opponent(case, runs, **options) for case in cases])

    def honesty(self):
        """The target that no case has more wrong certificates than its confidence allows."""
        held = [
            (case, figures)
            for (case, _), figures in self.measured.items()
            if case.method == "auto" and (case.paired or case.batched)  # drift is allowed for only in blocks
        ]
        wrong = sum(figures.wrong for _, figures in held)
        certified = sum(figures.runs - figures.uncertified for _, figures in held)
        # One run says nothing about a rate, so the members of a random family count only in the total.
        case, worst = max(
            ((case, figures) for case, figures in held if figures.runs > 1),
            key=lambda pair: pair[1].wrong / pair[1].runs / (1 - pair[0].confidence),
        )
        text = f"{wrong:,} in {certified:,} certificates"
        text += f"; at worst {worst.wrong} in {worst.runs} ({case.name})" if worst.wrong else ""
        delta = 1 - case.confidence
        met = worst.wrong <= delta * worst.runs and wrong <= 0.05 * certified
        if not met and wrong <= 0.05 * certified and bdtrc(worst.wrong - 1, worst.runs, delta) > 0.01:
            met = None  # over δ, but by no more than luck would often give
        return Target("Wrong certificates", "within δ on every case", text, met)
