"""Selects the reader for a path, a glob or a URL."""

import csv
import glob
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from sqlmine.backends.redaction import redact_secrets
from sqlmine.errors import EngineError, InputError
from sqlmine.options import Options
from sqlmine.sources import csv_reader, excel, file_discovery, json_lines
from sqlmine.sources.database import describe_rows
from sqlmine.sources.file_discovery import PARQUET_SUFFIXES
from sqlmine.sources.source_table import Origin, SourceTable, normalize_name
from sqlmine.sources.text_files import TextFile, get_suffix, quote_path
from sqlmine.templates.fragments import Sql
from sqlmine.workspace import Workspace

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".basket", ".data")


def looks_like_path(text: str) -> bool:
    has_known_suffix = get_suffix(Path(text)) in (*PARQUET_SUFFIXES, *_JSON_SUFFIXES, *_EXCEL_SUFFIXES, *_TEXT_SUFFIXES)
    return has_known_suffix or "/" in text or bool(glob.glob(glob.escape(text)))  # noqa: PTH207


def read_files(workspace: Workspace, pattern: str, options: Options, temp_directory: Path) -> SourceTable:
    if not file_discovery.is_url(pattern):
        base, paths, skipped = file_discovery.list_local_files(pattern)
        rows = _read_local(workspace, base, paths, options, temp_directory)
        notes = [
            f"Skipped {len(skipped):,} hidden or non-Parquet file(s), such as {path.name!r}." for path in skipped[:1]
        ]
        origin = Origin(files=tuple(str(path.resolve()) for path in paths), notes=tuple(notes))
        return replace(rows, origin=origin + rows.origin)
    urls = {url: Path(urlsplit(url).path) for url in file_discovery.list_remote_files(workspace, pattern)}
    if all(get_suffix(path) in PARQUET_SUFFIXES for path in urls.values()):
        relation = workspace.engine.run_statement(
            "-- a URL", lambda _: workspace.engine.con.read_parquet(list(urls), union_by_name=True)
        )
        return describe_rows(workspace, workspace.upload_rows(relation))
    # Other formats are scanned several times, so download them once.
    paths = [Path(tempfile.mkdtemp(dir=temp_directory), path.name or "download") for path in urls.values()]
    for url, path in zip(urls, paths, strict=True):
        if not (blobs := file_discovery.fetch_with_url(workspace, "SELECT content FROM read_blob(?)", url)):
            raise InputError(f"There is no file {url!r}.")
        if len(blobs) > 1:
            raise InputError(f"{url!r} matches several files. Put the wildcard in its path, as *.")
        path.write_bytes(blobs[0][0])
    return _read_local(workspace, temp_directory, paths, options, temp_directory)


def _read_local(
    workspace: Workspace, base: Path, paths: list[Path], options: Options, temp_directory: Path
) -> SourceTable:
    suffixes = {get_suffix(path) for path in paths}
    if all(map(file_discovery.is_parquet, paths)):
        return _read_parquet(workspace, base, paths)
    if suffixes <= set(_EXCEL_SUFFIXES):
        sheets = [excel.convert_to_csv(path, options, temp_directory) for path in paths]
        return csv_reader.read_csv(workspace, sheets, replace(options, separator=","))
    is_json = suffixes <= set(_JSON_SUFFIXES)
    if not is_json and suffixes & {*PARQUET_SUFFIXES, *_JSON_SUFFIXES, *_EXCEL_SUFFIXES}:
        raise InputError(f"The source matches files of several formats: {', '.join(sorted(suffixes))}.")
    read_text = json_lines.read_json if is_json else csv_reader.read_csv
    return read_text(workspace, [TextFile.open(path, options, temp_directory) for path in paths], options)


def _read_parquet(workspace: Workspace, base: Path, paths: list[Path]) -> SourceTable:
    """Read Parquet files, with Hive partition columns only from `base` and the directories below it."""

    def scan_files(columns: list[Sql], is_hive: bool = False) -> SourceTable:
        names = [quote_path(workspace, path) for path in paths]
        select = workspace.render_template(
            "sources/parquet_files", columns=[Sql("*"), *columns], paths=names, is_hive=is_hive
        )
        return describe_rows(workspace, select, "source", rereadable=True)

    directories = [path.relative_to(base.parent).parent.parts for path in paths]
    keys, *other_keys = ([part.partition("=")[0] for part in parts if "=" in part] for parts in directories)
    if "=" not in str(base):
        return scan_files([], is_hive=bool(keys) and all(other == keys for other in other_keys))
    # hive_partitioning would use the entire path, and override the columns in the files.
    file_columns, quote = set(map(normalize_name, scan_files([]).labels)), workspace.engine.quote
    value = "nullif(nullif(url_decode(regexp_extract(filename, $key_pattern, 1)), ''), '__HIVE_DEFAULT_PARTITION__')"
    columns = []
    for key in dict.fromkeys(keys):
        if normalize_name(key) not in file_columns:
            key_pattern = quote.quote_text(rf".*[/\\]{re.escape(key)}=([^/\\]*)[/\\]")
            columns.append(
                workspace.add_alias(workspace.render_sql(value, key_pattern=key_pattern), quote.quote_name(key))
            )
    rows = scan_files(columns)
    return replace(rows, untyped=rows.columns[len(rows.columns) - len(columns) :])


@contextmanager
def translate_errors(source: object, options: Options) -> Iterator[None]:
    """Translate errors from reading `source` to an InputError that names the file and the cause."""
    name = str(source)
    try:
        yield
    except (UnicodeError, OSError, EOFError, zlib.error, csv.Error, InputError, EngineError) as error:
        message = str(error)
        if isinstance(error, UnicodeError) or re.search("(?i)invalid (unicode|utf-8)", message):
            message = (
                f"{name!r} is not in the encoding {options.encoding}."
                " Pass the one it was saved in as encoding= (--encoding)."
                " The program that exported it has that setting."
            )
        elif file_discovery.is_url(name) and re.search("(?i)extension", message):
            message = f"Cannot read {name!r}. Install the extension that it needs, or download the file. {message}"
        elif not isinstance(error, InputError | EngineError):
            message = f"Cannot read {name!r}: {message}"
        elif re.match(r"(Invalid Input|IO|HTTP) Error: (?!.*space)", message):
            message = f"Cannot read {name!r}: {message.partition(': ')[2]}"
        elif not file_discovery.is_url(name):
            raise
        if file_discovery.is_url(name):
            query = urlsplit(name).query
            message = redact_secrets(message.replace(query, "***") if query else message, name)
            raise InputError(message) from None  # The original exception contains the secrets.
        raise InputError(message) from error
