"""Sessions, error translation, literals and type names on a DB-API connection."""

import datetime
import decimal
import math
import re
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from typing import Any, ClassVar

import pyarrow as pa
from sqlglot import exp

from sqlmine.backends.redaction import redact_secrets
from sqlmine.backends.sharing import SharedConnection
from sqlmine.backends.transactions import Status, get_driver_status, guard_transaction, use_savepoint
from sqlmine.backends.wrappers import borrow_connection, get_product_name, is_pool
from sqlmine.errors import EngineError, InputError, SqlmineError
from sqlmine.templates.quoting import Quoter
from sqlmine.templates.templates import Dialect

_TYPES = {
    "BIGINT": pa.types.is_integer,
    "DOUBLE": pa.types.is_floating,
    "BOOLEAN": pa.types.is_boolean,
    "DATE": pa.types.is_date,
    "TIMESTAMP": pa.types.is_timestamp,
}


_NEEDS_NO_ESCAPES = re.compile(r"[^'\\$\x00-\x1f]*").fullmatch
_INPUT_ERRORS = re.compile(
    r"ProgrammingError|DataError|no such|unknown|syntax|not.found|not exist|n't exist|denied|be resolved|illegal"
    r"|cannot (parse|convert)|misuse|ambiguous",
    re.IGNORECASE,
)
#: These replace a table in one atomic statement, and have no multi-statement transactions.
WITHOUT_TRANSACTIONS = ("athena", "bigquery", "databricks", "datafusion", "hive", "presto", "spark", "trino")
#: Seconds. A driver may send BEGIN before the status query, so only the transaction's age shows who began it.
#: After a sleep of this length, a transaction of the caller's is always older. With a higher network latency,
#: every transaction is treated as the caller's.
_MIN_TRANSACTION_AGE = 0.1
_IS_NEW_TRANSACTION = (
    "SELECT CAST(timeofday() AS timestamp) BETWEEN CAST(now() AS timestamp)"
    f" AND CAST(now() AS timestamp) + interval '{_MIN_TRANSACTION_AGE} seconds'"
)
#: For drivers that report no transaction status, such as ODBC's.
_IS_IDLE_QUERIES = {
    "postgres": _IS_NEW_TRANSACTION,
    "redshift": _IS_NEW_TRANSACTION,
    "snowflake": "SELECT CURRENT_TRANSACTION() IS NULL",
    "tsql": "SELECT IIF(@@TRANCOUNT = 0, 1, 0)",
}


class RemoteConnection(SharedConnection):
    """`con` is a DB-API connection or a SQLAlchemy engine, whose connection is checked out for each session."""

    #: The DB-API connection, during a session.
    driver_connection: Any = None
    #: The transaction status at the start of the current session.
    status: Status | None = None
    has_arrays: ClassVar[bool] = False
    has_temp_tables: ClassVar[bool] = False
    has_savepoints: ClassVar[bool] = False
    #: Whether a whole session, including its DDL, runs as one transaction.
    is_atomic: ClassVar[bool] = False
    #: The literal for infinity. If None, the largest double represents it.
    infinity: ClassVar[str | None] = None
    #: Overrides of sqlglot's translation, by DuckDB type name.
    type_names: ClassVar[Mapping[str, str]] = {}
    quoter: ClassVar[type[Quoter]] = Quoter

    def __init__(self, con: Any, dialect: str, url: str = "") -> None:
        """`url` is the one that sqlmine connected with, whose secrets no message may show."""
        super().__init__(con)
        if is_pool(con):  # Calls that share a pool use separate connections.
            self._lock = threading.RLock()
        self.dialect, self.quote, self.url = _get_dialect(dialect), self.quoter(dialect), url
        self._opening_quote = self.quote.quote_text("")[:-1]

    @property
    def title(self) -> str:
        return get_product_name(self.dialect.name)

    @contextmanager
    def _guard_session(self) -> Iterator[None]:
        if self.driver_connection is not None:
            with use_savepoint(self.fetch_all) if self.has_savepoints else nullcontext():
                yield
            return
        with borrow_connection(self.con) as self.driver_connection:
            try:
                self.status = self._get_status()
                guard = guard_transaction(
                    self.driver_connection,
                    self.fetch_all,
                    self.status,
                    begins=self.is_atomic,
                    has_savepoints=self.has_savepoints,
                )
                with self._enter_guard(guard):
                    yield
            finally:
                self.driver_connection = None

    @contextmanager
    def _enter_guard(self, guard: AbstractContextManager[object]) -> Iterator[None]:
        """Translate the driver's errors at BEGIN and COMMIT, but no error of the block."""
        with ExitStack() as stack:
            with self.translate_errors():
                stack.enter_context(guard)
            yield
            with self.translate_errors():
                stack.close()

    def _get_status(self) -> Status | None:
        """The caller's transaction status. None if neither the driver nor the database reports it."""
        if status := get_driver_status(self.driver_connection):
            return status
        if is_pool(self.con):
            return None if self.dialect.name in WITHOUT_TRANSACTIONS else "idle"
        if query := _IS_IDLE_QUERIES.get(self.dialect.name):
            if query is _IS_NEW_TRANSACTION:
                time.sleep(_MIN_TRANSACTION_AGE)
            with suppress(SqlmineError):
                return "idle" if self.fetch_one(query)[0] else "active"
        return None

    def _translate_error(self, error: Exception) -> SqlmineError | None:
        if isinstance(error, SqlmineError):
            return None
        cause = redact_secrets(" ".join(str(error).split()[:80]) or type(error).__name__, self.url)
        is_bad_input = _INPUT_ERRORS.search(f"{type(error).__name__} {cause}")
        return (InputError if is_bad_input else EngineError)(f"{self.title}: {cause}")

    def format_literal(self, value: Any) -> str:
        if isinstance(value, str) and _NEEDS_NO_ESCAPES(value):  # Fast path: sqlglot would dominate a save's time.
            return f"{self._opening_quote}{value}'"
        if value is None or type(value) is int:
            return "NULL" if value is None else str(value)
        if isinstance(value, bool):
            return exp.convert(value).sql(self.dialect.name)
        if isinstance(value, float):
            if math.isinf(value):
                return ("-" if value < 0 else "") + (self.infinity or repr(sys.float_info.max))
            # Without an exponent it would be read as a decimal.
            return "NULL" if math.isnan(value) else f"{value:.16e}"
        if isinstance(value, decimal.Decimal):
            return format(value, "f")
        if isinstance(value, datetime.date):
            return f"CAST({self.quote.quote_text(str(value))} AS {self.get_type_name(pa.scalar(value).type)})"
        return self.quote.quote_text(str(value))

    def get_type_name(self, arrow_type: pa.DataType) -> str:
        if pa.types.is_decimal(arrow_type) or arrow_type == pa.uint64():
            name = f"DECIMAL({getattr(arrow_type, 'precision', 20)}, {getattr(arrow_type, 'scale', 0)})"
        else:
            name = next((name for name, test in _TYPES.items() if test(arrow_type)), "TEXT")
        return self.type_names.get(name) or exp.DataType.build(name, dialect="duckdb").sql(self.dialect.name)


@cache
def _get_dialect(name: str) -> Dialect:
    return Dialect(name, {})
