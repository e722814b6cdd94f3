"""Results saved in every released format load without loss."""

import json
from dataclasses import fields

import pytest
from conftest import ROOT

import sqlmine
from sqlmine.results import saved_format

RESULT_CLASSES = {
    "rules": sqlmine.Rules,
    "per_store": sqlmine.Itemsets,
    "with_taxonomy": sqlmine.Rules,
    "recommendations": sqlmine.Result,
    "baskets": sqlmine.Result,
}


@pytest.fixture(params=[1, 2])
def saved(request, duck):
    duck.run_sql((ROOT / "tests" / f"saved_format_{request.param}.sql").read_text())
    return duck


def read_run_metadata(db, name):
    ((comment,),) = db.run_sql(f"SELECT comment FROM duckdb_tables() WHERE table_name = '{name}'")
    stored = json.loads(comment)
    return stored.get("run") or {key: value for key, value in stored.items() if key != "sqlmine_format"}


def drop_added_keys(new, old):
    """`new` without the keys that were added after `old` was saved."""
    if isinstance(old, dict):
        return {key: drop_added_keys(new[key], value) for key, value in old.items()}
    return [drop_added_keys(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


@pytest.mark.parametrize("name", RESULT_CLASSES)
def test_load_of_released_format_preserves_rows_and_metadata(saved, name):
    stored, loaded = read_run_metadata(saved, name), sqlmine.load(name, saved.con)
    assert type(loaded) is RESULT_CLASSES[name]
    assert (loaded.parameters, loaded.n_transactions) == (stored["parameters"], 4)
    assert loaded.passes.select(["k", "method", "frequent"]).to_pylist() == [
        {key: row[key] for key in ("k", "method", "frequent")} for row in stored["passes"]
    ]
    rows = [tuple(row.values()) for row in loaded.to_arrow().to_pylist()]
    assert sorted(rows) == sorted(saved.run_sql(f"FROM {name}")) != []
    assert all(note in loaded.summary for note in stored["notes"]) and loaded.summary in repr(loaded)
    loaded.save("resaved")
    resaved = read_run_metadata(saved, "resaved")
    stored["facts"]["case_variants"] = [[] for _ in stored["facts"]["case_variants"]]  # Item names are masked.
    stored["notes"] = [note.replace("'z'", "<masked>") for note in stored["notes"]]
    assert drop_added_keys(resaved, stored) == stored
    with pytest.raises(sqlmine.InputError, match="is the source"):
        loaded.save("lines", replace=True)


def test_loaded_result_supports_derived_calls(saved):
    rules, per_store, with_taxonomy = (sqlmine.load(name, saved.con) for name in list(RESULT_CLASSES)[:3])
    for result, name in [(rules.recommend("lines"), "recommendations"), (rules.baskets(["a", "b"]), "baskets")]:
        assert result.to_arrow().to_pylist() == sqlmine.load(name, saved.con).to_arrow().to_pylist()
    assert per_store.rules().to_arrow()["lift"].to_pylist() == [1, 1, 2, 2]
    assert with_taxonomy.baskets("kind=vowel", taxonomy="kinds").to_arrow()["tid"].to_pylist() == [1, 2, 3]
    with pytest.raises(sqlmine.InputError, match="taxonomy"):
        with_taxonomy.recommend("lines")


def test_itemsets_loaded_from_format_1_derive_rules(duck):
    duck.run_sql((ROOT / "tests" / "saved_format_1.sql").read_text())
    itemsets = sqlmine.load("itemsets", duck.con)
    assert itemsets.rules().to_arrow()["confidence"].to_pylist() == [2 / 3, 2 / 3]


def test_history_in_format_2_loads_and_accepts_append(duck):
    duck.run_sql((ROOT / "tests" / "saved_format_2.sql").read_text())
    latest = sqlmine.load("history", duck.con)
    assert latest.to_arrow().select(["itemset", "count"]).to_pylist() == [{"itemset": [i], "count": 3} for i in "ab"]
    sqlmine.frequent_itemsets("lines", duck.con, min_count=1).save("history", append=True)
    assert duck.run_sql("SELECT count(*) FROM history GROUP BY mined_at ORDER BY mined_at") == [(3,), (2,), (5,)]


def test_schema_maps_every_dataclass_field():
    for kind, keys in saved_format.SCHEMA.items():
        assert sorted(keys.values()) == sorted(field.name for field in fields(kind))


def test_load_of_newer_format_raises_input_error(duck):
    duck.run_sql("""CREATE TABLE x (a INT); COMMENT ON TABLE x IS '{"sqlmine_format": 999}'""")
    with pytest.raises(sqlmine.InputError, match="newer sqlmine"):
        sqlmine.load("x", duck.con)
