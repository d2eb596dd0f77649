"""A real Dask scheduler and worker processes, on the loopback interface only."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from distributed import Client, LocalCluster

_WORKER = """
import asyncio, sys
from distributed import Worker
async def main():
    async with Worker(sys.argv[1], nthreads=int(sys.argv[2]), host="127.0.0.1", local_directory=sys.argv[3],
                      dashboard=False, dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()
asyncio.run(main())
"""


@contextmanager
def cluster(directory, threads):
    """Yield a client and its two worker processes."""
    root = Path(__file__).parent.parent
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (root / "src", root, root / "tests")))}
    with (
        LocalCluster(
            n_workers=0, host="127.0.0.1", scheduler_port=0, dashboard_address="127.0.0.1:0"
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        command = [sys.executable, "-c", _WORKER, local.scheduler_address, str(threads), str(directory)]
        workers = [subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
