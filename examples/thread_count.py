"""How many threads compress this data fastest, on this machine?

The trials are real timings, so the answer is yours alone. They run in shuffled blocks (`paired=True`), which
keeps a machine that warms up or gets busy from favouring any one thread count.
"""

import os
import random
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import nearbest

CHUNKS = [random.Random(number).randbytes(10_000).hex().encode() for number in range(64)]


def milliseconds(threads, seed):
    """One timing. Nothing here is random, so the block's seed goes unused."""
    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(zlib.compress, CHUNKS))
    return 1000 * (time.perf_counter() - start)


result = nearbest.minimize(
    milliseconds,
    range(1, 2 * (os.cpu_count() or 1) + 1),
    within="10%",
    shape="unimodal",  # more threads help, and then they hurt
    paired=True,
    rarest=0.05,  # run often enough to meet a stall that strikes one time in twenty
    max_time="40s",
)
print(result)
