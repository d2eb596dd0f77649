"""Watch the processes that a test has started."""

import subprocess
import time


def ends_soon(pid):
    """Whether a process is gone, or is a zombie that nobody has reaped yet."""
    for _ in range(200):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        if state.strip()[:1] in ("", "Z"):
            return True
        time.sleep(0.05)
    return False
