"""Appends the declared arguments of a public function to its docstring."""

import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from sqlmine.options import Options

_POSITIONAL_HELP = {
    "source": "A table or view name, a SELECT, a relation, a file or glob, a frame, or a list of baskets.",
    "con": "A DuckDB connection or file, a SparkSession, a SQLAlchemy engine, connection or URL, an Ibis backend,"
    " or a DB-API connection such as psycopg's. Default: a private DuckDB.",
}


def document_arguments[Function: Callable[..., Any]](
    options_class: type[Options], positional_help: Mapping[str, str] = _POSITIONAL_HELP
) -> Callable[[Function], Function]:
    def append_arguments(function: Function) -> Function:
        help_texts = {**positional_help} | {
            name: argument.help for name, argument in options_class.get_accepted_arguments().items()
        }
        lines = (textwrap.fill(f"{name}: {text}", 96, subsequent_indent="    ") for name, text in help_texts.items())
        function.__doc__ = f"{function.__doc__}\n\nArgs:\n" + textwrap.indent("\n".join(lines), "    ")
        return function

    return append_arguments
