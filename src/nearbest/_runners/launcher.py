"""A small process that starts a program and reports its peak memory: `launcher.py FD PROGRAM ARGUMENTS`.

The system counts in a program's peak the memory of the process that started it. Started by nearbest, with
its libraries loaded, every small program would seem to be as large as nearbest.

It writes to FD the exit status, wall seconds, processor seconds and bytes, or else one error number.
"""

import os
import signal
import sys
import time


def launch(figures: int, words: list[str]) -> None:
    os.set_inheritable(figures, False)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would too
        signal.signal(number, signal.SIG_DFL)
    os.get_exec_path()  # its first call loads a module, which must not be timed
    started = time.perf_counter()
    child = os.fork()
    if child == 0:
        try:
            os.execvp(words[0], words)
        except OSError as error:
            os.write(figures, str(error.errno).encode())
        finally:
            os._exit(127)
    _, ending, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - started
    if os.fstat(figures).st_size == 0:
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        status = os.waitstatus_to_exitcode(ending)
        os.write(figures, f"{status} {seconds} {usage.ru_utime + usage.ru_stime} {peak}".encode())


if __name__ == "__main__":
    launch(int(sys.argv[1]), sys.argv[2:])
