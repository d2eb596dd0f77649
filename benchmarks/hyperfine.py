"""Wall time beside hyperfine, on real commands: `python -m benchmarks.hyperfine`.

Both run with their defaults, in turn. It needs hyperfine, zstd, lz4, gzip and xz, and a quiet machine.
"""

import argparse
import json
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

COMPRESSORS = ["zstd -c f", "lz4 -c f", "gzip -c f", "xz -c f"]
LEVELS, WINDOWS = "1,3,5,7,9,12,15,17", "20,23,27"
GRID = "zstd -{level} --long={window} -c f"
JOBS = {
    "four compressors": (COMPRESSORS, COMPRESSORS),
    "24 settings of zstd": (
        [GRID, "--list", f"level={LEVELS}", "--list", f"window={WINDOWS}"],
        [GRID, "-L", "level", LEVELS, "-L", "window", WINDOWS],
    ),
}


def timed(command, folder):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return time.perf_counter() - start, done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1, help="of Python's own sources, to compress")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    sources = b"".join(path.read_bytes() for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    print("| Job | hyperfine, s | nearbest, s | Ratio | Trials | Pick |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "f").write_bytes(sources[: round(arguments.megabytes * 1e6)])
        for name, (ours, theirs) in JOBS.items():
            for _ in range(arguments.runs):
                other, _ = timed(["hyperfine", *theirs], folder)
                own, printed = timed([sys.executable, "-m", "nearbest", "run", *ours, "--json"], folder)
                result = json.loads(printed)
                pick = result["best"] if result["certified"] else "not certified"
                cells = f"{other:.1f} | {own:.1f} | {own / other:.2f} | {result['trials']} | {pick}"
                print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
