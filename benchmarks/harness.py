"""Data and timing, shared by all sections."""

import gc
import math
import multiprocessing
import re
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

import sqlmine

ROOT = Path(__file__).parent.parent
RESULTS_DIRECTORY = ROOT / "benchmarks" / "results"

# The supports that the literature uses for the FIMI data sets. Other files get one that yields about 5,000 itemsets.
STANDARD_SUPPORT = {
    "groceries": 0.001, "T10I4D100K": 0.0025, "retail": 0.001, "online_retail": 0.005, "chess": 0.6, "mushroom": 0.1,
    "connect": 0.9,
}  # fmt: skip
DEEP_SUPPORT = {"T10I4D100K": 0.00005, "retail": 0.00005, "online_retail": 0.002, "chess": 0.4, "connect": 0.7}
# For each data set: the copy count that yields 15 to 20 million rows, and the minimum support.
COPIES = {"online_retail": (34, 0.003), "groceries": (400, 0.0003), "retail": (20, 0.0001), "connect": (8, 0.5)}


@dataclass(frozen=True)
class Workload:
    name: str
    path: Path
    min_support: float
    min_confidence: float | None = None

    def connect(self, **config):
        """Open a database with the transaction items as table `t`."""
        con = duckdb.connect(
            config={"temp_directory": str(RESULTS_DIRECTORY / "spill"), "memory_limit": "8GB", **config}
        )
        con.execute(f"SET enable_progress_bar = false; CREATE TABLE t AS FROM '{self.path}'")
        return con

    def run_mining(self, con, **options):
        options = {"min_support": self.min_support, **options}
        if self.min_confidence is None:
            return sqlmine.frequent_itemsets("t", con, **options)
        return sqlmine.association_rules("t", con, min_confidence=self.min_confidence, **options)


@dataclass(frozen=True)
class BenchmarkContext:
    data_directory: Path | None
    quick: bool
    image_directory: Path

    def scale_size(self, size):
        return max(size // 2000, 50) if self.quick else size

    def generate_workload(self, name, min_support=0.0025, min_confidence=None, seed=1, items=1000, patterns=2000):
        shape, size, unit = re.fullmatch(r"(.*\.D)([\d.]+)([KM]?)", name).groups()
        baskets = self.scale_size(round(float(size) * {"": 1, "K": 10**3, "M": 10**6}[unit]))
        path = RESULTS_DIRECTORY / f"{shape}{baskets}-{seed}-{items}-{patterns}.parquet"
        if not path.exists():
            sqlmine.generate(f"{shape}{baskets}", seed=seed, n_items=items, n_patterns=patterns, output=path)
        label = name if items == 1000 else f"{name}, {items:,} items"
        return Workload(label, path, min(0.9, max(min_support * 2, 0.2)) if self.quick else min_support, min_confidence)

    def derive_workload(self, name, select, min_support):
        path = RESULTS_DIRECTORY / f"{re.sub(r'[^A-Za-z0-9]+', '-', name)}{'-quick' if self.quick else ''}.parquet"
        if not path.exists():
            duckdb.sql(select).write_parquet(str(path))
        return Workload(name, path, min_support)

    def generate_shop_workload(self):
        """Generate retail-like data: tens of thousands of items, and shuffled text tids."""
        base = self.generate_workload("T15.I4.D1M", 0.001, seed=5, items=40_000, patterns=8000)
        select = f"SELECT 'o' || md5(tid::TEXT)[:12] AS tid, item FROM '{base.path}' ORDER BY hash(tid, item)"
        return self.derive_workload(f"{base.name}, shuffled text tids", select, base.min_support)

    def replicate_real_workloads(self):
        """Replicate each real data set, dropping a different eighth of the rows from each copy."""
        for name, workload in self.load_real_workloads().items():
            if name in COPIES:
                copies, support = COPIES[name]
                lines = f"'{workload.path}', range({1 if self.quick else copies}) AS copies(n)"
                numbered = f"SELECT dense_rank() OVER (ORDER BY n, tid) AS tid, item FROM {lines}"
                select = f"{numbered} WHERE hash(hash(tid, item), n) % 8 > 0 ORDER BY 1"
                yield self.derive_workload(f"{name} x {copies}", select, 0.9 if self.quick else support)

    def get_deep_workloads(self):
        """Return workloads whose supports yield from half a million to several million itemsets."""
        real_workloads = {} if self.quick else self.load_real_workloads()
        return [
            replace(real_workloads[name], min_support=support)
            for name, support in DEEP_SUPPORT.items()
            if name in real_workloads
        ]

    def get_large_dense_workload(self):
        return self.generate_workload("T25.I10.D1M", 0.2, seed=4, items=80, patterns=30)

    def get_large_workloads(self):
        wide = self.generate_workload("T5.I3.D3M", 0.0005, seed=2, items=16_000)
        return [self.generate_workload("T10.I4.D2M"), wide, self.generate_shop_workload()]

    def get_small_workloads(self):
        dense = self.generate_workload("T25.I10.D10K", 0.1, seed=4, items=80, patterns=30)
        return [self.generate_workload("T10.I4.D100K"), dense, *self.load_real_workloads().values()]

    def load_real_workloads(self):
        """Return a workload for each file in `data_directory`, by name."""
        workloads = {}
        for file in sorted(self.data_directory.iterdir()) if self.data_directory else ():
            name, suffix = file.name.removesuffix(".gz").rsplit(".", 1) if "." in file.name else ("", "")
            if suffix == "parquet":
                has_visits = {"customer", "visit"} <= set(duckdb.read_parquet(str(file)).columns)
                columns = "dense_rank() OVER (ORDER BY customer, visit), item" if has_visits else "#1, #2"
                select = f"FROM (SELECT {columns} FROM '{file}') AS lines(tid, item)"
            elif suffix in ("dat", "csv") and "taxonomy" not in file.name:
                item = "unnest(regexp_extract_all(line, '\\d+'))::INT" if suffix == "dat" else "unnest(line.split(','))"
                lines = f"read_csv('{file}', header = false, delim = '|', columns = {{line: 'TEXT'}})"
                select = f"SELECT tid, {item} AS item FROM (SELECT row_number() OVER () AS tid, line FROM {lines})"
            else:
                continue
            path = self.derive_workload(name, select, 0).path
            support = STANDARD_SUPPORT.get(name) or sqlmine.frequent_itemsets(path, top=5000).to_pandas().support.min()
            workloads[name] = Workload(name, path, float(support))
        return workloads


def measure_min_time(action, max_runs=3, time_budget=3.0):
    """Return the minimum time of `action` and its last value. Stop after `max_runs` or `time_budget` seconds."""
    times, value = [], None
    while len(times) < max_runs and sum(times) < time_budget:
        if hasattr(value, "close"):
            value.close()
        gc.collect()
        start = time.perf_counter()
        value = action()
        times.append(time.perf_counter() - start)
    return min(times), value


def measure_mining(workload, con, timeout, max_runs=3, **options):
    """Return the seconds and the passes, or (inf, None) if the run exceeds `timeout` or max_rows."""
    done = threading.Event()

    def interrupt_on_timeout():
        if not done.wait(timeout):
            while not done.wait(0.01):
                con.interrupt()

    watchdog = threading.Thread(target=interrupt_on_timeout)
    watchdog.start()
    try:
        seconds, result = measure_min_time(
            lambda: workload.run_mining(con, **options), max_runs, time_budget=timeout / 3
        )
    except sqlmine.EngineError, sqlmine.LimitError:
        return math.inf, None
    finally:
        done.set()
        watchdog.join()
    with result:
        return seconds, result.passes.to_pylist()


def _run_and_send_result(pipe, function, arguments):
    value = function(*arguments)
    peak_kib = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    pipe.send((value, int(peak_kib) * 1024 / 1e6))


def run_in_subprocess(function, *arguments, timeout):
    """Return the function's value and the process's peak memory in MB, or None on failure or timeout."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_run_and_send_result, args=(sender, function, arguments))
    process.start()
    process.join(timeout)
    process.kill()
    return receiver.recv() if receiver.poll() else None


def format_seconds(seconds, timeout=None):
    return f"over {timeout:g} s" if math.isinf(seconds) else f"{seconds:#.3g}".rstrip(".") + " s"
