"""sqlmine on Spark against MLlib's FPGrowth, from table to table."""

import math
import threading
from functools import partial

from pyspark.ml.fpm import FPGrowth
from pyspark.sql.functions import collect_set

import sqlmine
from benchmarks.harness import format_seconds, measure_min_time
from benchmarks.postgres_bench import get_engine_workloads
from tests.servers import start_spark_session

TIMEOUT = 120


def time_fpgrowth(spark, min_support, timeout):
    timer = threading.Timer(timeout, spark.sparkContext.cancelAllJobs)
    timer.start()

    def run_mining():
        baskets = spark.table("t").groupBy("tid").agg(collect_set("item").alias("items")).cache()
        return FPGrowth(minSupport=min_support, numPartitions=4).fit(baskets).freqItemsets.localCheckpoint().count()

    try:
        return measure_min_time(run_mining, max_runs=1)
    except Exception:
        if timer.is_alive():
            raise
        return math.inf, None
    finally:
        timer.cancel()
        spark.catalog.clearCache()


def run_section(context):
    workloads, rows = get_engine_workloads(context), []
    with start_spark_session(**{"spark.driver.memory": "12g"}) as spark:
        # Both run once on a tiny table first, so that neither pays for the JVM's warm-up.
        spark.read.parquet(str(workloads[0].path)).limit(20_000).createOrReplaceTempView("t")
        sqlmine.frequent_itemsets("t", spark, min_support=0.2 if context.quick else 0.01, switch_pass=3).close()
        time_fpgrowth(spark, 0.2 if context.quick else 0.01, TIMEOUT)
        for workload in workloads:
            spark.read.parquet(str(workload.path)).createOrReplaceTempView("t")
            sqlmine_seconds, result = measure_min_time(partial(workload.run_mining, spark), max_runs=1)
            result.close()
            competitor_seconds, itemset_count = time_fpgrowth(spark, workload.min_support, TIMEOUT)
            if itemset_count not in (None, len(result)):
                raise AssertionError(f"FPGrowth found {itemset_count} itemsets, and sqlmine {len(result)}")
            prefix = "over " if math.isinf(competitor_seconds) else ""
            rows.append(
                {
                    "data": workload.name,
                    "sqlmine": format_seconds(sqlmine_seconds),
                    "FPGrowth": format_seconds(competitor_seconds, TIMEOUT),
                    "ratio": f"{prefix}{min(competitor_seconds, TIMEOUT) / sqlmine_seconds:.2f}",
                }
            )
    yield "spark", rows
