"""Runs the benchmarks and prints their tables. Nothing else should run on the machine meanwhile."""

import argparse
import importlib
import re
from pathlib import Path

from benchmarks.harness import RESULTS_DIRECTORY, ROOT, BenchmarkContext

SECTIONS = sorted(path.stem.removesuffix("_bench") for path in (ROOT / "benchmarks").glob("*_bench.py"))


def format_markdown_table(rows):
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def update_docs(name, table):
    """Replace the text between <!-- name --> and <!-- end --> in each docs page with `table`."""
    table_pattern = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    for page in (ROOT / "docs").glob("*.md"):
        page.write_text(table_pattern.sub(lambda _: table, page.read_text(), count=1))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default all")
    parser.add_argument("--data", type=Path, help="a directory of real data: basket files, or Parquet of (tid, item)")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to check that the benchmarks run")
    parser.add_argument("--update-docs", action="store_true", help="put the tables and charts into docs/")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    if arguments.quick and arguments.update_docs:
        parser.error("the docs take measurements from full runs only")
    RESULTS_DIRECTORY.mkdir(exist_ok=True)
    context = BenchmarkContext(
        arguments.data, arguments.quick, ROOT / "docs" / "images" if arguments.update_docs else RESULTS_DIRECTORY
    )
    for section in arguments.sections or SECTIONS:
        for name, rows in importlib.import_module(f"benchmarks.{section}_bench").run_section(context):
            table = format_markdown_table(rows)
            print(f"\n{name}\n\n{table}", flush=True)
            if arguments.update_docs:
                update_docs(name, table)


if __name__ == "__main__":
    main()
