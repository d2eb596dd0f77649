"""Trials to a certificate with known noise, against the limit and the opponents."""

import numpy as np

from benchmarks import cases, cells
from benchmarks.bench import Findings, Target
from benchmarks.limit import limits
from benchmarks.opponents import fixed_sample, kim_nelson, track_and_stop
from benchmarks.pool import Figures, geometric_mean

CURVE_RUNS, LIST_RUNS, HILL_RUNS, CLASSIC_RUNS, OPPONENT_RUNS = 50, 100, 50, 30, 400


def _compare(listed, ours, opponents, caption):
    """A row for each case and one for the geometric means."""
    least = limits(listed)
    rows = [
        {"Case": case.name, "Limit": cells.count(least[i]), **cells.ours(ours[i], least[i])}
        | {name: cells.brief(column[i]) for name, column in opponents.items()}
        for i, case in enumerate(listed)
    ]
    columns = {"nearbest": ours, **opponents}
    rows.append(
        {"Case": "geometric mean", "Limit": cells.count(geometric_mean(least))}
        | {"÷ limit": cells.ratio(cells.typical(ours) / geometric_mean(least))}
        | {name: cells.count(cells.typical(column)) for name, column in columns.items()}
    )
    return Findings(rows, caption)


def concave(bench):
    listed = cases.CONCAVE
    runs, classic, others = map(bench.runs, (CURVE_RUNS, CLASSIC_RUNS, OPPONENT_RUNS))
    ours = bench.ours(listed, runs)
    opponents = {
        "Concave quartering": bench.ours(listed, classic, method="concave-quartering", max_trials=None),
        "Kim–Nelson": bench.theirs(kim_nelson, listed, others),
        "Fixed sample": bench.theirs(fixed_sample, listed, others),
    }
    caption = f"Runs a case: nearbest {runs}, concave quartering {classic}, the others {others}."
    found = _compare(listed, ours, opponents, caption)
    typical, most = cells.typical(ours), max(figures.trials for figures in ours)
    fewer = cells.typical(opponents["Concave quartering"]) / typical
    found.targets.append(
        Target(
            "Concave, seven cases",
            "geometric mean ≤ 6,000 trials; none over 12,000",
            f"{cells.count(typical)} ({fewer:.0f} times fewer than concave quartering); "
            f"most {cells.count(most)}",
            typical <= 6000 and most <= 12_000 and cells.complete(ours),
        )
    )
    return found


def unordered(bench):
    listed = cases.UNORDERED
    runs, classic, others = map(bench.runs, (LIST_RUNS, CLASSIC_RUNS, OPPONENT_RUNS))
    ours = bench.ours(listed, runs)
    opponents = {
        "Kim–Nelson": bench.theirs(kim_nelson, listed, others),
        "Track-and-Stop, proved": bench.theirs(track_and_stop, listed, others, proved=True),
        "Fixed sample": bench.theirs(fixed_sample, listed, others),
        "Median elimination": bench.ours(listed, classic, method="median-elimination", max_trials=None),
        "Track-and-Stop, unproved": bench.theirs(track_and_stop, listed, others, proved=False),
    }
    caption = f"Runs a case: nearbest {runs}, median elimination {classic}, the others {others}."
    found = _compare(listed, ours, opponents, caption)
    ratios = cells.ratios(ours, opponents["Kim–Nelson"])
    found.targets.append(
        Target(
            "Unordered, seven cases",
            "geometric mean ≤ 0.85 of Kim–Nelson; none over 2.2 times it",
            f"{geometric_mean(ratios):.2f}; most {max(ratios):.2f} ({listed[np.argmax(ratios)].name})",
            geometric_mean(ratios) <= 0.85 and max(ratios) <= 2.2 and cells.complete(ours),
        )
    )
    return found


def unimodal(bench):
    listed, runs = cases.UNIMODAL, bench.runs(HILL_RUNS)
    ours = dict(zip(listed, bench.ours(listed, runs), strict=True))
    short = [case for case in listed if len(case.space) < 1000]
    plain = dict(zip(short, bench.ours(short, runs, shape=None), strict=True))
    ratios = {case: ours[case].trials / plain[case].trials for case in short}
    rows = [
        {"Case": case.name, "Settings": f"{len(case.space):,}", "Limit": cells.count(least)}
        | cells.ours(ours[case], least)
        | (
            {"No shape": cells.brief(plain[case]), "÷ no shape": f"{ratios[case]:.2f}"}
            if case in plain
            else {}
        )
        for case, least in zip(listed, limits(listed), strict=True)
    ]
    small, large = (ours[cases.named(name)].trials for name in ("peak17", "peak-million"))
    worst = max(ratios, key=ratios.get)
    target = Target(
        "Unimodal",
        "≤ 7,000 trials at 17 settings; ≤ 14,000 at a million; never over 1.2 times the cost with no shape",
        f"{cells.count(small)}; {cells.count(large)}; most {ratios[worst]:.2f} ({worst.name})",
        small <= 7000 and large <= 14_000 and ratios[worst] <= 1.2 and cells.complete(ours.values()),
    )
    return Findings(rows, f"{runs} runs a case.", [target])


def _spread_of(ratios):
    return f"{cells.ratio(geometric_mean(ratios))} ({cells.ratio(min(ratios))} to {cells.ratio(max(ratios))})"


def family(bench):
    rows = []
    for kind, title, size in (("curve", "concave", 60), ("hill", "unimodal", 60), ("list", "unordered", 100)):
        listed = [cases.named(f"{kind}-{number}") for number in range(bench.runs(size))]
        ours, peer = bench.ours(listed, 1), bench.theirs(kim_nelson, listed, 4)
        trials = np.array([figures.trials for figures in ours])
        pooled = Figures(
            len(ours),
            trials.mean(),
            trials.std(ddof=1) / len(ours) ** 0.5,
            *np.sum([(figures.wrong, figures.uncertified) for figures in ours], axis=0),
            *np.mean([(figures.near, figures.cpu) for figures in ours], axis=0),
        )
        least = np.array(limits(listed))
        rows.append(
            {"Family": title, **cells.ours(pooled)}
            | {"÷ limit": _spread_of(trials / least), "÷ Kim–Nelson": _spread_of(cells.ratios(ours, peer))}
        )
    return Findings(rows, "One run on each member. Ratios are geometric means, with the least and the most.")


def published(bench):
    listed, runs, others = cases.PUBLISHED, bench.runs(60), bench.runs(OPPONENT_RUNS)
    printed = (
        "Track-and-Stop 3,968; KL-LUCB 8,437",
        "Track-and-Stop 1,370; KL-LUCB 2,716",
        "top-two 2,391 ± 277",
    )
    columns = (
        limits(listed),
        bench.ours(listed, runs),
        bench.theirs(track_and_stop, listed, others, proved=True),
        bench.theirs(track_and_stop, listed, others, proved=False),
        printed,
    )
    rows = [
        {"Case": case.name, "Limit": cells.count(least), **cells.ours(ours, least)}
        | {"Track-and-Stop, proved": cells.brief(proved), "Track-and-Stop, unproved": cells.brief(unproved)}
        | {"Others' figures, unproved": quoted}
        for case, least, ours, proved, unproved, quoted in zip(listed, *columns, strict=True)
    ]
    return Findings(rows, f"Runs a case: nearbest {runs}, Track-and-Stop {others}.")
