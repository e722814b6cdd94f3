"""Spark-specific behaviour."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from oracle import flatten_baskets, get_itemset_counts

import sqlmine

BASKETS = [["a", "b"], ["a", "b"], ["a"]]


def count_persisted_rdds(spark):
    return spark.con.sparkContext._jsc.getPersistentRDDs().size()


def test_dataframe_source_returns_dataframe_and_close_unpersists_rdds(spark):
    initial_rdd_count = count_persisted_rdds(spark)
    frame = spark.con.createDataFrame(flatten_baskets(BASKETS), ["tid", "item"]).repartition(3)
    with sqlmine.frequent_itemsets(frame, min_count=2) as result:
        assert result.con is spark.con
        assert get_itemset_counts([row.asDict() for row in result.to_spark().collect()]) == {
            ("a",): 3,
            ("b",): 2,
            ("a", "b"): 2,
        }
        plan = result.to_spark()._jdf.queryExecution().optimizedPlan().toString()
        assert re.findall(r"^[ +-]*(\w+)", plan, re.MULTILINE) == ["Repartition", "LogicalRDD"]
        assert count_persisted_rdds(spark) == initial_rdd_count + 1
    assert count_persisted_rdds(spark) == initial_rdd_count


def test_generate_unpersists_uploaded_batches(spark):
    initial_rdd_count = count_persisted_rdds(spark)
    sqlmine.generate("T5.I2.D200", seed=1, con=spark.con, into="generated_lines")
    assert spark.run_sql("SELECT count(*) FROM generated_lines") == [(len(sqlmine.generate("T5.I2.D200", seed=1)),)]
    assert count_persisted_rdds(spark) == initial_rdd_count


def test_mining_skips_settings_that_server_rejects(spark, monkeypatch):
    from sqlmine.backends.spark import engine

    monkeypatch.setitem(engine._MINING_SETTINGS, "spark.sql.warehouse.dir", "elsewhere")  # A static, read-only setting.
    assert get_itemset_counts(spark.mine_itemsets(BASKETS, min_count=3, max_length=1)) == {("a",): 3}


def test_unsupported_spark_version_raises_input_error(spark, monkeypatch):
    monkeypatch.setattr(spark.con, "version", "3.5.1")
    with pytest.raises(sqlmine.InputError, match=r"4\.0 or newer.*3\.5\.1"):
        spark.mine_itemsets(BASKETS)


DISTRIBUTED_SCRIPT = """
import sys
import oracle, servers, sqlmine, sqlmine.backends.spark.engine

sqlmine.backends.spark.engine._ONE_PARTITION_ROWS = 0  # Partition small tables like large ones.

def assert_round_trip(con, session):
    baskets = oracle.generate_random_baskets(7, baskets=900, items=4)
    frame = session.createDataFrame(oracle.flatten_baskets(baskets), "tid long, item string")
    frame.repartition(5).write.saveAsTable("t")
    with sqlmine.association_rules("t", con, min_count=3, switch_pass=3) as rules:
        assert oracle.get_rule_counts(rules) == oracle.compute_rules(baskets, min_count=3) != {}
        rules.save("saved")
    with sqlmine.load("saved", con) as loaded:
        assert len(loaded) == len(rules)

if sys.argv[1] == "cluster":
    with servers.start_spark_session("local-cluster[2,1,1024]") as session:
        assert_round_trip(session, session)
        assert session.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3
else:
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": sys.argv[2],
    }
    with servers.start_spark_session(**settings) as session:
        assert_round_trip(f"sc://127.0.0.1:{sys.argv[2]}", session)
"""


@pytest.mark.parametrize("mode", ["cluster", "connect"])
def test_rules_match_oracle_on_two_executors_and_spark_connect(spark, mode, monkeypatch):
    import pyspark

    monkeypatch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
    monkeypatch.setenv("SPARK_SCALA_VERSION", "2.13")
    with socket.create_server(("127.0.0.1", 0)) as port_probe:
        port = port_probe.getsockname()[1]
    subprocess.run(
        [sys.executable, "-c", DISTRIBUTED_SCRIPT, mode, str(port)], check=True, cwd=Path(__file__).parent, timeout=400
    )


def test_unreachable_server_error_omits_token(spark):
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        command = ["rules", "t", "--db", f"sc://localhost:{non_listening_socket.getsockname()[1]}/;token=s3cret"]
        process = subprocess.run(
            [sys.executable, "-m", "sqlmine", *command], capture_output=True, text=True, timeout=90
        )
    assert process.returncode == 2 and "No Spark Connect server" in process.stderr and "s3cret" not in process.stderr
