"""The paper's synthetic data."""

import statistics

import pyarrow.parquet as pq
import pytest

import sqlmine


def test_generate_returns_same_rows_for_same_seed_in_every_output(db, tmp_path):
    rows = sqlmine.generate("T5.I2.D1K", seed=3, n_items=50, n_patterns=20)
    sqlmine.generate("T5I2D1000", seed=3, n_items=50, n_patterns=20, output=tmp_path / "t.parquet")
    sqlmine.generate("T5.I2.D1K", seed=3, n_items=50, n_patterns=20, con=db.con, into="generated")
    pairs = [tuple(row.values()) for row in rows.to_pylist()]
    assert (
        pq.read_table(tmp_path / "t.parquet")
        == rows
        != sqlmine.generate("T5.I2.D1K", seed=4, n_items=50, n_patterns=20)
    )
    assert sorted(db.run_sql("SELECT tid, item FROM generated")) == sorted(set(pairs)) == sorted(pairs)
    assert {tid for tid, _ in pairs} == set(range(1, 1001)) and {item for _, item in pairs} <= set(range(50))


def test_generate_t10_i4_d100k_matches_statistics_of_public_file():
    samples = [sqlmine.generate("T10.I4.D100K", seed=seed) for seed in range(1, 6)]
    assert all(len(rows) / 100_000 == pytest.approx(10, abs=0.5) for rows in samples)
    assert (
        5000
        <= statistics.median(len(sqlmine.frequent_itemsets(rows, min_support=0.0025)) for rows in samples)
        <= 20_000
    )
