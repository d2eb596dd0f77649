"""Measure trials, wrong certificates and CPU time, for nearbest and its opponents, on every core."""

import argparse
import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has a process of its own

from benchmarks import cases, page
from benchmarks.bench import Bench
from benchmarks.case import run
from benchmarks.sections import conditions, early, speed, standard

SECTIONS = {
    section.__name__: section
    for section in (
        *(standard.concave, standard.unordered, standard.unimodal, standard.family, standard.published),
        *(conditions.estimated, conditions.seeds, conditions.real, conditions.knowledge),
        *(early.early, speed.scale, speed.startup),
    )
}


def parse():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of: {', '.join(SECTIONS)}")
    parser.add_argument("--quick", action="store_true", help="make about a fifteenth of the runs")
    parser.add_argument("--share", type=float, default=1, help="make this share of the runs")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")
    return arguments


def main():
    arguments = parse()
    bench, found, start = Bench(arguments.quick, arguments.share), {}, time.monotonic()
    for name in ("slip2", "parabola"):
        run(cases.named(name), 0)  # workers then inherit the imports, and no run is charged for them
    for name in arguments.sections or SECTIONS:
        began = time.monotonic()
        findings = SECTIONS[name](bench)
        if findings is None:
            print(f"## {name}\n\nSkipped: it needs the data files, and {cases.DATA} is absent.\n")
            continue
        found[name] = findings
        print(f"## {name} ({time.monotonic() - began:.0f} s)\n\n{page.table(findings)}\n", flush=True)
    whole = not arguments.sections
    targets = [target for findings in found.values() for target in findings.targets]
    targets += [bench.honesty()] if whole else []
    if targets:
        print(f"## targets ({time.monotonic() - start:.0f} s in all)\n\n{page.targets_table(targets)}")


if __name__ == "__main__":
    main()
