"""Builds a command from a public function or method and its options class."""

from collections.abc import Callable
from typing import Any

import click

from sqlmine.commands.output import OutputTarget
from sqlmine.commands.parameters import DB_OPTION, RESULT_OPTIONS, GroupedCommand, build_options, drop_unset
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.results.loading import load
from sqlmine.results.result import Result


def build_source_command(
    name: str, function: Callable[..., Result], options_class: type[Options], help: str
) -> click.Command:
    """Build a command that calls `function(SOURCE, con, **arguments)`."""

    def run_command(source: str, db: str | None, **arguments: Any) -> None:
        target = OutputTarget(db, arguments)
        arguments = drop_unset(arguments)
        with function(source, target.connect(db, options_class.parse_arguments(arguments)), **arguments) as result:
            target.write_result(result)

    return _build_command(name, run_command, [click.Argument(["source"])], options_class, help)


def build_method_command(name: str, options_class: type[Options], source: click.Argument, help: str) -> click.Command:
    """Build a command that loads the result SAVED and calls its method `name`."""

    def run_command(saved: str, db: str | None, **arguments: Any) -> None:
        target = OutputTarget(db, arguments)
        with load(saved, target.connect(require_database(db), Options())) as parent:
            if not hasattr(parent, name):
                raise InputError(f"{saved!r} holds {parent._open_table.kind.plural}, which this command does not take.")
            with getattr(parent, name)(**drop_unset(arguments)) as result:
                target.write_result(result)

    return _build_command(name.replace("_", "-"), run_command, [click.Argument(["saved"]), source], options_class, help)


def require_database(db: str | None) -> str:
    if not db:
        raise InputError("--db is needed: the database that the result was saved in.")
    return db


def _build_command(
    name: str, callback: Callable[..., None], positionals: list[click.Argument], options_class: type[Options], help: str
) -> click.Command:
    parameters = [*positionals, DB_OPTION, *build_options(options_class), *RESULT_OPTIONS]
    return GroupedCommand(
        name, callback=callback, params=parameters, help=help, common_names=options_class.common_arguments
    )
