"""`save` is atomic, never modifies the source, and preserves objects that depend on the target table."""

from contextlib import suppress

import pytest
from conftest import get_saved_summary
from oracle import flatten_baskets
from test_faults import inject_fault

import sqlmine
from sqlmine.backends import Engine, connect
from sqlmine.backends.local import open_local_engine
from sqlmine.results import saving
from sqlmine.results.result import wrap_result

BASKETS = [["a", "b"], ["a", "b"], ["a", 'c "é"'], ["b"]]


def fetch_rows(result):
    return result.to_arrow().to_pylist()


def load_rows(db, name):
    with sqlmine.load(name, db.con) as loaded:
        return fetch_rows(loaded)


def assert_replace_rejected(db, source, table_names):
    """Assert that neither the result of `source` nor its loaded copy can replace a table in `table_names`."""
    copy_table = db.generate_table_name()
    with sqlmine.frequent_itemsets(source, db.con, min_count=1, max_length=1) as result:
        result.save(copy_table)
        with sqlmine.load(copy_table, db.con) as loaded:
            for name in table_names:
                for saveable_result in (result, loaded):
                    with pytest.raises(sqlmine.InputError, match="is the source"):
                        saveable_result.save(name, replace=True)
        result.save(copy_table, replace=True)


def test_load_returns_saved_rules_and_metadata(db):
    source = db.create_table(flatten_baskets(BASKETS))
    db.run_sql(f"CREATE SCHEMA {source}_out")
    name = f"{source}_out.rules"
    with sqlmine.association_rules(source, db.con, min_count=1, min_confidence=0.6, max_length=2) as rules:
        db.run_sql(f"CREATE TABLE {name} AS SELECT 1 AS x")
        with pytest.raises(sqlmine.InputError, match="replace=True"):
            rules.save(name)
        with pytest.raises(sqlmine.InputError, match="not saved by sqlmine"):
            sqlmine.load(name, db.con)
        with pytest.raises(sqlmine.InputError, match="is the source"):
            rules.save(source, replace=True)
        rules.save(name, replace=True)
        with sqlmine.load(name, db.con) as loaded:
            assert isinstance(loaded, sqlmine.Rules)
            assert loaded.summary == get_saved_summary(rules)
            for member in ("parameters", "passes", "n_transactions"):
                assert getattr(loaded, member) == getattr(rules, member)
            assert loaded.to_arrow().to_pylist() == rules.to_arrow().to_pylist()
    assert db.run_sql(f"SELECT count(*) FROM {name}") == [(3,)]


@pytest.mark.parametrize("source", ["v", "SELECT * FROM v", "relation", "t"])
def test_replace_of_source_base_table_raises_input_error(duck, source):
    duck.create_table(flatten_baskets(BASKETS), name="t")
    duck.run_sql("CREATE VIEW u AS FROM t; CREATE VIEW v AS FROM u")
    result = sqlmine.frequent_itemsets(duck.con.sql("FROM v") if source == "relation" else source, duck.con)
    result.save("saved")
    for saveable_result in (result, result.baskets("a"), sqlmine.load("saved", duck.con)):
        with pytest.raises(sqlmine.InputError, match="is the source"):
            saveable_result.save("MAIN.T", replace=True)


@pytest.mark.parametrize(
    ("setup", "source", "base_table"),
    [
        ("CREATE MACRO m() AS TABLE FROM t; CREATE MACRO n() AS TABLE FROM m()", "FROM n()", "t"),
        ("CREATE MACRO m(x) AS TABLE FROM query_table(x)", "FROM m(t)", "t"),
        ("CREATE MACRO m() AS (SELECT max(item) FROM t)", "SELECT 1 AS tid, m() AS item", "t"),
        ("CREATE VIEW v AS FROM query('FROM t')", "v", "t"),
        ("CREATE SCHEMA s; CREATE TABLE s.u AS FROM t; CREATE VIEW s.v AS FROM u", "s.v", "s.u"),
        (
            "ATTACH ':memory:' AS a; CREATE TABLE a.u AS FROM t; USE a; CREATE VIEW v AS FROM u; USE memory",
            "a.v",
            "a.u",
        ),
    ],
)
def test_replace_rejects_source_lineage_on_duckdb(duck, setup, source, base_table):
    duck.create_table(flatten_baskets(BASKETS), name="t")
    duck.run_sql(setup)
    assert_replace_rejected(duck, source, [base_table])


POSTGRES_SOURCES = """
CREATE TABLE partitioned (tid int, item text) PARTITION BY RANGE (tid);
CREATE TABLE part PARTITION OF partitioned FOR VALUES FROM (0) TO (9) PARTITION BY LIST (item);
CREATE TABLE leaf PARTITION OF part DEFAULT;
CREATE TABLE parent (tid int, item text);
CREATE TABLE child () INHERITS (parent);
CREATE TABLE grandchild () INHERITS (child);
INSERT INTO partitioned VALUES (1, 'a'); INSERT INTO grandchild VALUES (1, 'a');
CREATE VIEW plain_view AS SELECT * FROM partitioned;
CREATE MATERIALIZED VIEW materialized_view AS SELECT * FROM plain_view;
CREATE FUNCTION read_child() RETURNS SETOF parent
    LANGUAGE plpgsql AS 'BEGIN RETURN QUERY EXECUTE ''TABLE child''; END';
CREATE FUNCTION call_reader() RETURNS TABLE (tid int, item text) BEGIN ATOMIC SELECT * FROM read_child(); END;
CREATE EXTENSION IF NOT EXISTS postgres_fdw;
CREATE SERVER {schema} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{host}', dbname 'postgres');
CREATE USER MAPPING FOR postgres SERVER {schema};
CREATE FOREIGN TABLE remote (tid int, item text) SERVER {schema}
    OPTIONS (schema_name '{schema}', table_name 'partitioned');
"""


@pytest.mark.parametrize(
    ("source", "base_tables"),
    [
        ("partitioned", ["part", "leaf"]),
        ("leaf", ["part", "partitioned"]),
        ("parent", ["child", "grandchild"]),
        ("grandchild", ["child", "parent"]),
        ("plain_view", ["partitioned", "leaf"]),
        ("materialized_view", ["partitioned", "leaf"]),
        ("SELECT * FROM call_reader()", ["child", "grandchild"]),
        ("remote", ["partitioned", "leaf"]),
    ],
)
def test_replace_rejects_source_lineage_on_postgres(postgres, source, base_tables):
    schema = postgres.generate_table_name()
    postgres.run_sql(f"CREATE SCHEMA {schema}; SET search_path = {schema}")
    postgres.run_sql(POSTGRES_SOURCES.format(schema=schema, host=postgres.con.info.host))
    assert_replace_rejected(postgres, source, base_tables)
    assert postgres.run_sql("TABLE leaf UNION ALL TABLE grandchild") == [(1, "a")] * 2


def test_replace_rejects_source_lineage_on_spark(spark):
    table, outer_table = spark.create_table(flatten_baskets(BASKETS)), spark.create_table([(1, "a")])
    location = dict(row[:2] for row in spark.run_sql(f"DESCRIBE EXTENDED {outer_table}"))["Location"]
    spark.run_sql(f"CREATE TABLE {outer_table}_inner LOCATION '{location}/_inner' AS SELECT * FROM {table}")
    assert_replace_rejected(spark, f"{outer_table}_inner", [outer_table])
    spark.run_sql(f"CREATE FUNCTION {table}_rows() RETURNS TABLE (tid LONG, item STRING) RETURN SELECT * FROM {table}")
    assert_replace_rejected(spark, f"SELECT * FROM {table}_rows()", [table])
    cached_frame = spark.con.table(table).where("tid >= 0").cache()
    with sqlmine.frequent_itemsets(cached_frame, min_count=3, max_length=1) as result:  # noqa: SIM117
        with pytest.raises(sqlmine.InputError, match="is the source"):
            result.save(table, replace=True)
    cached_frame.unpersist()


@pytest.mark.parametrize("fixture_name", ["duck", "postgres"])
def test_replace_of_foreign_key_target_raises_and_keeps_rows(request, fixture_name):
    db = request.getfixturevalue(fixture_name)
    orders, order_lines = db.generate_table_name(), db.generate_table_name()
    cascade_clause = "ON DELETE CASCADE" if fixture_name == "postgres" else ""
    db.run_sql(f"CREATE TABLE {orders} (id INT PRIMARY KEY); INSERT INTO {orders} VALUES (1)")
    db.run_sql(f"CREATE TABLE {order_lines} (tid INT REFERENCES {orders} (id) {cascade_clause}, item TEXT)")
    db.run_sql(f"BEGIN; INSERT INTO {order_lines} VALUES (1, 'a')")
    with sqlmine.frequent_itemsets(order_lines, db.con, min_count=1) as result:  # noqa: SIM117
        with pytest.raises(sqlmine.InputError, match="foreign key"):
            result.save(orders, replace=True)
    assert db.run_sql(f"SELECT * FROM {orders}, {order_lines}") == [(1, 1, "a")]


def test_replace_of_inheritance_parent_raises_and_keeps_child_rows(postgres):
    postgres.run_sql(
        "CREATE TABLE parent_table (x int); CREATE TABLE child_table () INHERITS (parent_table);"
        " INSERT INTO child_table VALUES (1)"
    )
    with pytest.raises(sqlmine.InputError, match="other tables"):
        sqlmine.frequent_itemsets(BASKETS, postgres.con).save("parent_table", replace=True)
    assert postgres.run_sql("TABLE child_table") == [(1,)]


def test_replace_keeps_dependent_views_valid_or_raises_input_error(db):
    source, name = (
        db.create_table([(1, "a", 5), (1, "b", 7), (2, "a", 1)], ["tid", "item", "price"]),
        db.generate_table_name(),
    )
    options = {"min_count": 1, "max_length": 1}
    with (
        sqlmine.frequent_itemsets(source, db.con, **options) as ungrouped,
        sqlmine.frequent_itemsets(source, db.con, per="price", **options) as grouped,
    ):
        ungrouped.save(name)
        db.run_sql(f"CREATE VIEW {name}_counts AS SELECT sum(count) AS total, max(support) AS max_support FROM {name}")
        grouped.save(name, replace=True)
        assert list(load_rows(db, name)[0].items()) == list(fetch_rows(grouped)[0].items())
        db.run_sql(f"CREATE VIEW {name}_prices AS SELECT max(price) AS max_price FROM {name}")
        with pytest.raises(sqlmine.InputError, match=f"unchanged.*{name}_prices"):
            ungrouped.save(name, replace=True)
        assert db.run_sql(f"SELECT * FROM {name}_prices") == [(7,)]
        db.run_sql(f"DROP VIEW {name}_prices")
        ungrouped.save(name, replace=True)
        assert load_rows(db, name) == fetch_rows(ungrouped)
    assert db.run_sql(f"SELECT * FROM {name}_counts") == [(3, 1)]


def test_duckdb_replace_that_breaks_view_raises_in_and_outside_transaction(duck):
    integer_result, text_result = (sqlmine.frequent_itemsets([[item]], duck.con, min_count=1) for item in (1, "a"))
    integer_result.save("saved")
    duck.run_sql("CREATE VIEW first_items AS SELECT itemset[1] AS item FROM saved")
    text_result.save("saved", replace=True)
    duck.run_sql("CREATE VIEW upper_case AS SELECT upper(item) FROM first_items")
    for first_statement in ("SELECT 1", "BEGIN"):
        duck.run_sql(first_statement)
        with pytest.raises(sqlmine.InputError, match="would break the view"):
            integer_result.save("saved", replace=True)
        assert duck.run_sql("FROM upper_case") == [("A",)]


def test_replace_with_new_column_types_keeps_grants_and_indexes(postgres):
    name = postgres.generate_table_name()
    with sqlmine.frequent_itemsets([[1]], postgres.con) as integer_result:
        integer_result.save(name)
    postgres.run_sql(f"CREATE ROLE {name}; GRANT SELECT (itemset) ON {name} TO {name}; CREATE INDEX ON {name} (count)")
    with sqlmine.frequent_itemsets([["a"]], postgres.con, min_count=1) as text_result:
        text_result.save(name, replace=True)
    assert postgres.run_sql(f"SELECT count(*) FROM pg_indexes WHERE tablename = '{name}'") == [(1,)]
    postgres.run_sql(f"SET ROLE {name}")
    assert postgres.run_sql(f"SELECT itemset FROM {name}") == [(["a"],)]


def test_loaded_result_replaces_its_own_table_without_data_loss(db):
    name = db.generate_table_name()
    with sqlmine.frequent_itemsets(BASKETS, db.con, min_count=3, max_length=1) as result:
        result.save(name)
        sqlmine.load(name, db.con).save(name, replace=True)
        assert load_rows(db, name) == fetch_rows(result) != []


def test_append_keeps_all_runs_and_load_returns_latest(db):
    source, name = db.create_table(flatten_baskets(BASKETS)), db.generate_table_name()
    for min_count in (1, 9, 2):
        with sqlmine.frequent_itemsets(source, db.con, min_count=min_count, max_length=1) as result:
            result.save(name, append=True)
            with sqlmine.load(name, db.con) as loaded:
                assert (fetch_rows(loaded), loaded.summary) == (fetch_rows(result), get_saved_summary(result))
                assert db.run_sql(f"SELECT count(*) FROM {loaded.name}") == [(len(result),)]
    assert db.run_sql(f"SELECT count(*) FROM {name} GROUP BY mined_at ORDER BY mined_at") == [(3,), (2,)]


def test_append_to_incompatible_table_raises_input_error(duck):
    itemsets = sqlmine.frequent_itemsets(BASKETS, duck.con, min_count=1)
    itemsets.save("history", append=True)
    itemsets.save("single")
    duck.run_sql("CREATE TABLE other (mined_at INT); CREATE TABLE t AS SELECT 1 AS tid, 2 AS item, 3 AS mined_at")
    for result, name, expected_message in [
        (itemsets.rules(), "history", "antecedent"),
        (sqlmine.frequent_itemsets("t", duck.con), "history", "type: itemset"),
        (sqlmine.frequent_itemsets("t", duck.con, per="mined_at"), "new", "has one already"),
        (itemsets, "single", "not a history"),
        (itemsets, "other", "not a history"),
    ]:
        with pytest.raises(sqlmine.InputError, match=expected_message):
            result.save(name, append=True)
    with pytest.raises(sqlmine.InputError, match="replace cannot go with append"):
        itemsets.save("history", replace=True, append=True)
    duck.run_sql("DELETE FROM history")
    with pytest.raises(sqlmine.InputError, match="missing"):
        sqlmine.load("history", duck.con)


@pytest.mark.parametrize("interrupt", [False, True], ids=["error", "ctrl-c"])
@pytest.mark.parametrize("mode", ["replace", "append"])
def test_save_is_atomic_on_failure_at_any_statement(db, monkeypatch, mode, interrupt):
    name = db.generate_table_name()

    def get_saved_state():
        with sqlmine.load(name, db.con) as loaded:
            return loaded.parameters["min_count"], len(loaded), db.run_sql(f"SELECT count(*) FROM {name}")[0][0]

    with (
        sqlmine.frequent_itemsets(BASKETS, db.con, min_count=1, max_length=1) as old_result,
        sqlmine.frequent_itemsets(BASKETS, db.con, min_count=2, max_length=1) as new_result,
    ):
        old_result.save(name, **{mode: True})
        with inject_fault(monkeypatch, db, None) as statements:
            old_result.save(name, **{mode: True})
        write_indexes = [
            index for index, sql in enumerate(statements) if sql.startswith(("CREATE", "ALTER", "INSERT", "COMMENT"))
        ]
        for failure_index in write_indexes if db.name == "spark" else range(len(statements)):
            state_before = get_saved_state()
            with (
                inject_fault(monkeypatch, db, failure_index, interrupt),
                suppress(sqlmine.SqlmineError, KeyboardInterrupt),
            ):
                new_result.save(name, **{mode: True})
            state_after = get_saved_state()
            assert state_after in (state_before, (2, 2, 2 + state_before[2] * (mode == "append"))), statements[
                failure_index
            ]
            if state_after != state_before:
                old_result.save(name, **{mode: True})
    assert [table for table in connect(db.con).catalog.list_table_names() if table.startswith("sqlmine_")] == []


def test_replace_succeeds_when_catalog_cannot_rename(spark, monkeypatch):
    original_run, name = Engine.run_statement, spark.generate_table_name()
    monkeypatch.setattr(
        Engine, "run_statement", lambda self, sql, action: original_run(self, sql.replace("RENAME TO", "?"), action)
    )
    spark.run_sql(f"CREATE TABLE {name} AS SELECT 1 AS x")
    with sqlmine.frequent_itemsets(BASKETS, spark.con, min_count=3, max_length=1) as result:
        result.save(name, replace=True)
        assert load_rows(spark, name) == fetch_rows(result)
    assert spark.run_sql("SHOW TABLES LIKE 'sqlmine_*'") == []


def test_local_result_round_trips_through_another_engine(db):
    items = ['q"uote', "back\\slash", "{a,b}", "NULL", " ", "é\n"]
    name = db.generate_table_name()

    def open_with_warehouse():
        engine = open_local_engine()
        engine.warehouse = connect(db.con).catalog
        return engine

    with sqlmine.frequent_itemsets([items], min_count=1, max_length=2) as result:
        result._open_table.workspace.engine.warehouse = connect(db.con).catalog
        result.save(name, append=True)
        result.save(name, append=True)
        with wrap_result(saving.load_result_table(open_with_warehouse(), name)) as loaded:
            assert fetch_rows(loaded) == fetch_rows(result) == load_rows(db, name)
