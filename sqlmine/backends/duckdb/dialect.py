"""DuckDB's templates for the functions of `sql/README.md`, and its unit costs."""

from sqlmine.backends.costs import Costs
from sqlmine.templates.function_templates import DEFAULTS
from sqlmine.templates.templates import Dialect

FUNCTION_TEMPLATES = {
    "any_member": "ANY_VALUE({0})",
    "as_code": "CAST({0} AS UINTEGER)",
    "as_label": '({0} COLLATE "binary")',
    "as_short_code": "CAST({0} AS USMALLINT)",
    "bit_at": "(CAST(1 AS UBIGINT) << CAST({0} AS UBIGINT))",
    "bits_set": "CAST(BIT_COUNT({0}) AS INTEGER)",
    "call_function": "{0}{1}",
    "folded": "({0}) % {1}",
    "in_set": "GET_BIT({0}, CAST({1} & 8191 AS INTEGER)) = 1",
    "item_set": "BITSTRING_AGG(CAST({0} & 8191 AS INTEGER), 0, 8191)",
    "item_key": "HASH({0})",
    # sqlglot drops 'ASC' from LIST_SORT, which leaves the order to the caller's default_order.
    "list_ascending": "LIST_SORT({0}, 'ASC')",
    "list_at": "{0}[{1}]",
    # The filter is quadratic, but three times as fast as LIST_DISTINCT on baskets of ordinary size.
    "list_dedupe": "CASE WHEN LEN({0}) > 200 THEN LIST_DISTINCT({0})"
    " ELSE LIST_FILTER({0}, LAMBDA x, i: LIST_POSITION({0}, x) = i) END",
    "list_includes": "LIST_CONTAINS({0}, {1})",
    "list_includes_all": "LIST_HAS_ALL({0}, {1})",
    "list_includes_any": "LIST_HAS_ANY({0}, {1})",
    "list_in_order": "LIST({0} ORDER BY {1} ASC)",
    "list_filter_by": "LIST_FILTER({0}, LAMBDA {1}: {2})",
    "list_map": "LIST_TRANSFORM({0}, LAMBDA {1}: {2})",
    "list_or": "LIST_AGGREGATE(LIST_TRANSFORM({0}, LAMBDA {1}: {2}), 'bit_or')",
    "list_index_of": "LIST_POSITION({0}, {1})",
    "list_size": "LEN({0})",
    "list_xor": "LIST_AGGREGATE({0}, 'bit_xor')",
    "no_codes": "CAST([] AS UINTEGER[])",
    "portable_hash": "CAST('0x' || SUBSTR(MD5(CAST({0} AS TEXT)), 1, 15) AS BIGINT)",
    "series": "UNNEST(GENERATE_SERIES({0}, {1}))",
    "text_key": "HASH({0})",
    "text_parts": "STRING_SPLIT({0}, CHR(31))",
    "unnest_or_null": "UNNEST(CASE WHEN LEN({0}) > 0 THEN {0} ELSE [NULL] END)",
}


DIALECT = Dialect("duckdb", DEFAULTS | FUNCTION_TEMPLATES)
COSTS = Costs(
    statement=1_500_000,
    scan_item=5,
    hashed_pair=20,
    probe=6,
    number_row=30,
    packed_row=25,
    hashed_bytes=128 << 20,
    array_cells=1 << 21,
    array_cell=10,
    array_pair=5,
    compiled_pair=0.5,
)
