"""The click options that commands share, and those derived from an options class."""

import re
from pathlib import Path
from typing import Any

import click

from sqlmine.measures import MEASURES
from sqlmine.options import Argument, Choice, Options

#: Accepts any text, such as a table name or a URL, and makes the shell complete file names.
_SOURCE_TYPE = click.Path(readable=False)
_HELP_ALL_KEY = "sqlmine.help_all"


class GroupedOption(click.Option):
    """An option that `--help-all` lists under the heading `group`."""

    def __init__(self, *flags: str, group: str = "Output", **settings: Any) -> None:
        super().__init__(flags, **settings)
        self.group = group


def _print_full_help(ctx: click.Context, param: click.Parameter, is_set: bool) -> None:
    if is_set and not ctx.resilient_parsing:
        ctx.meta[_HELP_ALL_KEY] = True
        click.echo(ctx.get_help())
        ctx.exit()


_HELP_ALL_OPTION = click.Option(
    ["--help-all"],
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_full_help,
    help="Show every option and exit.",
)


class GroupedCommand(click.Command):
    """A command whose `--help` lists `common_names` and the options in its examples. `--help-all` adds the rest.

    Without `common_names`, `--help` lists every option.
    """

    def __init__(self, *args: Any, common_names: tuple[str, ...] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        example_names = [flag.replace("-", "_") for flag in re.findall(r"--([\w-]+)", self.help or "")]
        self.common_names = (*common_names, *example_names, "db", "output") if common_names else ()
        self.params = [*self.params, _HELP_ALL_OPTION]
        for parameter in self.params:
            if parameter.name in ("source", "db"):
                parameter.type = _SOURCE_TYPE

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = {option.name: option for option in self.get_params(ctx) if isinstance(option, click.Option)}
        groups = {"Most used": [options.pop(name) for name in self.common_names if name in options]}
        for option in options.values():
            if not isinstance(option, GroupedOption):
                groups.setdefault("Options", []).append(option)
            elif not self.common_names or ctx.meta.get(_HELP_ALL_KEY):
                groups.setdefault(option.group, []).append(option)
        for title, members in groups.items():
            if records := [record for option in members if (record := option.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)


class _FractionType(click.ParamType[float]):
    name = "fraction"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            # Parsing "0.7e-2" gives exactly the float 0.007, whereas 0.7 / 100 has a rounding error.
            return float(f"{value[:-1].strip()}e-2" if str(value).endswith("%") else value)
        except ValueError:
            self.fail(f"{value!r} is not a fraction such as 0.01 or a percentage such as 1%.")


def _parse_bins(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, Any] | None:
    """Parse `age=4` as four bins, `age=18,30` as two edges, and `age=18,` as one edge."""
    bins: dict[str, Any] = {}
    for value in values:
        column, _, numbers = value.rpartition("=")
        try:
            bins[column] = [float(edge) for edge in numbers.rstrip(",").split(",")] if "," in numbers else int(numbers)
        except ValueError:
            raise click.BadParameter(f"{value!r} is not like age=4 or age=18,30,65.") from None
    return bins or None


def drop_unset(arguments: dict[str, Any]) -> dict[str, Any]:
    """Remove the options that are absent from the command line, for which click passes None or ()."""
    return {name: value for name, value in arguments.items() if value not in (None, ())}


def build_options(options_class: type[Options]) -> list[click.Parameter]:
    return [
        _build_option(name.replace("_", "-"), argument)
        for name, argument in options_class.get_accepted_arguments().items()
    ]


def _build_option(flag: str, argument: Argument) -> GroupedOption:
    metavar, help_text = argument.metavar, argument.help
    settings: dict[str, Any] = {"metavar": metavar}
    if isinstance(argument.check, Choice):
        settings = {"type": click.Choice(argument.check.choices)}
    elif metavar == "FLAG":
        flag, settings = f"{flag}/--no-{flag}", {"default": None}
    elif metavar == "COLUMN=BINS":
        settings["callback"] = _parse_bins
        help_text += " Such as age=4 or age=18,30,65."
    elif metavar == "ITEM|SOURCE":
        settings |= {"multiple": True, "callback": lambda ctx, param, values: values[0] if len(values) == 1 else values}
        help_text += " Repeat it for a list."
    elif metavar == "COLUMN|SOURCE":
        settings["callback"] = lambda ctx, param, value: True if value == "True" else value
    elif metavar == "MEASURE":
        settings["shell_complete"] = lambda ctx, param, prefix: [name for name in MEASURES if name.startswith(prefix)]
    else:
        settings["type"] = {"N": int, "NUMBER": float, "FRACTION": _FractionType()}.get(metavar, str)
    if metavar.endswith("SOURCE"):
        settings["type"] = _SOURCE_TYPE
    if metavar in ("ITEM", "COLUMN", "MEASURE", "COLUMN=BINS"):
        settings["multiple"] = True
        help_text += " Repeatable."
    if argument.default and argument.default is not True:
        help_text += f" Default: {argument.default}."
    return GroupedOption(f"--{flag}", group=argument.group, help=help_text, **settings)


DB_OPTION = GroupedOption(
    "--db",
    group="Source",
    metavar="DATABASE",
    help="A DuckDB or SQLite file, or a URL: postgresql://, sc://, or one of SQLAlchemy's.",
)
INTO_OPTION = GroupedOption("--into", metavar="TABLE", help="Save the rows as this table of --db.")
REPLACE_OPTION = GroupedOption("--replace", is_flag=True, help="Let --into replace a table.")
OUTPUT_OPTION = GroupedOption(
    "--output", "-o", type=click.Path(path_type=Path), help="Write a .csv, .parquet or .jsonl file."
)
RESULT_OPTIONS = [
    INTO_OPTION,
    REPLACE_OPTION,
    GroupedOption("--append", is_flag=True, help="Let --into add this run to a history table, with a column mined_at."),
    GroupedOption("--output", "-o", type=OUTPUT_OPTION.type, help="Write a .csv, .xlsx, .parquet or .jsonl file."),
    GroupedOption(
        "--escape-formulas/--no-escape-formulas",
        default=True,
        help="Whether CSV has an apostrophe before text that a spreadsheet would evaluate. Default: it has.",
    ),
    GroupedOption(
        "--format",
        "stdout_format",
        type=click.Choice(["table", "csv", "jsonl"]),
        help="The format of standard output. Default: the first rows as a table on a terminal, else all rows as CSV.",
    ),
    GroupedOption("--verbose", "-v", count=True, help="Show each pass and its counting plan. -vv also logs the SQL."),
]
