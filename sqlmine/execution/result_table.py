"""A result's table in the database, with the state that a follow-up run needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqlmine.execution.description import Description
from sqlmine.execution.lineage import Lineage
from sqlmine.extensions.result_kind import ResultKind
from sqlmine.options import SOURCE, Options
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates.fragments import Sql, Table
from sqlmine.templates.quoting import TableName
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class ResultTable:
    workspace: Workspace
    table: Table
    description: Description
    #: The run's source. For a loaded result, a table name or None.
    source: object = None
    source_files: tuple[str, ...] = ()
    #: The fields from here on are not saved.
    options: Options | None = None
    #: Auxiliary tables that extensions retain, by key.
    retained_tables: Mapping[str, Table] = field(default_factory=dict)
    #: The stored transaction items of a source that can be read only once.
    transaction_items: TransactionItems | None = None
    #: The table that a loaded result came from. It is an input of every result derived from this one.
    loaded_from: tuple[TableName, ...] = ()

    @property
    def lineage(self) -> Lineage:
        tables, path_hashes = map(tuple, self.description.source_tables), self.description.source_path_hashes
        return Lineage(tuple(tables), self.source_files, tuple(path_hashes))

    @property
    def kind(self) -> ResultKind:
        return ResultKind.get_by_name(self.description.kind)

    @property
    def per_names(self) -> tuple[str, ...]:
        """The names of the source's grouping columns."""
        return tuple(self.description.parameters.get("per", ()))

    def close(self) -> None:
        self.workspace.close()

    def get_source_arguments(self) -> dict[str, Any]:
        """Return the recorded arguments of the `SOURCE` group."""
        names = [name for name, argument in Options.get_declared_arguments().items() if argument.group == SOURCE]
        return {name: value for name, value in self.description.parameters.items() if name in names}

    def select_rows(self, workspace: Workspace) -> Sql:
        """Select the table in the internal schema: group columns `per1`, `per2`.., and `n` if it has `support`."""
        quote, per = workspace.engine.quote.quote_name, self.description.per
        names = [column.name for column in workspace.engine.get_columns(self.table.name) if column.name not in per]
        groups = [*map(quote, per)] or [Sql("0")]
        columns = [workspace.add_alias(group, f"per{index}") for index, group in enumerate(groups, start=1)]
        columns += map(quote, names)
        if "support" in names:
            columns.append(workspace.add_alias(self.description.build_basket_count_sql(), "n"))
        return workspace.render_sql("SELECT $columns FROM $result AS r", columns=columns, result=self.table)
