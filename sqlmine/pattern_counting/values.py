"""Exact sums of the column `value`, which are therefore independent of row order."""

import math

from sqlmine.errors import InputError
from sqlmine.pattern_counting import projections
from sqlmine.pattern_counting.encoding import EncodedInput
from sqlmine.pattern_counting.prefix_tree import PrefixTree, Tidsets
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates.fragments import TRUE, Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace, drop_intermediate_tables

# Floats are summed in fixed point, with a unit at which the largest possible sum has this many bits.
_SUM_BITS = 102
# A fixed-point number is converted to and from floats as two digits in this radix.
_RADIX = 1 << 50
_MIN_EXPONENT = -1000
_MAX_SUM = 1e150
_SET_HASH = "list_xor(list_map(items, x -> item_key(x)))"


def check_values(workspace: Workspace, source: TransactionItems) -> float:
    """Raise InputError unless `value` is numeric and finite. Return an upper bound on the magnitude of any sum."""
    column = source.extras["value"]
    if column.is_list or column.kind not in ("integer", "float", "decimal"):
        raise InputError(f"value must be a number, and this one is of type {column.sql_type}.")
    # Every engine sorts NaN above all other numbers.
    select = "SELECT min(value), max(value), count(*) FROM $rows AS l WHERE item IS NOT NULL AND $has_tid"
    minimum, maximum, row_count = workspace.fetch_one(select, rows=source.select, has_tid=source.has_tid)
    extremes = [float(minimum or 0), float(maximum or 0)]
    for extreme in extremes:
        if not abs(extreme) * row_count < _MAX_SUM:
            raise InputError(
                f"value is {extreme} on some row, which cannot be summed. Exclude such rows with where,"
                " or set their value to NULL, which counts as 0."
            )
    return max(map(abs, extremes)) * int(row_count)


@drop_intermediate_tables
def sum_values(workspace: Workspace, source: TransactionItems, patterns: Table) -> Table:
    """Rows of (pattern, value), one per pattern: the sum over its items, in the baskets that contain all of them."""
    fixed_point = _FixedPoint(workspace, source.extras["value"].kind, check_values(workspace, source))
    encoded = EncodedInput(workspace, source, patterns)
    key = encoded.basket_key
    baskets = workspace.materialize_template("pattern_counting/valued_baskets", rows=encoded.rows, basket=key)
    duplicates = workspace.render_template("pattern_counting/duplicate_items", baskets=baskets, basket=key)
    summed = workspace.materialize_template(
        "pattern_counting/summed_duplicates", rows=fixed_point.encode_values(duplicates, key), basket=key
    )
    unique = workspace.render_sql("SELECT items, amounts FROM $baskets AS b WHERE NOT has_duplicates", baskets=baskets)
    tree = PrefixTree(encoded, workspace.select_union([unique, summed], Sql("items")))
    is_projected = _should_project(tree, baskets)
    members = [
        fixed_point.encode_values(_select_members(tree, unique, is_projected), Sql("root, word")),
        _select_members(tree, summed, is_projected),
    ]
    select = workspace.render_template(
        "pattern_counting/value_tidsets",
        members=workspace.select_union(members, Sql("root, code, word, value")),
        # Without the cast, Spark would reduce the scale of a sum of sums to gain integer digits.
        total=Sql(f"CAST(sum(value) AS {workspace.engine.get_columns(summed.name)[1].sql_type})"),
    )
    amounts = workspace.store_table("amounts", select, plan="as_written")
    tidsets = Tidsets(amounts, projections.IS_ROOT if is_projected else TRUE, "pattern_counting/extend_amounts")
    partials = tree.traverse_levels(tidsets, "pattern_counting/amount_partials")
    return tree.sum_partials(partials, "amount", workspace.add_alias(fixed_point.decode_total(), "value"))


class _FixedPoint:
    """Converts floats to fixed-point integers and their sum back. Integers and decimals are already exact."""

    def __init__(self, workspace: Workspace, kind: str, max_sum: float) -> None:
        self._workspace, self._kind = workspace, kind
        self._unit = 2.0 ** max(math.frexp(max_sum)[1] - _SUM_BITS, _MIN_EXPONENT)

    def encode_values(self, rows: Sql, key_columns: TemplateParameter) -> Sql:
        """`rows` has `key_columns`, `code` and `value`."""
        if self._kind != "float":
            return rows
        return self._workspace.render_template(
            "pattern_counting/to_fixed_point", rows=rows, key_columns=key_columns, unit=self._unit, radix=_RADIX
        )

    def decode_total(self) -> Sql:
        total = self._workspace.render_sql("coalesce(total, 0)")
        if self._kind == "float":
            # Both digits are exact as floats, so only their sum is rounded.
            as_float = "(CAST($total - $total % $radix AS DOUBLE) + CAST($total % $radix AS DOUBLE)) * $unit"
            return self._workspace.render_sql(as_float, total=total, radix=_RADIX, unit=self._unit)
        return self._workspace.render_sql("CAST($total AS BIGINT)", total=total) if self._kind == "integer" else total


def _should_project(tree: PrefixTree, baskets: Table) -> bool:
    """Projections are cheaper unless most baskets are duplicates of others."""
    workspace, statistics = tree.workspace, tree.statistics
    (distinct_count,) = workspace.fetch_integers(
        "pattern_counting/distinct_basket_count", key=workspace.render_sql(_SET_HASH), baskets=baskets
    )
    distinct_fraction = min(distinct_count / max(baskets.rows, 1), 1)
    return projections.should_project(tree, (statistics.row_count + statistics.tidlist_rows) * distinct_fraction)


def _select_members(tree: PrefixTree, baskets: Sql | Table, is_projected: bool) -> Sql:
    workspace = tree.workspace
    full_baskets = workspace.render_sql("SELECT *, 0 AS root, items AS members FROM $baskets AS b", baskets=baskets)
    rows = projections.project_baskets(tree, baskets) if is_projected else full_baskets
    # Only the members of a projection have a fixed order.
    word = workspace.render_sql("text_key(members)" if is_projected else _SET_HASH)
    return workspace.render_template("pattern_counting/member_values", rows=rows, word=word)
