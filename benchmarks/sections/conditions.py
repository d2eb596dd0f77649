"""What changes the cost: unknown noise, shared seeds, real data, more knowledge."""

from benchmarks import cases, cells, trials
from benchmarks.bench import Findings, Target
from benchmarks.case import options
from benchmarks.limit import limits
from benchmarks.pool import geometric_mean
from benchmarks.sections.standard import CLASSIC_RUNS, CURVE_RUNS, HILL_RUNS, LIST_RUNS
from nearbest import Bernoulli, Concave, SubGaussian, Unimodal


def _tenfold(case):
    """The case with its noise at ten times its tolerance."""
    return case.but(sigma=10 * case.within, noise=SubGaussian(10 * case.within))


def estimated(bench):
    hills = [cases.named(name) for name in ("peak17", "peak-million", "level12", "wall32", "spike17")]
    shapes = {  # the cases, then the runs with the noise declared and with it estimated
        "concave": (cases.CONCAVE, CURVE_RUNS, 20),
        "unimodal": ([_tenfold(case) for case in hills], HILL_RUNS, 20),
        "unordered": (cases.UNORDERED, LIST_RUNS, 50),
    }
    rows, overall, complete = [], {}, True
    for shape, (listed, *runs) in shapes.items():
        known = bench.ours(listed, bench.runs(runs[0]))
        unknown = bench.ours(listed, bench.runs(runs[1]), noise=None)
        ratios = cells.ratios(unknown, known)
        overall[shape], complete = geometric_mean(ratios), complete and cells.complete(known, unknown)
        rows += [
            {"Shape": shape, "Case": case.name, **cells.ours(figures), "÷ known noise": cells.ratio(ratio)}
            for case, figures, ratio in zip(listed, unknown, ratios, strict=True)
        ]
    target = Target(
        "Estimated noise against known, σ/ε = 10",
        "≤ 1.5 times the trials, for each shape",
        "; ".join(f"{shape} {ratio:.2f}" for shape, ratio in overall.items()),
        max(overall.values()) <= 1.5 and complete,
    )
    return Findings(rows, "The target takes the geometric mean over the cases of each shape.", [target])


def seeds(bench):
    listed, runs = cases.SIMULATIONS, bench.runs(15)
    shared, fresh = bench.ours(listed, runs), bench.ours(listed, runs, paired=False)
    ratios = cells.ratios(fresh, shared)
    rows = [
        {
            "Case": case.name,
            **cells.ours(ours),
            "Fresh seeds": cells.brief(other),
            "Saving": cells.ratio(ratio),
        }
        for case, ours, other, ratio in zip(listed, shared, fresh, ratios, strict=True)
    ]
    target = Target(
        "Shared seeds",
        "at least 4 times fewer trials than without",
        "; ".join(f"{case.name} {cells.ratio(ratio)}" for case, ratio in zip(listed, ratios, strict=True)),
        min(ratios) >= 4 and cells.complete(shared),
    )
    return Findings(rows, f"{runs} runs a case.", [target])


def real(bench):
    if not cases.CAPTIONS:
        return None
    rows = []
    for case, runs, least in zip(cases.CAPTIONS, (45, 4), limits(cases.CAPTIONS), strict=True):
        [ours] = bench.ours([case], bench.runs(runs))
        [classic] = bench.ours([case], 2, method="median-elimination", max_trials=None)
        against = f"median elimination: {cells.brief(classic)}"
        rows.append({"Case": case.name, **cells.ours(ours, least), "Against": against})
    runs = bench.runs(15)
    columns = (
        bench.ours(cases.DRIFTING, runs),
        bench.ours(cases.DRIFTING, runs, paired=False, max_trials=100_000),
    )
    for case, blocks, loose in zip(cases.DRIFTING, *columns, strict=True):
        rows.append({"Case": case.name, **cells.ours(blocks), "Against": f"no blocks: {cells.brief(loose)}"})
    return Findings(rows, "")


def knowledge(bench):
    slip, parabola, peak = (cases.named(name) for name in ("slip10", "parabola", "peak17"))
    coins = options("sure10", [0.8] * 9 + [1], draw=trials.coin, noise=Bernoulli())
    tent = cases.named("peak129").but(shape="concave")
    trying = [  # the case, what more is known, and the classic method that is built on that
        (slip, "the best mean", {"best_mean": slip.best}, "known-best"),
        (coins, "the best mean", {"best_mean": 1}, "all-heads"),
        (peak, "the least step", {"shape": Unimodal(min_step=0.1)}, "unimodal-halving"),
        (parabola, "the steepest slope", {"shape": Concave(lipschitz=5.6)}, "concave-quartering"),
        (tent, "concavity", {"shape": "concave"}, "concave-halving"),
        (tent, "concavity", {"shape": "concave"}, "concave-halving-window"),
    ]
    rows, runs = [], bench.runs(CLASSIC_RUNS)
    for case, what, more, method in trying:
        without = case.but(shape="unimodal") if case is tent else case
        plain, ours = bench.ours([without, case.but(**more)], runs)
        [classic] = bench.ours([case], runs, method=method, max_trials=None, **more)
        rows.append(
            {"Case": case.name, "Known": what, **cells.ours(ours), "Not knowing it": cells.brief(plain)}
            | {"Classic method": f"`{method}`", "Its trials": cells.brief(classic)}
        )
    return Findings(rows, f"{runs} runs a case.")
