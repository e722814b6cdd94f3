"""Spark's templates for the functions of `sql/README.md`, and its unit costs."""

from sqlglot import exp

from sqlmine.backends.costs import Costs
from sqlmine.templates.function_templates import DEFAULTS
from sqlmine.templates.templates import Dialect

FUNCTION_TEMPLATES = {
    "as_label": "CAST({0} AS STRING COLLATE UTF8_BINARY)",
    "bit_at": "SHIFTLEFT(1L, CAST({0} AS INT))",
    "bits_set": "BIT_COUNT({0})",
    "in_set": "ARRAY_CONTAINS({0}, {1})",
    "item_key": "XXHASH64(CAST({0} AS BIGINT))",
    "item_set": "COLLECT_LIST({0})",
    "list_at": "TRY_ELEMENT_AT({0}, CAST({1} AS INT))",
    "list_dedupe": "SORT_ARRAY(ARRAY_DISTINCT({0}))",
    "list_includes": "ARRAY_CONTAINS({0}, {1})",
    "list_includes_all": "SIZE(ARRAY_EXCEPT({1}, {0})) = 0",
    "list_includes_any": "ARRAYS_OVERLAP({0}, {1})",
    "list_in_order": "SORT_ARRAY(COLLECT_LIST(STRUCT({1} AS sort_key, {0} AS item))).item",
    "list_filter_by": "FILTER({0}, {1} -> {2})",
    "list_map": "TRANSFORM({0}, {1} -> {2})",
    "list_or": "AGGREGATE({0}, 0L, (accumulator, {1}) -> accumulator | {2})",
    "list_index_of": "ARRAY_POSITION({0}, {1})",
    "list_size": "SIZE({0})",
    "list_xor": "AGGREGATE({0}, 0L, (accumulator, bits) -> accumulator ^ bits)",
    "no_codes": "CAST(ARRAY() AS ARRAY<INT>)",
    "portable_hash": "CAST(CONV(SUBSTR(MD5(CAST({0} AS STRING)), 1, 15), 16, 10) AS BIGINT)",
    "row_id": "(MONOTONICALLY_INCREASING_ID() + 1)",
    "same": "{0} <=> {1}",
    "series": "EXPLODE(SEQUENCE({0}, {1}))",
    "text_key": "XXHASH64({0})",
    "text_parts": "SPLIT({0}, CHR(31))",
    "unnest_or_null": "EXPLODE_OUTER({0})",
}


def _remove_materialized_hints(tree: exp.Expr) -> None:
    for cte in tree.find_all(exp.CTE):
        cte.set("materialized", None)


DIALECT = Dialect("spark", DEFAULTS | FUNCTION_TEMPLATES, _remove_materialized_hints)
COSTS = Costs(statement=300_000_000, scan_item=50, hashed_pair=100, probe=40, number_row=500, packed_row=200)
