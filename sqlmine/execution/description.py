"""A result's metadata. `results/saved_format.py` serializes it."""

from dataclasses import dataclass, field
from typing import Any

from sqlmine.mining import Pass, SourceStatistics
from sqlmine.templates.fragments import Sql

#: The parameters that hold a user's SQL.
SQL_PARAMETERS = ("where", "value", "time")
#: Replaces a text literal in a saved description. It is not valid SQL, so a masked expression cannot run.
MASK = "<masked>"
#: The key of `Description.filters` in `Description.details`.
FILTERS = "filters"
#: The key in a recount's `Description.details` of its parent's `get_run_scope()`.
PREVIOUS_RUN = "previous_run"


@dataclass(frozen=True)
class Description:
    #: The name of a `ResultKind`.
    kind: str
    #: The leading columns that `per` added.
    per: list[str]
    #: The sort key, as pairs of a column name and ASC or DESC.
    order: list[list[str]]
    statistics: SourceStatistics
    parameters: dict[str, Any] = field(default_factory=dict)
    passes: list[Pass] = field(default_factory=list)
    rules_checked: int | None = None
    seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    has_taxonomy: bool = False
    has_labels: bool = False
    #: The source's name, where it is a table or view, and every table that it reads.
    source: str | None = None
    source_tables: list[list[str]] = field(default_factory=list)
    #: `hash_path` of every file that it reads.
    source_path_hashes: list[str] = field(default_factory=list)
    #: JSON metadata that is specific to one `ResultKind`.
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def filters(self) -> list[dict[str, Any]]:
        """Each `.filter` or `.head` call since the run: its method, arguments, input_rows and output_rows."""
        return list(self.details.get(FILTERS, ()))

    def get_run_scope(self) -> dict[str, Any]:
        """The run's basket count, and its source name and `where` if it has them."""
        scope = {"baskets": self.statistics.baskets, "source": self.source, "where": self.parameters.get("where")}
        return {key: value for key, value in scope.items() if value is not None}

    def build_basket_count_sql(self) -> Sql:
        """The basket count of a row's group. It is not stored, but round(count / support) is exact below 2^51."""
        return Sql(f"CAST({'round(count / nullif(support, 0))' if self.per else self.statistics.baskets} AS BIGINT)")
