"""Prepares the arguments `where`, `value` and `time` for the source engine."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp
lazy import pyarrow as pa

from sqlmine.backends import Column
from sqlmine.backends.local import use_local_engine
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.cell_types import ORDERING_OPERATORS, VALUE_PATTERN, CellTypes, get_parent_operator
from sqlmine.sources.database import describe_rows
from sqlmine.sources.source_table import SourceTable, is_position, normalize_name
from sqlmine.sources.transaction_items import ExtraColumn
from sqlmine.templates.fragments import TRUE
from sqlmine.workspace import Workspace

_MAX_LISTED_CELLS = 10_000


def resolve_arguments(
    workspace: Workspace, rows: SourceTable, options: Options, extras: Sequence[ExtraColumn]
) -> tuple[Options, Sequence[ExtraColumn]]:
    """Distinguish column names from expressions, and rewrite `where` for an engine that cannot parse text cells."""
    resolved = []
    for extra in extras:
        if extra.form == "expression" and not is_position(extra.text) and (column := rows.find_column(extra.text)):
            resolved.append(replace(extra, text=workspace.engine.quote.quote_name(column.name)))
        elif extra.form == "typed" and not rows.find_column(extra.text) and not re.fullmatch(r"[\w ]+", extra.text):
            resolved.append(replace(extra, form="expression"))
            options = replace(options, tid=tuple(name for name in options.tid if name != extra.text))
        else:
            resolved.append(extra)
    if options.where and not workspace.engine.reads_local_files:
        tree = exp.Paren(this=workspace.engine.quote.parse_tree(options.where, "where", "one SQL expression"))
        for node in list(tree.find_all(exp.Column)):
            use, column = get_parent_operator(node), None if node.parent_select else rows.find_column(node.name)
            if not (column and isinstance(use, ORDERING_OPERATORS)):
                continue
            if rewritten := _rewrite_ordering(workspace, rows, options, column, use):
                use.replace(rewritten)
                options = replace(options, where=tree.this.sql(workspace.engine.quote.dialect))
    return options, resolved


def may_read_tables(workspace: Workspace, texts: Sequence[str]) -> bool:
    """Whether an expression has a subquery, or calls a function that the user may have defined."""
    trees = (workspace.engine.quote.parse_tree(text, "where", "one SQL expression") for text in texts)
    return any(tree.find(exp.Query, exp.Anonymous) for tree in trees)


def _rewrite_ordering(
    workspace: Workspace, rows: SourceTable, options: Options, column: Column, use: exp.Expr
) -> exp.Expr | None:
    """Evaluate `use` locally on the distinct values of a text column. Return None if it needs no rewrite."""
    texts = [part.name for part in use.iter_expressions() if part.is_string]
    if column.kind not in ("text", "other") or column.is_list or not all(re.match(VALUE_PATTERN, t) for t in texts):
        return None
    name = workspace.engine.quote.quote_name(column.name)
    non_null_cells = workspace.render_sql(
        "SELECT $name AS x FROM $rows WHERE $name IS NOT NULL", name=name, rows=rows.from_clause
    )
    # Some drivers report no column types, so inspect a value.
    first_rows = workspace.fetch_all("SELECT x FROM $cells AS c LIMIT 1", cells=non_null_cells)
    if not (first_rows and isinstance(first_rows[0][0], str)):
        return None
    cells = [str(cell) for (cell,) in workspace.fetch_all("SELECT DISTINCT x FROM $cells AS c", cells=non_null_cells)]
    if texts and all(re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in (*texts, *cells)):
        return None  # ISO dates sort correctly as text.
    is_iso = all(re.match(r"\d{4}-\d\d-\d\d|$", cell) for cell in cells)
    operands = [part for part in use.walk() if isinstance(part, exp.Column | exp.Query | exp.Func)]
    node, *other_operands = (part for part in operands if not isinstance(part, exp.Cast))
    if not other_operands:
        with use_local_engine() as engine:
            local = Workspace(engine)
            table = local.upload_rows(pa.table({normalize_name(node.name): cells}))
            types = CellTypes(local, describe_rows(local, table), TRUE, options)
            local_column = engine.quote.quote_name(normalize_name(node.name))
            comparison = use.transform(lambda part: exp.var(local_column) if isinstance(part, exp.Column) else part)
            predicate = types.rewrite_expression(comparison.sql(engine.quote.dialect), "where")
            matches = local.fetch_all("SELECT * FROM $cells WHERE $predicate", cells=table, predicate=predicate)
        if len(matches) <= _MAX_LISTED_CELLS:
            return exp.paren(node.isin(*(cell for (cell,) in matches)) if matches else node.neq(node))
    if is_iso or not any(re.match(VALUE_PATTERN, cell) for cell in cells):
        return None
    raise InputError(
        f"The column {rows.get_label(column)!r} holds text such as {cells[0]!r}, which where would compare as text."
        " Convert it there with CAST or the database's date parser."
    )
