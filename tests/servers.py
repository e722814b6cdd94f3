"""Starts private PostgreSQL and Spark servers, for the tests and the benchmarks."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote


def find_postgres_bin_directory():
    """Return the directory that contains initdb, or None. Debian does not put it on the PATH."""
    initdb_path = shutil.which("initdb")
    directories = [Path(initdb_path).parent] if initdb_path else sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    return next((directory for directory in reversed(directories) if (directory / "initdb").exists()), None)


@contextmanager
def start_postgres_server():
    """Start a server that listens only on a Unix socket in a temp directory, and yield its URL."""
    # PostgreSQL cannot run as root.
    owner = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="pg") as directory:
        if owner:
            shutil.chown(directory, owner)

        def run_program(program, *arguments):
            command = [find_postgres_bin_directory() / program, "-D", f"{directory}/data", *arguments]
            subprocess.run(command, check=True, user=owner, cwd=directory, stdout=subprocess.DEVNULL)

        run_program("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        run_program(
            "pg_ctl",
            "start",
            "-w",
            "-l",
            f"{directory}/log",
            "-o",
            f"-k {directory} -c listen_addresses= -c fsync=off",
        )
        try:
            yield f"postgresql://postgres@/postgres?host={quote(directory, safe='')}"
        finally:
            run_program("pg_ctl", "stop", "-m", "immediate")


@contextmanager
def start_spark_session(master="local[2]", **settings):
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory(prefix="spark") as directory:
        defaults = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "2g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "OFF",
            "spark.sql.warehouse.dir": directory,
        }
        session = SparkSession.builder.master(master).config(map=defaults | settings).getOrCreate()
        try:
            yield session
        finally:
            session.stop()
