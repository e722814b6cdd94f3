"""The command line, run as a subprocess."""

import csv
import json
import os
import pty
import signal
import subprocess
import sys
import time
from functools import partial

import duckdb
import pytest
from conftest import ROOT

import sqlmine

SHOP = [str(ROOT / "datasets" / "shop.csv"), "--tid", "order_id", "--item", "product"]
COMMAND = [sys.executable, "-m", "sqlmine"]


def run_command(*arguments, **settings):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **settings)


def run_on_terminal(*command):
    primary_fd, secondary_fd = pty.openpty()
    with subprocess.Popen(command, stdout=secondary_fd, stderr=secondary_fd):
        os.close(secondary_fd)
        output = b""
        try:
            while chunk := os.read(primary_fd, 65536):
                output += chunk
        except OSError:  # The child process closed the terminal.
            pass
    os.close(primary_fd)
    return output.decode()


@pytest.fixture
def warehouse(tmp_path):
    with duckdb.connect(tmp_path / "warehouse.duckdb") as con:
        con.execute(f"CREATE TABLE lines AS FROM '{SHOP[0]}'; CREATE TABLE carts AS FROM '{ROOT}/datasets/carts.csv'")
    return tmp_path / "warehouse.duckdb"


def test_rules_piped_writes_csv_to_stdout_and_summary_to_stderr():
    process = run_command("rules", *SHOP, "--min-support", "2%")
    expected = sqlmine.association_rules(SHOP[0], tid="order_id", item="product", min_support=0.02).to_arrow()
    rows = list(csv.DictReader(process.stdout.splitlines()))
    assert [json.loads(row["antecedent"]) for row in rows] == expected["antecedent"].to_pylist()
    assert process.stderr.startswith(f"{len(rows)} rules from 4,000 baskets and 38 items (4 passes")


def test_rules_on_terminal_prints_table():
    output = run_on_terminal(*COMMAND, "rules", *SHOP, "--min-support", "2%")
    assert "{diapers} → {wipes}" in output and "more" in output


def test_itemsets_with_slow_source_shows_progress():
    slow_source = "SELECT 1 AS tid, coalesce(sleep_ms(2200), n) AS item FROM range(1) r(n)"
    assert "sqlmine: reading the source [00:0" in run_on_terminal(*COMMAND, "itemsets", slow_source)


def test_itemsets_with_repeated_option_and_verbose_prints_jsonl_and_passes():
    process = run_command(
        "itemsets", *SHOP, "--top", 1, "--only", "wipes", "--only", "diapers", "--format", "jsonl", "-v"
    )
    assert json.loads(process.stdout)["itemset"] == ["diapers", "wipes"]
    assert "estimated_rows" in process.stderr and "Pass 2: " in process.stderr


def test_recommend_and_report_read_saved_rules_beside_another_reader(warehouse, tmp_path):
    arguments = ["rules", "lines", "--db", warehouse, *SHOP[1:], "--min-support", "2%", "--into", "rules"]
    assert (
        run_command(*arguments).returncode,
        run_command(*arguments).returncode,
        run_command(*arguments, "--replace").stdout,
    ) == (0, 2, "")
    with duckdb.connect(warehouse, read_only=True) as con:
        assert con.sql("SELECT count(*) FROM rules").fetchall() == [(140,)]
        # These two only read, so they work beside another reader.
        process = run_command(
            "recommend",
            "rules",
            "carts",
            "--db",
            warehouse,
            "--tid",
            "cart_id",
            "--item",
            "product",
            "--top",
            1,
        )
        assert run_command("report", "rules", "--db", warehouse, "--output", tmp_path / "r.html").returncode == 0
    assert [row["item"] for row in csv.DictReader(process.stdout.splitlines())] == [
        "tomato sauce",
        "eggs",
        "wipes",
    ]
    assert "diapers" in (tmp_path / "r.html").read_text()


def test_rules_into_postgres_saves_table(postgres, postgres_url):
    source = postgres.create_table([(1, "a"), (1, "b")])
    assert (
        run_command("rules", source, "--db", postgres_url, "--min-count", 1, "--into", f"{source}_rules").returncode
        == 0
    )
    assert postgres.run_sql(f"SELECT count(*) FROM {source}_rules") == [(2,)]


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["rules", "line", "--db", "warehouse.duckdb"], 2, "Did you mean 'lines'?"),
        (["rules", "lines", "--db", "warehouse.duckdb", "--tid", "order"], 2, "Did you mean 'order_id'?"),
        (["rules", "lines", "--db", "warehose.duckdb"], 2, "Did you mean 'warehouse.duckdb'?"),
        (["rules", "lines"], 2, "--db"),
        (["rules", *SHOP, "--min-support", "5"], 2, "For 5% pass 0.05"),
        (["rules", *SHOP, "--min-support", "lots"], 2, "such as 1%"),
        (["rules", *SHOP, "--min-suport", "1%"], 2, "--min-support"),
        (["rules", *SHOP, "--into", "x"], 2, "--into needs --db"),
        (["rules", *SHOP, "--append"], 2, "--append needs --into"),
        (["rules", *SHOP, "--bins", "price"], 2, "not like age=4"),
        (["rules", *SHOP, "--output", "x.xml"], 2, ".parquet"),
        (["rules", *SHOP, "--output", "no/x.csv"], 2, "no directory"),
        (["rules", *SHOP, "--min-count", 1, "--max-rows", 100], 1, "max_rows is 100"),
        (["generate", "T10", "--output", "x.csv"], 2, "T10.I4.D100K"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_command_with_invalid_input_prints_one_line_and_exit_code(warehouse, arguments, exit_code, message):
    process = run_command(*arguments, cwd=warehouse.parent)
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (exit_code, "", 1)
    assert message in process.stderr


def test_recommend_with_saved_itemsets_exits_with_input_error(warehouse):
    assert run_command("itemsets", "lines", "--db", warehouse, *SHOP[1:], "--top", 1, "--into", "saved").returncode == 0
    process = run_command("recommend", "saved", "carts", "--db", warehouse)
    assert process.returncode == 2 and "holds itemsets" in process.stderr


def test_min_support_as_percentage_has_no_rounding_error(tmp_path):
    (tmp_path / "b.dat").write_text("a\n" * 11 + "b\n" * 989)
    assert '""a""' in run_command("itemsets", tmp_path / "b.dat", "--min-support", "1.1%").stdout


def test_itemsets_with_closed_stdout_prints_no_error():
    command = [*COMMAND, "itemsets", *SHOP, "--min-count", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_rules_with_append_retains_each_run(warehouse):
    for top in (1, 2):
        assert (
            run_command(
                "rules", "lines", "--db", warehouse, *SHOP[1:], "--top", top, "--into", "h", "--append"
            ).returncode
            == 0
        )
    with duckdb.connect(warehouse) as con:
        assert con.sql("SELECT count(*) FROM h GROUP BY mined_at ORDER BY mined_at").fetchall() == [(1,), (2,)]


def test_itemsets_on_sighup_removes_temp_files(tmp_path):
    slow_source = "SELECT 1 AS tid, coalesce(sleep_ms(20), n) AS item FROM range(3000) r(n)"
    env = os.environ | {"TMPDIR": str(tmp_path)}
    reset_sighup = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen([*COMMAND, "itemsets", slow_source], env=env, preexec_fn=reset_sighup) as process:
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.3)
        process.send_signal(signal.SIGHUP)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])


@pytest.mark.parametrize("arguments", [["--help"], [*SHOP, "--top", 1, "--format", "table"]], ids=["help", "table"])
def test_stdout_with_cp1252_encoding_is_utf8(arguments):
    assert (
        "→"
        in run_command("rules", *arguments, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="utf-8").stdout
    )


def test_help_all_lists_common_options_first():
    most_used, rest = run_command("rules", "--help-all").stdout.partition("Most used:")[2].split("\n\n", 1)
    assert "--tid" in most_used and "--min-support" in most_used and "--switch-pass" in rest
    assert " ".join(rest.split()).count("C^k, the table of (transaction, candidate) pairs") == rest.count("C^k")


def test_cli_prints_version():
    assert sqlmine.__version__ in run_command("--version").stdout


@pytest.mark.parametrize(
    ("module", "con", "extra"), [("psycopg", "postgresql:///x", "postgres"), ("pyspark", "sc://x", "spark")]
)
def test_connect_without_optional_dependency_names_install_command(monkeypatch, module, con, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(sqlmine.InputError, match=rf"pip install 'sqlmine\[{extra}\]'"):
        sqlmine.frequent_itemsets("t", con)
