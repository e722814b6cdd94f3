"""The query of `to_sql` equals brute force on every engine that runs here, and parses for the others."""

import subprocess
import sys
from collections import Counter

import oracle
import pytest
import sqlglot
from sqlglot import exp

import sqlmine
from sqlmine import InputError, to_sql

pytest_plugins = ["warehouses"]
DIALECTS = {"duck": "duckdb", "postgres": "postgres", "spark": "spark"}
DIALECTS |= {"sqlite": "sqlite", "mariadb": "mariadb", "clickhouse": "clickhouse"}


@pytest.fixture(params=DIALECTS)
def engine_and_dialect(request):
    return request.getfixturevalue(request.param), DIALECTS[request.param]


def get_items(cells):
    used = tuple(cell for cell in cells if cell is not None)
    assert tuple(cells[: len(used)]) == used
    return used


def check_itemsets(rows, baskets, **options):
    actual = Counter((get_items(row[:-3]), *row[-3:]) for row in rows)
    expected = oracle.compute_itemsets(baskets, **{"max_length": 3} | options)
    assert actual == Counter((items, len(items), count, count / len(baskets)) for items, count in expected.items())
    assert actual


def check_rules(rows, baskets, **options):
    actual = Counter((get_items(row[:-7]), *row[-7:]) for row in rows)
    expected, n = oracle.compute_rules(baskets, max_consequent=1, **{"max_length": 3} | options), len(baskets)
    assert actual == Counter(
        (left, right, count, a, c, count / n, count / a, count * n / (a * c))
        for (left, (right,)), (count, a, c) in expected.items()
    )
    assert actual


def test_to_sql_equals_brute_force_on_random_baskets(engine_and_dialect):
    db, dialect = engine_and_dialect
    cases = [
        (check_rules, {"min_support": 0.05, "min_confidence": 0.4, "min_lift": 1}),
        (check_itemsets, {"min_count": 2, "max_length": 4}),
        (check_rules, {"min_count": 3, "min_support": 0.01, "max_length": 4, "min_length": 3, "min_confidence": 0}),
        (check_itemsets, {"min_support": 0.1, "max_length": 1}),
        (check_rules, {"min_count": 1, "max_length": 2}),
    ]
    for seed, (check, options) in enumerate(cases[: 2 if dialect == "spark" else None]):
        baskets = oracle.generate_random_baskets(seed, 50, 8)
        if seed % 2:  # Numbers keep their type and their order.
            baskets = [[3 * int(item[1:]) for item in basket] for basket in baskets]
        table = db.create_table([*oracle.flatten_baskets(baskets), (None, max(baskets)[0])])
        target = "rules" if check is check_rules else "itemsets"
        check(db.run_sql(to_sql(table, dialect, target=target, **options)), baskets, **options)


def test_to_sql_keeps_rules_exactly_on_threshold(engine_and_dialect):
    db, dialect = engine_and_dialect
    baskets = [["a", "b"]] * 7 + [["a"]] * 18 + [["c"]] * 75
    options = {"min_support": 0.07, "min_confidence": 0.28, "min_lift": 4, "max_length": 2}
    rows = db.run_sql(to_sql(db.create_table(oracle.flatten_baskets(baskets)), dialect, **options))
    check_rules(rows, baskets, **options)
    assert len(rows) == 2


def test_to_sql_compares_text_by_bytes_under_any_collation(engine_and_dialect):
    db, dialect = engine_and_dialect
    if dialect == "postgres":
        db.run_sql("CREATE COLLATION IF NOT EXISTS loose (provider=icu, locale='und-u-ks-level1', deterministic=false)")
    loose = {
        "duckdb": "{} COLLATE nocase", "postgres": "{} COLLATE loose", "spark": "{} COLLATE UTF8_LCASE",
        "sqlite": "{} COLLATE NOCASE", "mariadb": "{} COLLATE utf8mb4_general_ci", "clickhouse": "{}",
    }[dialect]  # fmt: skip
    long = "x" * 300
    baskets = {"k": ["tea", "Tea", "é"], "K": ["tea", "Tea", "e"], "k ": ["tea ", long + "a", long + "A"]}
    table = db.create_table([(tid, item) for tid, items in baskets.items() for item in items])
    source = f"SELECT {loose.format('tid')} AS tid, {loose.format('item')} AS item FROM {table}"
    rows = db.run_sql(to_sql(source, dialect, target="itemsets", min_count=1, max_length=2))
    rows = [(*sorted(get_items(row[:2])), *row[2:]) for row in rows]
    check_itemsets(rows, list(baskets.values()), min_count=1, max_length=2)


@pytest.mark.parametrize("column_type", ["citext", "product_name"])
def test_to_sql_compares_citext_by_bytes(postgres, column_type):
    postgres.run_sql("BEGIN; CREATE EXTENSION IF NOT EXISTS citext; CREATE DOMAIN product_name AS citext")
    postgres.run_sql(f"CREATE TABLE caseless (tid {column_type}, item {column_type})")
    postgres.run_sql("INSERT INTO caseless VALUES ('k', 'tea'), ('k', 'Tea'), ('K', 'tea'), ('K', 'b'), ('K', NULL)")
    baskets = [["Tea", "tea"], ["b", "tea"]]
    check_itemsets(
        postgres.run_sql(to_sql("caseless", "postgres", target="itemsets", min_count=1)), baskets, min_count=1
    )
    check_rules(postgres.run_sql(to_sql("caseless", "postgres", min_count=1)), baskets, min_count=1)
    mined = {tuple(row["itemset"]): row["count"] for row in postgres.mine_itemsets("caseless", min_count=1)}
    assert mined == oracle.compute_itemsets(baskets, min_count=1)
    postgres.run_sql("ROLLBACK")


def test_to_sql_quotes_special_characters_in_names_and_values(engine_and_dialect):
    db, dialect = engine_and_dialect
    special_text = 'it\'s "a" `b` \\ $x %s --'
    # The table has the name of a CTE, and `where` uses a column with the name of an output column.
    name = "baskets" if dialect in ("duckdb", "sqlite", "clickhouse") else None
    rows = [
        (1, 1, "a", "x"),
        (1, 1, special_text, "x"),
        (1, 2, "a", "x"),
        (1, 2, special_text, "x"),
        (2, 1, "a", "x"),
        (3, 1, "a", "y"),
    ]
    table = db.create_table(rows, ("Shop", "order", special_text, "item"), name)
    options = {"tid": ["Shop", "order"], "item": special_text, "where": "item = 'x' -- comment", "max_length": 2}
    rows = db.run_sql(to_sql(table, dialect, min_count=2, **options))
    check_rules(rows, [["a", special_text], ["a", special_text], ["a"]], min_count=2)


@pytest.mark.parametrize(
    ("name", "tid", "item"),
    [
        ("postgres", "md5(tid::text)::uuid", "DATE '2026-01-01' + item::int"),
        ("clickhouse", "assumeNotNull(tid)", "toLowCardinality(toString(assumeNotNull(item)))"),
        ("mariadb", "tid / 4", "DATE '2026-01-01' + INTERVAL item DAY"),
    ],
)
def test_to_sql_handles_other_column_types_and_empty_input(request, name, tid, item):
    db = request.getfixturevalue(name)
    source = f"SELECT {tid} AS basket, {item} AS product FROM {db.create_table([(1, 1), (1, 2), (2, 1)])}"
    options = {"target": "itemsets", "tid": "basket", "item": "product", "min_support": 0.5}
    rows = db.run_sql(to_sql(source, name, **options))
    assert sorted((len(get_items(row[:3])), *row[3:5]) for row in rows) == [(1, 1, 1), (1, 1, 2), (2, 2, 1)]
    assert db.run_sql(to_sql(source, name, where="product IS NULL", **options)) == []


def test_to_sql_with_n_transactions_works_as_view(sqlite):
    table = sqlite.create_table([(1, "a"), (1, "b"), (2, "a")])
    sqlite.run_sql(f"CREATE VIEW v AS {to_sql(table, 'sqlite', target='itemsets', min_support=0.2, n_transactions=10)}")
    assert sqlite.run_sql("SELECT item_1, item_2, item_3, length, count, support FROM v") == [
        ("a", None, None, 1, 2, 0.2)
    ]
    assert sqlite.run_sql(to_sql(table, "sqlite", min_support=0.5, where="tid > 9")) == []
    with pytest.raises(Exception, match="no such column: product"):
        sqlite.run_sql(to_sql(table, "sqlite", item="product", min_count=1))


@pytest.mark.parametrize("dialect", ["snowflake", "bigquery", "redshift", "tsql", "trino", "athena", "databricks"])
def test_to_sql_output_parses_in_other_dialects(dialect):
    special_text = 'it\'s "a" [b]; --'
    tree = sqlglot.parse_one(to_sql("sales.Order Lines", dialect, item=special_text, min_support=0.01), read=dialect)
    assert isinstance(tree, exp.Select) and not tree.find(exp.Array, exp.Command)
    assert tree.named_selects == [
        "antecedent_1", "antecedent_2", "consequent", "count", "antecedent_count", "consequent_count",
        "support", "confidence", "lift",
    ]  # fmt: skip
    names = {name.name for name in tree.find_all(exp.Identifier)}
    assert {special_text, "Order Lines", "SALES" if dialect == "snowflake" else "sales"} <= names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": None}, "needs min_support or min_count"),
        ({"dialect": "snowflak"}, "Did you mean 'snowflake'"),
        ({"per": "store"}, "per does not apply to to_sql"),
        ({"target": "itemsets", "min_lift": 2}, "min_lift applies to rules"),
        ({"max_length": 1}, "leaves nothing"),
        ({"max_length": 40}, "above 8"),
        ({"where": "true; DROP TABLE t"}, "where must be one SQL expression"),
        ({"dialect": "spark", "item": "${env:HOME}"}, "would not take"),
    ],
)
def test_to_sql_raises_input_error_naming_invalid_argument(options, message):
    with pytest.raises(InputError, match=message):
        to_sql("t", **{"min_count": 2} | options)


def test_sql_command_prints_same_query_as_to_sql():
    arguments = ["sql", "t", "--dialect", "trino", "--target", "itemsets", "--min-support", "1%", "--tid", "o"]
    printed = subprocess.run([sys.executable, "-m", "sqlmine", *arguments], capture_output=True, text=True, check=True)
    assert printed.stdout == sqlmine.to_sql("t", "trino", target="itemsets", min_support=0.01, tid="o") + "\n"
