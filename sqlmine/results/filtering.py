"""`Result.filter` and `Result.head`: a subset of a result's rows, as a result that owns its tables."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqlmine.errors import InputError, suggest_choice
from sqlmine.execution.description import FILTERS
from sqlmine.execution.lineage import Lineage, hash_path
from sqlmine.execution.publishing import ALL_ITEMSETS_TABLE
from sqlmine.execution.result_table import ResultTable
from sqlmine.execution.run import open_workspace, store_transaction_items
from sqlmine.options import validate_positive_integer, validate_text
from sqlmine.results.filter_predicates import FilterOptions, build_predicate, resolve_labels
from sqlmine.sources.database import get_query_origin
from sqlmine.sources.expressions import may_read_tables
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.visualization.view import ResultView
from sqlmine.workspace import Workspace

_LOWER_IS_BETTER = ("p_value", "rank")


def filter_result(parent: ResultTable, arguments: dict[str, Any]) -> ResultTable:
    options = FilterOptions.parse_arguments(arguments)

    def select_matching_rows(workspace: Workspace) -> Sql:
        resolved = resolve_labels(workspace, parent, options)
        predicates = {
            name: build_predicate(workspace, parent, resolved, name) for name in options.get_changed_arguments()
        }
        select = workspace.render_sql(
            "SELECT * FROM $result AS r WHERE $predicate",
            result=parent.table,
            predicate=syntax.join_conditions(predicates.values()),
        )
        if options.where:
            workspace.engine.get_columns(select)  # Reports an unknown column as an InputError.
            workspace.engine.check_values(select, f"{parent.table.name} AS r", {"where": predicates["where"]})
        return select

    return _store_subset(parent, "filter", options.get_parameters(), select_matching_rows)


def take_head(parent: ResultTable, n: int, by: str | None) -> ResultTable:
    engine, arguments = parent.workspace.engine, dict[str, Any](n=validate_positive_integer("n", n))
    view = ResultView(engine, parent.table, parent.description)
    if by is not None:
        with engine.open_session():
            columns = engine.get_columns(parent.table.name)
        metrics = {
            column.name.lower(): column.name
            for column in columns
            if column.kind in ("integer", "float", "decimal") and column.name not in parent.kind.item_columns
        }
        if not (metric := metrics.get(validate_text("by", by).lower())):
            raise InputError(f"by must be a numeric column, not {by!r}. {suggest_choice(by, metrics.values())}")
        view, arguments["by"] = view.order_by_metric(metric, metric in _LOWER_IS_BETTER), metric
    select = view.build_ordered_select(min(arguments["n"], parent.table.rows))
    return _store_subset(replace(parent, description=view.description), "head", arguments, lambda _: select)


def _store_subset(
    parent: ResultTable, method: str, arguments: dict[str, Any], select_rows: Callable[[Workspace], Sql]
) -> ResultTable:
    """Copy the selected rows and the auxiliary tables of `parent`, so that either result can be closed first."""
    engine, description = parent.workspace.engine.share_connection(), parent.description
    with open_workspace(engine) as (workspace, retained_tables):
        select = select_rows(workspace)
        lineage = parent.lineage | Lineage(parent.loaded_from)
        if (where := arguments.get("where")) and may_read_tables(workspace, [where]):
            origin = get_query_origin(workspace, select)
            lineage |= Lineage(origin.tables, origin.files, tuple(map(hash_path, origin.files)))
        table = engine.run_interruptibly(lambda: workspace.store_table(parent.kind.name, select))
        auxiliary_tables = {
            key: workspace.store_table(key, auxiliary.name)
            for key, auxiliary in parent.retained_tables.items()
            if key != ALL_ITEMSETS_TABLE
        }
        retained_tables += [table, *auxiliary_tables.values()]
        if transaction_items := parent.transaction_items:
            transaction_items = store_transaction_items(workspace, transaction_items)
            retained_tables.append(Table(transaction_items.select, 0))
    step = {"method": method, "arguments": arguments, "input_rows": parent.table.rows, "output_rows": table.rows}
    description = replace(
        description,
        details=description.details | {FILTERS: [*description.filters, step]},
        source_tables=[list(name) for name in lineage.tables],
        source_path_hashes=list(lineage.path_hashes),
    )
    return replace(
        parent,
        workspace=workspace,
        table=table,
        description=description,
        source_files=lineage.files,
        retained_tables=auxiliary_tables,
        transaction_items=transaction_items,
    )
