"""Renders the report: one HTML page that embeds its rows, the scripts in `page/`, and the chart library."""

import base64
import gzip
import json
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

import altair
import jinja2
import vl_convert
lazy import pyarrow as pa

from sqlmine.errors import InputError
from sqlmine.execution.description import PREVIOUS_RUN, Description
from sqlmine.templates.fragments import Sql, Table
from sqlmine.templates.syntax import build_union
from sqlmine.visualization import charts, display, page_data
from sqlmine.visualization.explanations import NEXT_BASKET_EVALUATION, describe_evaluation
from sqlmine.visualization.roles import ColumnRoles, prepare_chart_view
from sqlmine.visualization.text import sanitize_text, to_list
from sqlmine.visualization.view import ResultView

_PAGE_DIRECTORY = Path(__file__).parent / "page"
_DEFAULT_SORTS = {"next_baskets": "group", "recommender": "weight", "substitutes": "score"}


def render_report(view: ResultView, limit: int) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE_DIRECTORY), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.globals["summary"] = display.build_summary_lines(view.description, view.table.rows)
    environment.globals["parameters"] = {
        name: [sanitize_text(str(part)) for part in to_list(value)]
        for name, value in view.description.parameters.items()
    }
    if view.description.kind == NEXT_BASKET_EVALUATION:
        if not view.table.rows:
            raise InputError("report needs the evaluation's row, which .filter() removed.")
        (row,) = view.fetch_rows().to_pylist()
        template = environment.get_template("evaluation.html")
        return template.render(customer_count=row["customers"], findings=describe_evaluation(view.description, row))
    return _render_explorer(environment.get_template("report.html"), view, limit)


def _render_explorer(template: jinja2.Template, view: ResultView, limit: int) -> str:
    view, roles = prepare_chart_view(_add_change_column(view))
    description, row_count = view.description, view.table.rows
    # The top rows by score would be a part of every customer's list, so such lists are truncated in their own order.
    is_read_in_order = row_count <= limit or roles.is_per_customer
    rows, top_k = (view.fetch_rows(limit), 0) if is_read_in_order else _fetch_top_rows_by_metric(view, roles, limit)
    builder = charts.ChartBuilder.from_view(view, roles)
    statistics = description.statistics
    data: dict[str, Any] = page_data.encode_rows(rows, roles) | {
        "kind": roles.kind,
        "wording": asdict(roles.wording),
        "rowNoun": roles.row_noun,
        "unit": roles.unit,
        "isSequential": roles.is_sequential,
        "isComparison": roles.is_comparison,
        "isTruncated": row_count > limit,
        "isTop": "top" in description.parameters or bool(description.filters or roles.find_metric("rank", "weight")),
        "hasLists": roles.has_lists,
        "rankedBy": _get_default_sort(description, roles),
        "scatter": builder.build_page_scatter() if builder.kinds else None,
        "passes": _to_spec(charts.build_passes_chart(description.passes)) if description.passes else None,
    }
    return template.render(
        title=_get_title(roles),
        roles=roles,
        terms=data["metrics"],
        periods=_describe_periods(description, roles),
        filter_notes=[sanitize_text(display.describe_filter(step)) for step in description.filters],
        row_count=row_count,
        first_rows=display.format_html(view, rows),
        row_count_text=view.kind.format_count(row_count),
        embedded_row_count=len(rows),
        top_k=top_k,
        listed_group_count=len(data["groups"]["values"]),
        source_statistics=statistics,
        data=_encode_base64(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=4, mtime=0)),
        # An import map lets the inlined scripts import each other as ES modules.
        modules={
            f"page/{path.name}": f"data:text/javascript;base64,{_encode_base64(path.read_bytes())}"
            for path in sorted(_PAGE_DIRECTORY.glob("*.js"))
        },
        vega=_bundle_vega(),
    )


def _add_change_column(view: ResultView) -> ResultView:
    """For a recount, add the change in its proportion, without the rounding error of the subtraction."""
    if not (name := page_data.find_recounted_proportion(ColumnRoles.from_view(view))):
        return view
    rows = view.engine.render_sql(
        "SELECT r.*, round(($after - $before) * 1e12) / 1e12 AS $change FROM $result AS r",
        after=Sql(name),
        before=Sql(f"was_{name}"),
        change=Sql(f"{name}_change"),
        result=view.table,
    )
    return replace(view, table=Table(rows, view.table.rows))


def _describe_periods(description: Description, roles: ColumnRoles) -> dict[str, str]:
    """Name a recount's two periods by the transaction count, source and `where` of each run."""

    def describe_run(run: dict[str, Any]) -> str:
        clauses = [
            text.format(run[key]) for key, text in (("source", " in “{}”"), ("where", ", where {}")) if key in run
        ]
        return sanitize_text(f"{run['baskets']:,} {roles.unit}{''.join(clauses)}")

    if not roles.is_recount:
        return {}
    previous_run = description.details.get(PREVIOUS_RUN)
    return {
        "Before": describe_run(previous_run) if previous_run else f"The data in which the {roles.row_noun} were found",
        "After": describe_run(description.get_run_scope()),
    }


def _get_default_sort(description: Description, roles: ColumnRoles) -> str | None:
    """Return the name of the page's initial sort column, or None to sort by significance."""
    if any("by" in step["arguments"] for step in description.filters):
        return next(name for name, _ in description.order if name not in description.per)
    if roles.kind in _DEFAULT_SORTS:
        return _DEFAULT_SORTS[roles.kind]
    sort_column = description.order[0][0]
    return description.parameters.get("by") if sort_column in ("lift", "count", *roles.sides) else sort_column


def _get_title(roles: ColumnRoles) -> str:
    if roles.is_comparison:
        return "Where it differs"
    return "What has changed" if roles.is_recount else roles.wording.title


def _fetch_top_rows_by_metric(view: ResultView, roles: ColumnRoles, limit: int) -> tuple[pa.Table, int]:
    """Return `limit` rows, and the largest k such that they include the top k rows by every metric."""
    engine, name = view.engine, view.engine.quote.quote_name
    columns = [name(column) for column in view.fetch_rows(0).column_names]
    rankings = [
        engine.render_template(
            "visualization/rank_rows",
            result=view.table,
            limit=limit,
            order=view.order_by_metric(metric, roles.get_term(metric).lower_is_better).build_order_terms(),
        )
        for metric in roles.metrics
    ]
    top_rows = engine.render_template(
        "visualization/merge_rankings",
        columns=columns,
        rankings=build_union(rankings),
        order=view.build_order_terms(),
        limit=limit,
    )
    with engine.open_session():
        rows = engine.to_arrow(view.build_ordered_select(rows=top_rows))
    return rows.drop_columns("sqlmine_rank"), max(rows["sqlmine_rank"].to_pylist()) - 1


def _to_spec(chart: Any) -> Any:
    return chart.to_dict(validate=False)


def _encode_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


@cache
def _bundle_vega() -> str:
    version = "_".join(altair.SCHEMA_VERSION.split(".")[:2])
    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", vl_version=version).replace(
        "</script", "<\\/script"
    )
