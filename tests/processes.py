"""Watch the processes that a test has started."""

import time

import psutil


def soon(condition):
    """Whether a condition comes true. A loaded machine is given plenty of time."""
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def has_ended(pid):
    """Whether a process is gone, or is a zombie that nobody has reaped yet."""
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ends_soon(pid):
    return soon(lambda: has_ended(pid))
