"""DuckDB does not poll for Ctrl-C in a long task, so statements run in a thread that the caller can interrupt."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

import duckdb


class Worker(ThreadPoolExecutor):
    def __init__(self, con: duckdb.DuckDBPyConnection) -> None:
        super().__init__(1)
        self._con = con
        self._caller = threading.current_thread()
        self.is_interrupted = False

    def run_task[T](self, work: Callable[[], T]) -> T:
        """A thread switch costs a tenth of a small statement, so `work` may run many statements."""
        if threading.current_thread() is not self._caller:
            return work()
        future = self.submit(work)
        try:
            # On Windows, Ctrl-C does not end a wait that has no timeout.
            while wait([future], timeout=0.1).not_done:
                pass
            return future.result()
        except KeyboardInterrupt:
            self.is_interrupted = True
            while wait([future], timeout=0.01).not_done:
                if self.is_interrupted:
                    self._con.interrupt()
            raise
        finally:
            self.is_interrupted = False

    def run_statement[T](self, execute: Callable[[], T]) -> T:
        """Ctrl-C cancels one statement, but not the cleanup statements after it."""

        def execute_and_check_interrupt() -> T:
            try:
                return execute()
            finally:
                if self.is_interrupted:
                    self.is_interrupted = False
                    raise KeyboardInterrupt

        return self.run_task(execute_and_check_interrupt)
