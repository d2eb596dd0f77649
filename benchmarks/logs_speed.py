"""How long `certify` takes on ten million rows, against Polars just reading them.

    python -m benchmarks.logs_speed [rows [file ...]]

Each file is timed in a process of its own, the best of five turns a side, with imports done beforehand.
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from nearbest import certify

READERS = {".csv": pl.read_csv, ".parquet": pl.read_parquet, ".jsonl": pl.read_ndjson}
CASES = {
    "10 options, CSV": ("plain.csv", {}),
    "1,000 options, CSV": ("many.csv", {}),
    "true and false, CSV": ("words.csv", {}),
    "1% empty outcomes, CSV": ("gaps.csv", {}),
    "four columns and `where`, CSV": ("wide.csv", {"where": {"country": "fr"}}),
    "JSON Lines": ("plain.jsonl", {}),
    "Parquet": ("plain.parquet", {}),
    "paired in a million blocks, CSV": ("blocks.csv", {"block": "user"}),
    "a column for each of 2 options, CSV": ("columns.csv", {"setting": None, "value": None, "paired": True}),
    "semicolons and decimal commas": ("german.csv", {}),
}


def write(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    options = 1000 if path.stem == "many" else 10
    which = np.arange(rows) % options if path.stem == "blocks" else random.integers(options, size=rows)
    names = pl.Series([f"variant_{index}" for index in range(options)])
    values = pl.Series(random.normal(10 + 0.2 * which / options, 3).round(4))
    frame = pl.DataFrame({"variant": names.gather(which), "revenue": values})
    if path.stem == "words":
        frame = frame.with_columns(revenue=values > 15)
    elif path.stem == "gaps":
        frame = frame.with_columns(revenue=pl.when(pl.Series(random.random(rows) > 0.01)).then(values))
    elif path.stem == "wide":
        frame = frame.with_row_index("user").with_columns(
            country=pl.Series(["fr", "de"]).gather(np.arange(rows) % 2)
        )
    elif path.stem == "blocks":
        frame = frame.with_columns(user=np.arange(rows) // options)
    elif path.stem == "columns":
        frame = pl.DataFrame({"old": values, "new": values.shuffle(0)})
    writers = {".csv": frame.write_csv, ".parquet": frame.write_parquet, ".jsonl": frame.write_ndjson}
    writers[path.suffix](path, **dialect(path))


def dialect(path: Path) -> dict[str, object]:
    return {"separator": ";", "decimal_comma": True} if path.stem == "german" else {}


def timed(call: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(name: str, path: Path, keywords: dict[str, object]) -> None:
    def certified() -> object:
        columns = {"setting": "variant", "value": "revenue"}
        return certify(path, direction="maximize", within=0.01, **columns | keywords)

    certified()
    status = Path("/proc/self/status").read_text().splitlines()
    peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1e6
    turns = [(timed(lambda: READERS[path.suffix](path, **dialect(path))), timed(certified)) for _ in range(5)]
    read, ours = np.min(turns, axis=0)
    wall, cpu = ours / read
    print(
        f"| {name} | {read[0]:.2f} s | {ours[0]:.2f} s | {wall:.1f} | {cpu:.1f} | {peak:.2f} GB |", flush=True
    )


def apart(function: Callable[..., None], *arguments: object) -> None:
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()


if __name__ == "__main__":
    print("| Log | Polars reads | Certified | Ratio | Ratio of CPU time | Peak memory |")
    print("|---|---|---|---|---|---|")
    for name, (file, keywords) in CASES.items():
        if sys.argv[2:] and file not in sys.argv[2:]:
            continue
        with tempfile.TemporaryDirectory() as folder:
            apart(write, Path(folder, file), int(sys.argv[1]) if sys.argv[1:] else 10**7)
            apart(measure, name, Path(folder, file), keywords)
