"""Resolves a path, a glob or a URL to a list of files."""

import glob
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any

from sqlmine.errors import EngineError, InputError, suggest_choice
from sqlmine.workspace import Workspace

PARQUET_SUFFIXES = (".parquet", ".pq")
#: For each table format whose files include deleted rows: its marker glob, its name and its Python package.
_TABLE_FORMATS = {
    "_delta_log/*": ("a Delta Lake", "deltalake"),
    "metadata/*.metadata.json": ("an Iceberg", "pyiceberg"),
    ".hoodie/*": ("a Hudi", "hudi"),
}


def is_url(text: str) -> bool:
    return bool(re.match(r"[a-zA-Z][\w+]+://", text))


def is_parquet(path: Path) -> bool:
    """Detect Parquet by suffix or magic number, since Hive and Spark write files with arbitrary names."""
    if path.suffix.lower() in PARQUET_SUFFIXES or not path.is_file():
        return path.suffix.lower() in PARQUET_SUFFIXES
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"


def list_local_files(pattern: str) -> tuple[Path, list[Path], list[Path]]:
    """Return the base directory of `pattern`, the files to read, and the skipped files."""
    path = Path(pattern).expanduser().absolute()
    if path.is_dir():
        # Deduplicate files that are reachable through several symlinks.
        linked = sorted(path.rglob("*", recurse_symlinks=True), key=lambda file: -len(file.parts))
        base, matches = path, list({file.resolve(): file for file in linked}.values())
    elif path.exists():
        return path, [path], []
    else:
        expanded = Path(pattern).expanduser()
        base = Path(*takewhile(lambda part: not glob.has_magic(part), expanded.parts)).absolute()
        matches = [Path(file).absolute() for file in glob.glob(str(expanded), recursive=True)]  # noqa: PTH207
    for directory in {directory for file in matches for directory in file.parents}:
        _check_table_format(str(directory), lambda marker: glob.glob(marker, root_dir=directory))  # noqa: B023, PTH207
    visible = [f for f in matches if not f.is_dir() and not _is_hidden(f.relative_to(base), path.is_dir())]
    if files := sorted(filter(is_parquet, visible) if path.is_dir() else visible):
        return base, files, sorted(f for f in set(matches) - set(files) if f.is_file() and f.stat().st_size)
    if path.is_dir():
        raise InputError(f"The directory {pattern!r} holds no Parquet files. For others, pass a glob such as '*.csv'.")
    sibling_names = [file.name for file in path.parent.glob(f"*{glob.escape(path.suffix)}")] if path.suffix else []
    raise InputError(
        f"There is no file {pattern!r}. {suggest_choice(path.name, sibling_names) if sibling_names else ''}".strip()
    )


def list_remote_files(workspace: Workspace, url: str) -> list[str]:
    # A question mark starts a query only over HTTP, or before key=value.
    location = re.sub(r"\?.*" if url.startswith("http") else r"\?\w+=.*", "", url)
    if not glob.has_magic(location.split("/", 3)[-1]):
        return [url]
    base = "/".join(takewhile(lambda part: not glob.has_magic(part), location.split("/")))
    matches = [file for (file,) in fetch_with_url(workspace, "FROM glob(?)", url)]
    parents = {"/".join(parts[:n]) for parts in (file.split("/") for file in matches) for n in range(3, len(parts))}
    for parent in sorted(p for p in parents if not p.endswith("/") and "=" not in p.removeprefix(base)):
        with suppress(EngineError):  # Listing a directory above the glob may be denied.
            _check_table_format(parent, lambda marker: fetch_with_url(workspace, "FROM glob(?)", f"{parent}/{marker}"))  # noqa: B023
    if files := sorted(file for file in matches if not _is_hidden(PurePath(file.removeprefix(base)), False)):
        return files
    raise InputError(f"There is no file {url!r}.")


def fetch_with_url(workspace: Workspace, select: str, url: str) -> list[tuple[Any, ...]]:
    """Run `select` with `url` as a bound parameter, which keeps its secrets out of the statement log."""
    return list(workspace.engine.run_statement(select, lambda sql: workspace.engine.con.execute(sql, [url]).fetchall()))


def _check_table_format(directory: str, glob_marker: Callable[[str], Iterable[object]]) -> None:
    for marker, (name, library) in _TABLE_FORMATS.items():
        if any(glob_marker(marker)):
            raise InputError(
                f"{directory!r} is {name} table, whose files also hold deleted and old rows. Open it with the package"
                f" {library} and pass its Arrow table, or pass con= with a database that has it as a table."
            )


def _is_hidden(path: PurePath, is_directory_source: bool) -> bool:
    """Whether `path` is a staging or log file, with a leading dot or underscore. A glob's `_sales.csv` is data."""
    parts = path.parts if is_directory_source or not path.suffix else path.parent.parts
    return any(part.startswith((".", "_")) and "=" not in part for part in parts)
