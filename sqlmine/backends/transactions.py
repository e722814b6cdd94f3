"""Transaction control for every DB-API driver: sqlmine ends only a transaction that it began."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any, Literal

from sqlmine.backends.wrappers import is_instance
from sqlmine.errors import EngineError

type Status = Literal["idle", "active", "failed"]
type Execute = Callable[[str], object]

#: For each driver: how to read its transaction state, and the values that mean "idle" and "failed".
_STATUS_READERS: tuple[tuple[Callable[[Any], object], object, object], ...] = (
    (lambda con: con.info.transaction_status, 0, 3),  # psycopg, psycopg2
    (lambda con: con.adbc_connection.get_option("adbc.postgresql.transaction_status"), "idle", "inerror"),
    (lambda con: con._transaction_status or b"I", b"I", b"E"),  # pg8000
    (lambda con: con.in_transaction, False, None),  # sqlite3, redshift_connector
    (lambda con: con.transaction_in_progress, False, None),  # oracledb
    (lambda con: con.transaction is not None, False, None),  # trino
    (lambda con: con.session._in_transaction, False, None),  # fakesnow, which lacks CURRENT_TRANSACTION()
)


def get_driver_status(connection: Any) -> Status | None:
    """The transaction status that the driver reports without a query, or None if it reports none."""
    for read_state, idle, failed in _STATUS_READERS:
        with suppress(Exception):  # Another driver lacks the attribute or the option.
            state = read_state(connection)
            return "idle" if state == idle else "failed" if state == failed else "active"
    return None


def guard_transaction(
    connection: Any, execute: Execute, status: Status | None, *, begins: bool = True, has_savepoints: bool = True
) -> AbstractContextManager[object]:
    """A new transaction if `status` is "idle", else a savepoint in the caller's.

    With `begins=False` no BEGIN is sent, and only a transaction that the driver starts implicitly is ended.
    """
    if status == "failed":
        raise EngineError("The connection's transaction has failed. Roll it back first.")
    if status != "idle" and not has_savepoints:
        return nullcontext()
    if is_instance(connection, "psycopg", "Connection"):  # This applies its isolation_level and read_only.
        block: AbstractContextManager[object] = connection.transaction()
        return block
    return _use_transaction(connection, execute, begins) if status == "idle" else use_savepoint(execute)


@contextmanager
def _use_transaction(connection: Any, execute: Execute, begins: bool) -> Iterator[None]:
    autocommit = getattr(connection, "autocommit", getattr(connection, "_autocommit", None))
    is_explicit = begins and autocommit is not False

    def end_transaction(method: str) -> None:
        if is_explicit:
            execute(method.upper())
        if autocommit is not True:
            getattr(connection, method)()

    with revert_on_error(lambda: end_transaction("rollback")):
        if is_explicit:
            execute("BEGIN")
        yield
        end_transaction("commit")


def use_savepoint(execute: Execute) -> AbstractContextManager[None]:
    name = f"SAVEPOINT sqlmine_{secrets.token_hex(4)}"
    return enclose_block(execute, [name], [f"RELEASE {name}"], [f"ROLLBACK TO {name}", f"RELEASE {name}"])


@contextmanager
def enclose_block(
    execute: Execute, begin: Sequence[str], commit: Sequence[str], rollback: Sequence[str]
) -> Iterator[None]:
    """Run the statements of `begin`, the block, and then those of `commit`, or on error those of `rollback`."""
    with revert_on_error(lambda: list(map(execute, rollback))):
        for statement in begin:
            execute(statement)
        yield
        for statement in commit:
            execute(statement)


@contextmanager
def revert_on_error(revert: Callable[[], object]) -> Iterator[None]:
    """Call `revert` if the block raises, also on Ctrl-C. An error of `revert` does not mask the original one."""
    try:
        yield
    except BaseException:
        with suppress(Exception):
            revert()
        raise
