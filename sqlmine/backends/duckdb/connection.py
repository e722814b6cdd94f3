"""Opens a DuckDB database for a run, with a memory limit and a private temp directory."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import duckdb

from sqlmine.backends.redaction import redact_secrets
from sqlmine.errors import InputError, suggest_choice
from sqlmine.templates.quoting import Quoter


def open_database(
    path: str | None, memory_limit: int | None, read_only: bool
) -> tuple[duckdb.DuckDBPyConnection, Callable[[], None]]:
    """Return the connection and its close callback."""
    con = duckdb.connect() if path is None else _open_file(Path(path).expanduser(), read_only)
    temp_directory = tempfile.mkdtemp(prefix="sqlmine-")
    remove_temp_directory = weakref.finalize(con, shutil.rmtree, temp_directory, ignore_errors=True)

    def is_only_connection() -> bool:
        # Connections of one process to one file share their global settings.
        return con.execute("FROM duckdb_connection_count()").fetchall() == [(1,)]

    def close_database() -> None:
        is_shared = False
        with suppress(duckdb.Error):
            is_shared = sets_globals and not is_only_connection()
        con.close()
        if is_shared:  # Other connections still spill there, so remove it at process exit.
            remove_temp_directory.detach()
            weakref.finalize(duckdb, shutil.rmtree, temp_directory, ignore_errors=True)
        remove_temp_directory()

    if sets_globals := is_only_connection():
        con.execute(f"SET temp_directory = {Quoter('duckdb').quote_text(temp_directory)}")
        if memory_limit:
            con.execute(f"SET memory_limit = '{memory_limit}B'")
    return con, close_database


def _open_file(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    redacted_path = redact_secrets(str(path), str(path))
    if not path.is_file():
        candidates = [file.name for pattern in ("*.duckdb", "*.db") for file in path.parent.glob(pattern)]
        hint = suggest_choice(path.name, candidates) if candidates else "sqlmine never creates one."
        raise InputError(f"There is no DuckDB database at {redacted_path!r}. {hint}")
    if not read_only and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        # Another reader makes the file unwritable too, and mining needs no write access.
        with suppress(duckdb.Error):
            return duckdb.connect(str(path))
    try:
        return duckdb.connect(str(path), read_only=True)
    except duckdb.Error as error:
        if re.search("set lock on file|used by another process", str(error)):
            cause = "another process has locked it. Close that process, or mine on its connection."
        else:
            cause = " ".join(str(error).split())
        raise InputError(f"Cannot open {redacted_path!r}: {cause}") from error
