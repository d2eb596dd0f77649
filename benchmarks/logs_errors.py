"""How often the true gap of a simulated log exceeds the one that `certify` reports, at 95% confidence.

python -m benchmarks.logs_errors [runs [the start of a row's name]]
"""

import sys
from functools import partial

from nearbest import Normal
from tests.simulated_logs import adaptive, conversions, fixed, paired, scattered, understated

LOGS = {
    "Balanced: 2 × 200": partial(fixed, sizes=[200] * 2),
    "Balanced: 10 × 5": partial(fixed, sizes=[5] * 10),
    "Lopsided: the best has 3 noisy trials, 4 others 100": partial(
        fixed, sizes=[3] + [100] * 4, sds=[3, 1, 1, 1, 1]
    ),
    "Lopsided: the best has 1,000, 4 others 25": partial(fixed, sizes=[1000] + [25] * 4),
    "Lopsided and lognormal: 25, and 4 × 1,000": partial(fixed, sizes=[25] + [1000] * 4, noise="lognormal"),
    "Lopsided and lognormal: 10, and 1,000": partial(fixed, sizes=[10, 1000], noise="lognormal", lead=0.75),
    "Conversions at 1%: 5 × 2,000": partial(conversions, sizes=[2000] * 5, rate=0.01),
    "Conversions at 5%: 60, and 2 × 5,000": partial(conversions, sizes=[60, 5000, 5000], rate=0.05),
    "Paired: 5 × 30": partial(paired, options=5, blocks=30),
    "Paired, 0 or 1: 2 × 50": partial(paired, options=2, blocks=50, binary=True),
    "Adaptive, stopped at a wrong lead: 2 options": partial(adaptive, options=2),
    "Adaptive, stopped at a wrong lead: 5 options": partial(adaptive, options=5),
    "Scattered: 300 on a parabola": partial(scattered, count=300, sd=0.1),
    "Scattered: 2,000 on a tent": partial(scattered, count=2000, sd=0.3, kink=True),
}
RULES = {"default": {}, "`Normal()`": {"noise": Normal()}, "`planned`": {"planned": True}}


def cell(name: str, keywords: dict[str, object], runs: int) -> str:
    curve, binary = name.startswith("Scattered"), "Conversions" in name or "0 or 1" in name
    if (curve and "planned" in keywords) or (binary and "noise" in keywords):
        return ""
    wrong, gap = understated(LOGS[name], runs // 5 if curve else runs, **keywords)
    return f"{100 * wrong / (runs // 5 if curve else runs):.1f}% ({gap:.2g})"


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 400
    print(f"| Log | {' | '.join(RULES)} |\n|---|---|---|---|")
    for name in (name for name in LOGS if name.startswith("".join(sys.argv[2:]))):
        print(f"| {name} | {' | '.join(cell(name, rule, runs) for rule in RULES.values())} |", flush=True)
