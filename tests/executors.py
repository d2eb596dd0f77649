"""An executor with no threads."""

from concurrent.futures import BrokenExecutor, Executor, Future


class Immediate(Executor):
    """Runs each call at once, except that it loses every `lose`th."""

    def __init__(self, lose=0):
        self._lose, self._calls = lose, 0

    def submit(self, function, *arguments):
        future, self._calls = Future(), self._calls + 1
        if self._lose and self._calls % self._lose == 0:
            future.set_exception(BrokenExecutor("the worker is gone"))
        else:
            future.set_result(function(*arguments))
        return future
