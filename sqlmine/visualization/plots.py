"""Implements `.plot`: SQL selects the rows for one chart, and the subtitle describes the selection."""

from dataclasses import replace
from math import isfinite
from typing import Any

import altair as alt

from sqlmine.errors import InputError, suggest_choice
from sqlmine.templates.fragments import TRUE, Sql, Table, TemplateParameter
from sqlmine.visualization import charts
from sqlmine.visualization.roles import ColumnRoles, Row, format_group_name, prepare_chart_view
from sqlmine.visualization.text import sanitize_text
from sqlmine.visualization.view import ResultView

_DEFAULT_LIMITS = {"scatter": 2000, "graph": 25, "matrix": 15, "items": 15, "passes": 64}


def build_plot(view: ResultView, kind: str | None, limit: int | None) -> alt.TopLevelMixin:
    view, roles = prepare_chart_view(view)
    if view.description.order[0][0] in roles.sides:
        # Ordered by item, the first rows would all have the same item.
        view = view.order_by_metric(roles.find_metric("score", "lift") or "count")
    builder, passes = charts.ChartBuilder.from_view(view, roles), view.description.passes
    kinds = [*builder.kinds, *(["graph"] if roles.sides == ["itemset"] else []), *(["passes"] if passes else [])]
    kind = kinds[0] if kind is None else kind
    if kind not in kinds:
        raise InputError(f"There is no plot {kind!r} of {roles.row_noun}. {suggest_choice(kind, kinds)}")
    limit = limit or _DEFAULT_LIMITS[kind]
    if kind == "passes":
        shown_passes = passes[:limit]
        return _add_title(
            charts.build_passes_chart(shown_passes),
            "How many itemsets did each pass count and keep?",
            f"{len(shown_passes)} of {len(passes)} passes",
        )
    if kind == "items":
        rows, unit = _select_most_frequent_items(view, roles, limit)
        title = f"Which products are in the most {unit}?"
        return _add_title(builder.build_items({"values": rows}), title, f"Among {view.table.rows:,} {roles.row_noun}")
    if kind != "scatter" and builder.has_zero_counts:
        # A mark for a row with a count of 0 would show a link that no transaction has.
        view = _derive_view(
            view, view.engine.render_sql("SELECT * FROM $result AS r WHERE count > 0", result=view.table)
        )
        roles = replace(roles, row_noun=f"{roles.row_noun} that occur")
    rows, subtitle = (_select_first_and_sampled_rows if kind == "scatter" else _select_first_rows)(view, roles, limit)
    if kind == "matrix":
        line_count = max(
            (max(len(row["left"]) + bool(roles.group_columns), len(row["right"])) for row in rows), default=1
        )
        chart = builder.build_matrix({"values": rows}, line_count)
    else:
        chart = builder.build_chart(kind, {"values": rows})
    return _add_title(chart, builder.get_title(kind), subtitle)


def _derive_view(view: ResultView, rows: Sql) -> ResultView:
    with view.engine.open_session():
        (row_count,) = view.engine.fetch_one(view.engine.render_sql("SELECT count(*) FROM $rows AS r", rows=rows))
    return replace(view, table=Table(rows, row_count))


def _add_title(chart: Any, title: str, subtitle: str) -> alt.TopLevelMixin:
    titled: alt.TopLevelMixin = chart.properties(
        title=alt.Title(title, subtitle=subtitle, anchor="start", frame="bounds")
    )
    return titled


def _select_first_rows(view: ResultView, roles: ColumnRoles, limit: int) -> tuple[list[Row], str]:
    rows, row_count = [_to_chart_row(roles, row) for row in view.fetch_rows(limit).to_pylist()], view.table.rows
    prefix = "All" if row_count <= limit else f"The first {limit:,} by {view.description.order[0][0]}, of"
    return rows, f"{prefix} {row_count:,} {roles.row_noun}"


def _select_first_and_sampled_rows(view: ResultView, roles: ColumnRoles, limit: int) -> tuple[list[Row], str]:
    """Select the first `limit / 2` rows and a uniform sample, to show both the top rows and the distribution."""
    if view.table.rows <= limit:
        rows, subtitle = _select_first_rows(view, roles, limit)
        return rows[::-1], subtitle
    first_rows, _ = _select_first_rows(view, roles, max(limit // 2, 1))
    key = [
        view.engine.render_sql("CAST($column AS TEXT)", column=view.engine.quote.quote_name(name))
        for name in roles.group_columns + roles.sides
    ]
    sampled_rows = view.fetch_template("visualization/sample_rows", key=key, limit=limit - len(first_rows)).to_pylist()
    first_names = {row["name"] for row in first_rows}
    sample = [row for row in (_to_chart_row(roles, row) for row in sampled_rows) if row["name"] not in first_names]
    subtitle = f"The first {len(first_rows):,} by {view.description.order[0][0]} and a sample of {len(sample):,}"
    # The top rows are drawn last, so that they overlay the sample.
    return sample + first_rows[::-1], f"{subtitle}, of {view.table.rows:,} {roles.row_noun}"


def _select_most_frequent_items(view: ResultView, roles: ColumnRoles, limit: int) -> tuple[list[Row], str]:
    """Select each item's count if the result has 1-itemsets, and otherwise the number of rows that contain it.

    Also return the unit of those totals. Counts are not summed over groups, because the result omits an item
    from groups in which it is infrequent.
    """
    engine, name = view.engine, view.engine.quote.quote_name

    def concat_items(columns: list[str]) -> TemplateParameter:
        sides = [name(column) for column in columns]
        if not roles.has_lists:
            return engine.render_sql("[$sides]", sides=sides)
        return engine.render_sql("list_concat($left, $right)", left=sides[0], right=sides[1]) if sides[1:] else sides[0]

    def fetch_totals(weight: TemplateParameter, predicate: TemplateParameter) -> list[Row]:
        keys = [f"per{n}" for n in range(max(len(roles.group_columns), 1))]
        groups: list[TemplateParameter] = [name(group) for group in roles.group_columns] or [0]
        total_rows: list[Row] = view.fetch_template(
            "visualization/most_frequent_items",
            groups=[engine.add_alias(group, key) for group, key in zip(groups, keys, strict=True)],
            keys=[name(key) for key in keys],
            items=concat_items(roles.sides),
            labels=concat_items(list(roles.label_columns.values())),
            weight=weight,
            predicate=predicate,
            limit=limit,
        ).to_pylist()
        return total_rows

    item_counts = (
        fetch_totals(name("count"), engine.render_sql("list_size(itemset) = 1")) if roles.sides == ["itemset"] else []
    )
    if roles.is_comparison and not item_counts:
        # Every group of a comparison has the same patterns, so each pattern counts once.
        columns = [name(column) for column in dict.fromkeys([*roles.sides, *roles.label_columns.values()])]
        select = engine.render_sql("SELECT DISTINCT $columns FROM $result AS r", columns=columns, result=view.table)
        view, roles = _derive_view(view, select), replace(roles, group_columns=[])
    unit = roles.unit if item_counts else roles.row_noun
    rows = [
        {"item": sanitize_text(str(row["item_label"])), "total": row["total"], "unit": unit,
         "group": format_group_name([row[f"per{n}"] for n in range(len(roles.group_columns))])}
        for row in item_counts or fetch_totals(1, TRUE)
    ]  # fmt: skip
    return rows, unit


def _to_chart_row(roles: ColumnRoles, row: Row) -> Row:
    """Convert `row` to floats and strings, which a chart can serialize for any item type."""
    sides = roles.get_side_labels(row)
    group = format_group_name([row[name] for name in roles.group_columns])
    metrics = {name: float(row[name]) for name in roles.metrics if row[name] is not None and isfinite(row[name])}
    return metrics | {
        "name": (f"{group}: " if group else "") + " → ".join(" + ".join(side) for side in sides),
        "group": group,
        "left": sides[0],
        "right": sides[-1],
        "items": [name for side in sides for name in side],
    }
