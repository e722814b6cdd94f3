"""Runs statements on Spark."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial, reduce
from typing import Any

import pyarrow as pa
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession, functions, types
from sqlglot import exp
lazy from pyspark.sql.connect.client.retries import DefaultPolicy

from sqlmine.backends.base import Engine
from sqlmine.backends.executor import Column, Kind, Plan
from sqlmine.backends.spark.catalog import SparkCatalog
from sqlmine.backends.spark.dialect import COSTS, DIALECT
from sqlmine.errors import EngineError, InputError, SqlmineError
from sqlmine.templates.fragments import Select, Sql, Table
from sqlmine.templates.quoting import Quoter

_KINDS: dict[type, Kind] = {
    types.StringType: "text",
    types.IntegralType: "integer",
    types.DecimalType: "decimal",
    types.FractionalType: "float",
    types.BooleanType: "boolean",
}
_MAX_FACTORS = 2000
_BROADCAST_ROWS = 500_000
# Read as one partition, a small table is grouped and joined with no shuffle.
_ONE_PARTITION_ROWS = 20_000
# Spark's size estimate for a checkpoint is that of its plan, so broadcasts are chosen here from exact row counts.
_MINING_SETTINGS = {
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.constraintPropagation.enabled": "false",
}
_PARTITIONS = "spark.sql.shuffle.partitions"
_DEFAULT_PARTITIONS = "200"
_ROWS_PER_PARTITION = 2_000_000


class _Quoter(Quoter):
    def _generate_sql(self, expression: exp.Expr) -> Sql:
        """Spark expands ${...} anywhere in a statement, before it reads the quotes."""
        sql = super()._generate_sql(expression)
        if "${" in sql and not expression.is_string:
            raise InputError(f"Spark would expand ${{...}} in {sql}. Rename it, or pass a DataFrame.")
        return Sql(sql.replace("${", "\\u0024{"))


class Spark(Engine):
    catalog_class = SparkCatalog
    dialect = DIALECT
    quote = _Quoter("spark")
    costs = COSTS
    con: SparkSession

    def __init__(self, con: Any, memory_limit: int | None) -> None:
        super().__init__(con, memory_limit)
        with self.translate_errors():
            version = con.version
        if int(version.partition(".")[0]) < 4:
            raise InputError(f"sqlmine needs Spark 4.0 or newer, and this session runs Spark {version}.")
        self._checkpoints: dict[str, list[DataFrame]] = {}
        self._estimate_factors: dict[str, int] = {}
        self._controls_partitions = False
        self._max_row_count = 0

    @classmethod
    def open(cls, url: str, memory_limit: int | None) -> Spark:
        try:
            session: Any = SparkSession.builder.remote(url).create()
            # With the default retry policies, a wrong address would block for ten minutes.
            default_policies = session.client.get_retry_policies()
            session.client.set_retry_policies([DefaultPolicy(max_retries=3)])
            session.sql("SELECT 1").collect()
            session.client.set_retry_policies(default_policies)
        except (PySparkException, ValueError) as error:
            # The message may quote the URL, and that may hold a token.
            raise InputError(f"No Spark Connect server answers at this URL ({type(error).__name__}).") from None
        return cls(session, memory_limit).on_release(session.stop)

    def _fetch_rows(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self.con.sql(sql).collect()]

    def _translate_error(self, error: Exception) -> SqlmineError | None:
        if not type(error).__module__.startswith(("pyspark", "py4j", "grpc")) and not isinstance(
            error, ConnectionError
        ):
            return None
        cause = " ".join(str(error).split("SQLSTATE")[0].split()[:80])
        is_bad_input = isinstance(error, AnalysisException) or re.search("SQLSTATE: 22", str(error))
        return (InputError if is_bad_input else EngineError)(f"Spark: {cause}")

    @contextmanager
    def use_mining_settings(self) -> Iterator[None]:
        previous_values = {}
        for name in (*_MINING_SETTINGS, _PARTITIONS):
            with suppress(PySparkException):  # Databricks serverless hides most settings. They affect only speed.
                previous_values[name] = self.con.conf.get(name, None)
        self._controls_partitions = previous_values.get(_PARTITIONS, "hidden") in (None, _DEFAULT_PARTITIONS)
        try:
            self._apply_settings({name: value for name, value in _MINING_SETTINGS.items() if name in previous_values})
            self._set_shuffle_partitions()
            yield
        finally:
            self._controls_partitions = False
            self._apply_settings(previous_values)

    def _apply_settings(self, settings: Mapping[str, str | None]) -> None:
        for name, value in settings.items():
            with suppress(AnalysisException):  # The server does not allow this one to change.
                self.con.conf.unset(name) if value is None else self.con.conf.set(name, value)

    def _set_shuffle_partitions(self) -> None:
        """200 partitions is Spark's default, not the user's choice, and most of a small run's time."""
        if self._controls_partitions:
            self._apply_settings({_PARTITIONS: str(4 + self._max_row_count // _ROWS_PER_PARTITION)})

    def _format_build_side(self, table: Table) -> Sql:
        if table.rows > _BROADCAST_ROWS:
            return table.name
        return Select(f"(SELECT /*+ BROADCAST(small) */ * FROM {table.name} AS small)")

    def create_temp_table(self, name: str, select: str, *, numbered: bool, plan: Plan) -> int:
        # A checkpoint keeps Spark's size estimate, and a join multiplies the estimates of its inputs.
        # After ten passes that number has millions of digits. A cache in between gives the true size.
        factors = sum(self._estimate_factors.get(word, 0) for word in re.findall(r"\w+", select)) or 1
        needs_exact_size = factors > _MAX_FACTORS
        self._estimate_factors[name] = 1 if needs_exact_size else factors

        def store_rows(sql: str) -> int:
            rows = self.con.sql(sql)
            if numbered:
                rows = rows.withColumn("rowid", functions.monotonically_increasing_id())
            try:
                if needs_exact_size:
                    with suppress(AnalysisException):  # Databricks serverless has no cache.
                        rows.persist().count()
                # A checkpoint keeps the rows and cuts the lineage; the count is the job that fills it.
                frame = self._create_checkpoint(name, rows.select("*"), eager=False)
                count = int((_get_checkpoint_rdd(frame) or frame).count())
                (frame.coalesce(1) if count <= _ONE_PARTITION_ROWS else frame).createOrReplaceTempView(name)
                return count
            finally:
                if needs_exact_size:
                    with suppress(AnalysisException):
                        rows.unpersist()

        rows = self.run_statement(f"-- stored as {name}\n{select}", store_rows)
        if rows > self._max_row_count:
            self._max_row_count = rows
            self._set_shuffle_partitions()
        return rows

    def _create_checkpoint(self, name: str, rows: DataFrame, eager: bool = True) -> DataFrame:
        self._checkpoints.setdefault(name, []).append(frame := rows.localCheckpoint(eager))
        return frame

    def upload_rows(self, name: str, rows: Any) -> None:
        def register_view(_: str) -> None:
            if isinstance(rows, pa.RecordBatchReader):
                parts = (self._create_checkpoint(name, self.con.createDataFrame(pa.table(batch))) for batch in rows)
                frame = reduce(lambda a, b: a.union(b), parts, self.con.createDataFrame(rows.schema.empty_table()))
            else:
                frame = self.con.createDataFrame(rows) if isinstance(rows, pa.Table) else rows
            frame.createOrReplaceTempView(name)

        self.run_statement(f"-- {name} is a view of a DataFrame", register_view)

    def drop_temp_objects(self, names: list[str]) -> None:
        def drop_view(name: str, _: str) -> None:
            self.con.catalog.dropTempView(name)
            self._estimate_factors.pop(name, None)
            # Spark Connect frees a checkpoint with its last reference. A classic session needs unpersist().
            for blocks in filter(None, map(_get_checkpoint_rdd, self._checkpoints.pop(name, []))):
                blocks.unpersist(False)

        for name in names:
            self.run_statement(f"-- {name} is released", partial(drop_view, name))

    def get_columns(self, select: str) -> list[Column]:
        schema = self.run_statement(f"SELECT * FROM {select} AS described", lambda sql: self.con.sql(sql).schema)
        return [_build_column(field.name, field.dataType) for field in schema]

    def to_arrow(self, select: str) -> pa.Table:
        return self.run_statement(select, lambda sql: self.con.sql(sql).toArrow())

    def stream_batches(self, select: str) -> pa.RecordBatchReader:
        """Executors pack their rows as Arrow, and the driver fetches one partition at a time."""

        def serialize_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            # This function is nested so that it is pickled by value, as the executors may lack sqlmine.
            for batch in batches:
                sink = pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, batch.schema) as writer:
                    writer.write_batch(batch)
                yield pa.record_batch({"serialized": [sink.getvalue().to_pybytes()]})

        frame = self.run_statement(select, self.con.sql)
        with self.translate_errors():
            schema = frame.limit(0).toArrow().schema

        def read_batches() -> Iterator[pa.RecordBatch]:
            with self.translate_errors():
                for (serialized,) in frame.mapInArrow(serialize_batches, "serialized binary").toLocalIterator():
                    yield from pa.ipc.open_stream(bytes(serialized)).read_all().cast(schema).to_batches()

        return pa.RecordBatchReader.from_batches(schema, read_batches())

    def get_native_frame(self, table: Table) -> DataFrame:
        return self.con.table(table.name)


def _get_checkpoint_rdd(checkpoint: DataFrame) -> Any:
    """The RDD that holds a checkpoint, and can count it with no plan or shuffle. None on Spark Connect."""
    return checkpoint._jdf.logicalPlan().rdd() if "_jdf" in vars(checkpoint) else None


def _build_column(name: str, data_type: types.DataType) -> Column:
    element = data_type.elementType if isinstance(data_type, types.ArrayType) else data_type
    kind: Kind = next((kind for spark_type, kind in _KINDS.items() if isinstance(element, spark_type)), "other")
    return Column(name, kind, element.simpleString(), element is not data_type)
