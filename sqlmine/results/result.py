"""The base class of every public result."""

import os
from dataclasses import asdict
from typing import Any, ClassVar, Literal, Self, Unpack

lazy import altair
lazy import pandas
lazy import polars
lazy import pyarrow as pa

from sqlmine.errors import InputError, import_extra
from sqlmine.execution.result_table import ResultTable
from sqlmine.options import validate_file_path, validate_flag, validate_positive_integer, validate_text
from sqlmine.results import files, filtering, saving
from sqlmine.results.filter_predicates import FilterKeywords
from sqlmine.results.masking import mask_description
from sqlmine.visualization import display
from sqlmine.visualization.explanations import NEXT_BASKET_EVALUATION
from sqlmine.visualization.view import ResultView
lazy from sqlmine.visualization import plots, report

type StrPath = str | os.PathLike[str]
type PlotKind = Literal["scatter", "graph", "matrix", "items", "passes"]
REPORT_ROW_LIMIT = 200_000


class Result:
    """A table in the database. It exists until `close()`, or until its connection closes or rolls back."""

    _subclasses_by_name: ClassVar[dict[str, type[Result]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Result._subclasses_by_name.setdefault(cls.__name__, cls)

    def __init__(self, result_table: ResultTable) -> None:
        self._result_table = result_table
        self._is_closed = False

    @property
    def name(self) -> str:
        """The table's quoted name, for use in SQL."""
        return self._result_table.table.name

    @property
    def con(self) -> Any:
        """The connection that owns the table."""
        return self._result_table.workspace.engine.con

    @property
    def n_transactions(self) -> int:
        return self._result_table.description.statistics.baskets

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments of the run, where they differ from the defaults."""
        return dict(self._result_table.description.parameters)

    @property
    def statements(self) -> list[str]:
        """The SQL that ran, in order."""
        return list(self._result_table.workspace.engine.statements)

    @property
    def passes(self) -> pa.Table:
        """One row per pass: its method, the reason for that choice, its candidate count and the size of C^k."""
        string, int64 = pa.string(), pa.int64()
        schema = pa.schema({
            "k": int64, "method": string, "candidates": int64, "frequent": int64, "estimated_rows": int64,
            "actual_rows": int64, "seconds": pa.float64(), "joined": int64, "reason": string, "plan": string,
        })  # fmt: skip
        return pa.Table.from_pylist([asdict(row) for row in self._result_table.description.passes], schema)

    @property
    def rules_checked(self) -> int | None:
        """The number of candidate rules whose confidence was computed."""
        return self._result_table.description.rules_checked

    @property
    def summary(self) -> str:
        """The source statistics, the row count, and any warnings about skipped or suspicious data."""
        return "\n".join(display.build_summary_lines(self._result_table.description, len(self)))

    def __len__(self) -> int:
        return self._result_table.table.rows

    def to_arrow(self) -> pa.Table:
        return self._view.fetch_rows()

    def to_pandas(self) -> pandas.DataFrame:
        return self.to_arrow().to_pandas()

    def to_polars(self) -> polars.DataFrame:
        return polars.DataFrame(self.to_arrow())

    def to_spark(self) -> Any:
        """The rows as a DataFrame, for a result that was mined on Spark."""
        return self._view.engine.get_native_frame(self._view.table)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def filter(self, where: str | None = None, **constraints: Unpack[FilterKeywords]) -> Self:
        """The rows that pass `where`, a SQL predicate on the result's columns, and constraints such as `contains`."""
        return type(self)(filtering.filter_result(self._open_table, {"where": where, **constraints}))

    def head(self, n: int = 10, by: str | None = None) -> Self:
        """The first `n` rows, or the best `n` by the numeric column `by`, over all groups."""
        return type(self)(filtering.take_head(self._open_table, n, by))

    def save(self, name: str, replace: bool = False, append: bool = False) -> None:
        """Store the rows atomically as the permanent table `name`, which `sqlmine.load` reads.

        With `append=True` the run is added to a history table, with a column `mined_at`.
        """
        name = validate_text("name", name)
        replace, append = validate_flag("replace", replace), validate_flag("append", append)
        view = self._view
        masked_view = ResultView(view.engine, view.table, mask_description(view.description, view.engine))
        saving.save_result(masked_view, name, replace, self._result_table.source_files, append)

    def write(self, path: StrPath, escape_formulas: bool = True) -> None:
        """Write the rows atomically as CSV, an Excel workbook, Parquet or JSON Lines, by the extension of `path`.

        In CSV, text that a spreadsheet would evaluate gets an apostrophe, unless `escape_formulas=False`.
        """
        target, escape_formulas = validate_file_path("path", path), validate_flag("escape_formulas", escape_formulas)
        files.infer_file_format(target, allow_workbook=True)
        with files.replace_atomically(target, self._result_table.lineage) as temp_path:
            files.write_view(self._view, temp_path, escape_formulas)

    def plot(self, kind: PlotKind | None = None, limit: int | None = None) -> altair.TopLevelMixin:
        """A chart: `scatter`, `graph`, `matrix`, `items` or `passes`, of at most `limit` rows."""
        self._require_item_columns("plot")
        import_extra("altair", "plot")
        kind_name = None if kind is None else validate_text("kind", kind)
        return plots.build_plot(
            self._view, kind_name, None if limit is None else validate_positive_integer("limit", limit)
        )

    def report(self, path: StrPath, limit: int = REPORT_ROW_LIMIT) -> None:
        """Write a self-contained HTML page. Above `limit` rows, it keeps the top rows by each measure."""
        if self._result_table.kind.name not in ("next_baskets", NEXT_BASKET_EVALUATION):
            self._require_item_columns("report")
        for module in ("altair", "jinja2", "vl_convert"):
            import_extra(module, "plot")
        target, limit = validate_file_path("path", path), validate_positive_integer("limit", limit)
        with files.replace_atomically(target, self._result_table.lineage) as temp_path:
            # The lineage names tables, and not the database file that stores them.
            if target.exists() and target.stat().st_size and target.suffix.lower() not in (".html", ".htm"):
                raise InputError(f"{str(target)!r} exists, and report replaces only a file named *.html or *.htm.")
            temp_path.write_text(report.render_report(self._view, limit), encoding="utf-8")

    def _require_item_columns(self, method_name: str) -> None:
        kind = self._result_table.kind
        if not kind.item_columns or "count" not in kind.columns:
            raise InputError(f"{method_name} shows items that go together, and this result holds {kind.plural}.")

    def close(self) -> None:
        """Drop the result's temp tables, and release a database that sqlmine opened."""
        if not self._is_closed:
            self._result_table.close()
            self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<closed {type(self).__name__}>" if self._is_closed else display.format_text(self._view)

    def _repr_html_(self) -> str | None:
        return None if self._is_closed else display.format_html(self._view)

    @property
    def _open_table(self) -> ResultTable:
        if self._is_closed:
            raise InputError("This result is closed, and its table was dropped.")
        return self._result_table

    @property
    def _view(self) -> ResultView:
        return ResultView(self._open_table.workspace.engine, self._open_table.table, self._open_table.description)


def wrap_result(result_table: ResultTable) -> Result:
    """Wrap `result_table` in the subclass of `Result` that its kind names."""
    return Result._subclasses_by_name.get(result_table.kind.public_class, Result)(result_table)
