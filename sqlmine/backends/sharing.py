"""Connection sharing: locks, transaction guards and reference counts for a connection with several users."""

import copy
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any, Self

from sqlmine.backends.executor import StatementExecutor

_locks: weakref.WeakValueDictionary[Hashable, threading.RLock] = weakref.WeakValueDictionary()
_registry_lock = threading.Lock()


def get_lock(key: Hashable) -> threading.RLock:
    """The process-wide lock for `key`. It lives as long as a caller references it."""
    with _registry_lock:
        return _locks.setdefault(key, threading.RLock())


class _Resources(ExitStack):
    """The cleanup callbacks of a connection, and the number of results that use it."""

    ref_count = 1


class SharedConnection(StatementExecutor):
    #: True for an in-memory database that is closed with its last result.
    is_private = False

    def __init__(self, con: Any) -> None:
        self.con = con
        self.statements = []
        self._resources = _Resources()
        self._lock = get_lock(id(con))

    @contextmanager
    def open_session(self) -> Iterator[None]:
        """Lock the connection for the block, and restore its state afterwards."""
        with self._lock, self._guard_session():
            yield

    def _guard_session(self) -> AbstractContextManager[None]:
        """Protect the caller's transaction during a session."""
        return self.translate_errors()

    def is_in_transaction(self) -> bool:
        """Whether a rollback may still undo the next statement."""
        return True

    def use_snapshot(self) -> AbstractContextManager[None]:
        """If `rereads_tables` is set, all statements in the block read one snapshot."""
        return nullcontext()

    def check_values(
        self, select: str, from_clause: str = "", expressions: Mapping[str, str | None] | None = None
    ) -> None:
        """Raise early for an invalid value in `select` that would otherwise abort the caller's transaction.

        `expressions` maps argument names to the user's SQL over `from_clause`, with the filter first.
        """

    def share_connection(self) -> Self:
        """Add a reference to the connection, with a separate statement log."""
        with self._lock:
            shared = copy.copy(self)
            shared.statements = []
            self._resources.ref_count += 1
        return shared

    def release_connection(self) -> None:
        with self._lock:
            self._resources.ref_count -= 1
            if self._resources.ref_count == 0:
                self._resources.close()

    def on_release(self, close: Callable[[], object]) -> Self:
        """Call `close` when the last reference is released."""
        self._resources.callback(close)
        return self
