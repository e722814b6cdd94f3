"""The thread pool on which a compiled function runs its kernels."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from sqlmine.errors import EngineError


class TaskPool(ThreadPoolExecutor):
    def __init__(self, thread_count: int, is_interrupted: Callable[[], bool]) -> None:
        super().__init__(thread_count, "sqlmine")
        self.thread_count, self._is_interrupted = thread_count, is_interrupted

    def map_tasks[A, R](self, function: Callable[[A], R], arguments: Iterable[A]) -> Iterator[R]:
        """The results in order. Only a few tasks run ahead, so a caller can stop early."""
        arguments = list(arguments)
        if len(arguments) < 2:
            yield from map(function, arguments)
            return
        for result in self.map(function, arguments, buffersize=4 * self.thread_count):
            if self._is_interrupted():
                raise EngineError("The statement was interrupted.")
            yield result

    def run_tasks[A](self, function: Callable[[A], None], arguments: Iterable[A]) -> None:
        for _ in self.map_tasks(function, arguments):
            pass
