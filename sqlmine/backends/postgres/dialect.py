"""PostgreSQL's templates for the functions of `sql/README.md`, and its unit costs."""

from sqlglot import exp

from sqlmine.backends.costs import Costs
from sqlmine.templates.function_templates import DEFAULTS
from sqlmine.templates.templates import Dialect

# UNNEST in a FROM clause would first copy each list into a table of its own.
FUNCTION_TEMPLATES = {
    "as_label": '(CAST({0} AS TEXT) COLLATE "C")',
    "bit_at": "(CAST(1 AS BIGINT) << CAST({0} AS INT))",
    "bits_set": "BIT_COUNT(CAST(CAST({0} AS BIGINT) AS BIT(64)))",
    "in_set": "{1} = ANY({0})",
    "is_after": "TRUE",
    "item_key": "HASHINT8EXTENDED(CAST({0} AS BIGINT) << 32 >> 32, CAST({0} AS BIGINT))",
    "item_set": "ARRAY_AGG({0})",
    "items_after": "{0}[ARRAY_POSITION({0}, {1}) + 1:]",
    "list_at": "({0})[{1}]",
    "list_dedupe": "ARRAY(SELECT DISTINCT UNNEST({0}) ORDER BY 1)",
    "list_includes": "{1} = ANY({0})",
    "list_includes_all": "{0} @> {1}",
    "list_includes_any": "{0} && {1}",
    "list_in_order": "ARRAY_AGG({0} ORDER BY {1})",
    "list_filter_by": "ARRAY(SELECT {1} FROM (SELECT UNNEST({0}) AS {1}) AS elements WHERE {2})",
    "list_map": "ARRAY(SELECT {2} FROM (SELECT UNNEST({0}) AS {1}) AS elements)",
    "list_or": "(SELECT BIT_OR({2}) FROM (SELECT UNNEST({0}) AS {1}) AS elements)",
    "list_index_of": "ARRAY_POSITION({0}, {1})",
    "list_size": "CARDINALITY({0})",
    "list_xor": "(SELECT BIT_XOR(x) FROM (SELECT UNNEST({0}) AS x) AS elements)",
    "no_codes": "CAST(ARRAY[] AS INT[])",
    "portable_hash": "CAST(CAST('x' || SUBSTR(MD5(CAST({0} AS TEXT)), 1, 15) AS BIT(60)) AS BIGINT)",
    # IS NOT DISTINCT FROM cannot be a hash join's condition, and arrays compare NULLs as equal.
    "same": "ARRAY[{0}] = ARRAY[{1}]",
    "series": "GENERATE_SERIES({0}, {1})",
    "text_key": "HASHTEXTEXTENDED(CAST({0} AS TEXT), 0)",
    "text_parts": "STRING_TO_ARRAY({0}, CHR(31))",
    "unnest_or_null": "UNNEST(CASE WHEN CARDINALITY({0}) > 0 THEN {0} ELSE ARRAY_APPEND({0}, NULL) END)",
}


def _compute_lists_once(tree: exp.Expr) -> None:
    """Without OFFSET 0 the planner copies a list's subquery into each reference to it."""
    for call in list(tree.find_all(exp.Anonymous)):
        select = call.parent_select
        is_slow = call.name in ("list_dedupe", "list_filter_by", "list_map", "list_or")
        if is_slow and select and isinstance(select.parent, exp.Subquery | exp.Paren):
            select.offset(0, copy=False)


DIALECT = Dialect("postgres", DEFAULTS | FUNCTION_TEMPLATES, _compute_lists_once)
COSTS = Costs(statement=3_000_000, scan_item=150, hashed_pair=250, probe=100, number_row=500, packed_row=400)
