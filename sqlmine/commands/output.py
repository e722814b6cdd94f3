"""Sends a result to a table, a file or standard output, and its summary to standard error."""

import logging
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

from sqlmine.backends import Engine
from sqlmine.errors import InputError
from sqlmine.execution import run
from sqlmine.options import Options
from sqlmine.results import files, saving
from sqlmine.results.result import Result
from sqlmine.visualization import display
from sqlmine.visualization.text import sanitize_text


class OutputTarget:
    """The destination of a result. It is validated before mining, so that an invalid target fails early."""

    def __init__(self, db: str | None, arguments: dict[str, Any]) -> None:
        """Remove the values of `RESULT_OPTIONS` from `arguments`, and validate them."""
        self.into, self.replace, self.append, self.output, self.stdout_format, self.verbose = (
            arguments.pop(name) for name in ("into", "replace", "append", "output", "stdout_format", "verbose")
        )
        self.escape_formulas = arguments.pop("escape_formulas")
        if self.into and not db:
            raise InputError("--into needs --db, the database to save in. For a file, use --output.")
        if (self.replace or self.append) and not self.into:
            raise InputError(f"--{'replace' if self.replace else 'append'} needs --into.")
        if self.output:
            files.infer_file_format(self.output, allow_workbook=True)
            files.check_output_path(self.output)
        if self.verbose > 1:
            logging.getLogger("sqlmine").addHandler(_StderrHandler())
            logging.getLogger("sqlmine").setLevel(logging.DEBUG)

    def connect(self, db: str | None, options: Options) -> Engine:
        engine = run.connect_engine(db, None, options, read_only=not self.into)
        if self.into:
            with run.open_workspace(engine):
                saving.check_target_table(engine, self.into, self.replace, self.append)
        return engine

    def write_result(self, result: Result) -> None:
        if self.into:
            result.save(self.into, self.replace, self.append)
        if self.output:
            result.write(self.output, self.escape_formulas)
        stdout_format = self.stdout_format
        if not (stdout_format or self.into or self.output):
            stdout_format = "table" if sys.stdout.isatty() else "csv"
        if stdout_format == "table":
            click.echo(display.format_rows(result._view))
        elif stdout_format:
            _print_rows(result, stdout_format, self.escape_formulas)
        if self.verbose:
            print_message(display.format_passes(result._view.description.passes))
        print_message(result.summary)
        for verb, target in (("Saved", self.into), ("Wrote", self.output)):
            if target:
                print_message(f"{verb} {target}.")


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_message(record.getMessage())


def _print_rows(result: Result, stdout_format: str, escape_formulas: bool) -> None:
    with tempfile.TemporaryDirectory(prefix="sqlmine-") as temp_directory:
        path = Path(temp_directory) / f"rows.{stdout_format}"
        files.write_view(result._view, path, escape_formulas)
        with path.open("rb") as rows:
            if sys.stdout.isatty():
                for line in rows:
                    click.echo(sanitize_text(line.decode().rstrip("\n")))
            else:
                shutil.copyfileobj(rows, sys.stdout.buffer)
                sys.stdout.flush()


def print_message(text: str) -> None:
    click.echo("\n".join(map(sanitize_text, text.split("\n"))), err=True)
