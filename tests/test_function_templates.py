"""Every function template returns the same value on all engines."""

import hashlib

import pytest

from sqlmine.backends import connect

#: Each is evaluated on one row, where `l` is the sorted list [2, 3, 3, 7], `n` is 3 and `nothing` is NULL.
SCALARS = {
    "as_code": ("as_code(70000)", 70000),
    "as_short_code": ("as_short_code(65534)", 65534),
    "as_label": ("as_label('B') < as_label('a') AND as_label('a') <> as_label('A')", True),
    "bit_at": ("CAST(bit_at(n) AS BIGINT)", 8),
    "bits_set": ("bits_set(bit_at(63) | bit_at(0) | bit_at(n))", 3),
    "folded": ("folded(n, 10)", 3),
    "items_after": ("list_includes(items_after(l, 2), 7)", True),
    "is_after": ("list_size(list_filter_by(items_after(l, 2), x -> is_after(x, 2)))", 3),
    "item_key": ("item_key(n) = item_key(n + 0) AND item_key(n) <> item_key(n + 1)", True),
    "list_at": ("coalesce(list_at(l, 5), 0) + list_at(l, 1)", 2),
    "list_dedupe": ("list_size(list_dedupe(l))", 3),
    "list_includes": ("list_includes(l, 7) AND NOT list_includes(l, 4)", True),
    "list_includes_all": ("list_includes_all(l, [7, 2]) AND NOT list_includes_all(l, [7, 4])", True),
    "list_includes_any": ("list_includes_any(l, [4, 7]) AND NOT list_includes_any(l, [4, 5])", True),
    "list_filter_by": ("list_filter_by(l, x -> x <> n)", [2, 7]),
    "list_map": ("list_map(l, x -> x + n)", [5, 6, 6, 10]),
    "list_or": ("CAST(list_or(l, x -> bit_at(x)) AS BIGINT)", 4 + 8 + 128),
    "list_index_of": ("list_index_of(l, n)", 2),
    "list_size": ("list_size(l)", 4),
    "list_xor": ("list_xor(list_map(l, x -> CAST(x AS BIGINT)))", 2 ^ 7),
    "no_codes": ("no_codes()", []),
    "portable_hash": ("portable_hash(n)", int(hashlib.md5(b"3").hexdigest()[:15], 16)),
    "same": ("same(nothing, nothing) AND same(n, n) AND NOT same(n, nothing)", True),
    "text_key": ("text_key('a') = text_key('a') AND text_key('a') <> text_key('A')", True),
    "text_parts": ("text_parts('a,b' || chr(31) || 'c')", ["a,b", "c"]),
}
ROW = "SELECT [2, 3, 3, 7] AS l, 3 AS n, CAST(NULL AS INT) AS nothing"
NUMBERS = "(SELECT series(2, 4) AS x) AS s"
QUERIES = {
    "series": (f"SELECT x FROM {NUMBERS} ORDER BY x", [2, 3, 4]),
    "row_id": (f"SELECT count(DISTINCT id) FROM (SELECT row_id() AS id FROM {NUMBERS}) AS r WHERE id > 0", [3]),
    "list_in_order": (f"SELECT list_in_order(x, -x) FROM {NUMBERS}", [[4, 3, 2]]),
    "any_member": (f"SELECT any_member([x * 0, 1]) FROM {NUMBERS}", [[0, 1]]),
    "unnest_or_null": ("SELECT unnest_or_null(no_codes())", [None]),
    "item_set": (f"SELECT in_set(found, 3) FROM (SELECT item_set(x) AS found FROM {NUMBERS}) AS r", [True]),
    "in_set": (f"SELECT in_set(found, 5) FROM (SELECT item_set(x) AS found FROM {NUMBERS}) AS r", [False]),
}


def test_each_function_template_returns_the_expected_value(db):
    engine = connect(db.con)
    duckdb_only = {"call_function", "list_ascending"}
    assert SCALARS.keys() | QUERIES.keys() == engine.dialect.function_templates.keys() - duckdb_only
    columns = ", ".join(f"{sql} AS is_{name}" for name, (sql, _) in SCALARS.items())
    values = engine.fetch_one(engine.render_sql(f"SELECT {columns} FROM ({ROW}) AS r"))
    assert dict(zip(SCALARS, values, strict=True)) == {name: value for name, (_, value) in SCALARS.items()}
    for name, (sql, values) in QUERIES.items():
        assert [value for (value,) in engine.fetch_all(engine.render_sql(sql))] == values, name


def test_template_raises_type_error_for_a_plain_string_parameter(duck):
    with pytest.raises(TypeError, match="Sql"):
        connect(duck.con).render_sql("SELECT $x", x="1")
