"""The `sqlmine` entry point: the list of commands, and the mapping from exceptions to exit codes."""

import io
import logging
import signal
import sys
import traceback

import click

from sqlmine import __version__
from sqlmine.cli.completion import completion_command
from sqlmine.commands.output import print_message
from sqlmine.errors import InputError, SqlmineError
from sqlmine.features.companions.command import companions_command
from sqlmine.features.compare.command import compare_command
from sqlmine.features.discover.command import discover_command
from sqlmine.features.filter.command import filter_command
from sqlmine.features.generate.command import generate_command
from sqlmine.features.patterns.command import itemsets_command, rules_command
from sqlmine.features.recommender import command as recommender
from sqlmine.features.recount.command import recount_command
from sqlmine.features.report.command import report_command
from sqlmine.features.sequential_rules.command import sequential_rules_command
from sqlmine.features.substitutes.command import substitutes_command
from sqlmine.features.to_sql.command import sql_command
from sqlmine.features.transactions.command import describe_command

#: In the order of `sqlmine --help`.
COMMANDS = [
    describe_command,
    discover_command,
    rules_command,
    companions_command,
    substitutes_command,
    itemsets_command,
    compare_command,
    recommender.evaluate_command,
    recommender.evaluate_next_basket_command,
    filter_command,
    generate_command,
    recommender.recommend_command,
    recommender.recommend_next_basket_command,
    recommender.recommender_command,
    recount_command,
    report_command,
    sequential_rules_command,
    sql_command,
    completion_command,
]


class _OrderedGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_OrderedGroup,
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="sqlmine")
def cli() -> None:
    """Find what is bought together, by SQL inside the database that holds the orders.

    \b
    Start with the significant bundles, or with the 100 most frequent rules:
      sqlmine discover orders.csv --tid order_id --item product
      sqlmine rules orders.csv --tid order_id --item product

    \b
    Most people need only these options:
      --tid COLUMN     the column that identifies a basket
      --item NAME      the column of items
      --labels COLUMN  a column of names, where the items are codes
      --db DATABASE    the database, where the source is a table and not a file
      --output FILE    write every row to a .csv, .xlsx, .parquet or .jsonl file

    COMMAND --help shows a command's common options, and COMMAND --help-all shows all of them.
    """


def main() -> None:
    # SIGTERM and SIGHUP raise KeyboardInterrupt, so that cleanup runs. An ignored signal (nohup) stays ignored.
    for signal_number in signal.Signals:
        if signal_number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(signal_number) is signal.SIG_DFL:
            signal.signal(signal_number, signal.default_int_handler)
    # A pipe on Windows is cp1252, which cannot encode the rule arrow or non-Latin item names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # A glob is one source, which click on Windows would expand into several arguments.
        sys.exit(cli.main(prog_name="sqlmine", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        message, exit_code = error.format_message(), 2
    except click.Abort, KeyboardInterrupt:
        message, exit_code = "interrupted.", 130
    except SqlmineError as error:
        message, exit_code = str(error), 2 if isinstance(error, InputError) else 1
    except Exception as error:
        logging.getLogger("sqlmine").debug("%s", traceback.format_exc())
        message, exit_code = f"{type(error).__name__}: {error} (-vv shows the traceback).", 1
    print_message(f"sqlmine: {message}")
    sys.exit(exit_code)
