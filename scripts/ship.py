"""The job that `make demo` times: gzip some of Python's own sources and send them over a slow link.

Usage: python ship.py LEVEL. The compression is real, and the link is a wait of as long as the bytes need.
"""

import os
import sys
import time
import zlib

BYTES_A_SECOND = 1_000_000  # 8 Mbit/s
GZIP = 31  # zlib's code for the gzip format

# Importing pathlib would take as long as the compression does.
with open(os.__file__.removesuffix("os.py") + "argparse.py", "rb") as file:  # noqa: PTH123
    sources = file.read()
time.sleep(len(zlib.compress(sources, int(sys.argv[1]), GZIP)) / BYTES_A_SECOND)
