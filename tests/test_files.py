"""Reading files, directories, globs and URLs."""

import datetime
import gzip
import threading
import traceback
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import duckdb
import fsspec
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fsspec.implementations.http import HTTPFileSystem
from oracle import get_itemset_counts

import sqlmine

CLEAN_CSV = "order,product\n1,tea\n1,milk\n2,tea\n"
EXPECTED = {("tea",): 2, ("milk",): 1, ("milk", "tea"): 1}
NAMES = {"tid": "order", "item": "product"}


def mine_file(tmp_path, content, name="lines.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return sqlmine.frequent_itemsets(path, min_count=1, **options)


LONG_FORMS = {
    "semicolons": CLEAN_CSV.replace(",", ";"),
    "tabs": CLEAN_CSV.replace(",", "\t"),
    "bars": CLEAN_CSV.replace(",", "|"),
    "spaces": CLEAN_CSV.replace(",", " "),
    "bom": "\ufeff" + CLEAN_CSV,
    "crlf": CLEAN_CSV.replace("\n", "\r\n"),
    "cr": CLEAN_CSV.replace("\n", "\r"),
    "mixed line ends": CLEAN_CSV.replace("\n", "\r\n", 2),
    "no last line end": CLEAN_CSV.strip(),
    "title": "Sales, by order; 2026\n\n" + CLEAN_CSV,
    "padded title": "Sales,\n,\n" + CLEAN_CSV,
    "title of two lines in quotes": '"Sales\nreport",\n' + CLEAN_CSV,
    "separator hint": "sep=;\n" + CLEAN_CSV.replace(",", ";"),
    "empty rows": "\n" + CLEAN_CSV.replace("\n2", "\n\n,\n  \n2") + "\n\n",
    "header in capitals with spaces": CLEAN_CSV.replace("order,product", " ORDER , Product "),
    "spaces around cells": CLEAN_CSV.replace("1,", " 1 , ").replace("milk", "milk\u00a0"),
    "quotes after a space": CLEAN_CSV.replace(",milk", ', "milk"'),
    "trailing separators": CLEAN_CSV.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN_CSV.replace("tea\n", "tea,\n"),
    "more columns": 'note,product,order,note\n"a,\nb",tea,1,\n,milk,1,\n,tea,2,x\n',
    "short rows": "order,product,note\n1,tea\n1,milk,x\n2,tea\n",
    "late short row": "order,product,note\n" + "1,tea,x\n" * 500 + "1,milk\n2,tea,x\n",
    "late crlf": CLEAN_CSV + "1,tea\n" * 5000 + "2,tea\r\n" * 2,
    "totals": CLEAN_CSV + "Total,\n",
    "row count": CLEAN_CSV + "(7 rows)\n",
    "comment at the end": CLEAN_CSV + "# exported by the till\n",
    "markdown fence": "```csv\n" + CLEAN_CSV + "```\n",
    "header repeated": CLEAN_CSV + CLEAN_CSV,
}


@pytest.mark.parametrize("form", LONG_FORMS)
def test_csv_with_formatting_variation_equals_clean_csv(tmp_path, form):
    result = mine_file(tmp_path, LONG_FORMS[form], **NAMES)
    assert (get_itemset_counts(result), result.n_transactions) == (EXPECTED, 2)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("b.dat", "tea milk \r\n\r\n  tea\r\n", {}),
        ("b.dat", "tea\tmilk\ntea", {}),
        ("b.dat.gz", gzip.compress(b"tea milk\ntea\n"), {}),
        ("b.txt", "\ufefftea milk\ntea\n", {"layout": "baskets"}),
        ("b.csv", 'tea , "milk",\n,,\ntea,,\n', {"layout": "baskets"}),
        ("b.csv", "0,1\ntea,milk\ntea,\n", {"layout": "baskets"}),
        ("b.csv", ",0,1\n0,tea,milk\n1,tea,\n", {"layout": "baskets"}),
        ("b.csv", "first;second\ntea;milk\ntea\n", {"layout": "baskets", "header": True}),
        ("b.csv", "id,a,b\n1,tea,milk\n2,tea\n", {"layout": "baskets", "tid": "id"}),
        ("b.csv", "Basket report\n\ntea,milk\nTRUE,yes\n,\n2.5,0\n", {"layout": "onehot"}),
        ("b.csv", ",tea,milk\n0,True,True\n1,True,False\n", {}),
        ("b.csv", 'tid,item\n1,"[\'tea\', \'milk\']"\n2,"[""tea""]"\n', {}),
        ("b.jsonl", '["tea", " milk"]\n\n["tea"]\n', {}),
        ("b.csv", "tea;milk\n1,5;1\n2,5;0\n", {"layout": "onehot"}),
        ("b.csv", "```\ntea,milk\n1E+00,1E+00\n1E+00,0E+00\n(2 rows)\n```\n", {"layout": "onehot"}),
        ("b.json", '[{"item": ["tea", "milk"]}, {"item": ["tea"]}]', {}),
        ("b.jsonl", '\ufeff{"item": ["tea", "milk"]}\r\n{"item": ["tea"]}\r\n', {}),
        ("it's [a] {b}*?; drop.csv", CLEAN_CSV, NAMES),
        ("LINES.CSV", CLEAN_CSV, NAMES),
    ],
)
def test_file_in_other_format_or_layout_equals_clean_csv(tmp_path, name, content, options):
    result = mine_file(tmp_path, content, name, **options)
    assert (get_itemset_counts(result), result.n_transactions) == (EXPECTED, 2)


def test_csv_with_ragged_rows_is_read_as_baskets(tmp_path):
    assert mine_file(tmp_path, "a,b\nc,d,e\na\na,b\n").n_transactions == 4


def test_glob_with_different_dialects_matches_columns_by_name(tmp_path):
    (tmp_path / "a.csv").write_text("order,product\n1,tea\n")
    (tmp_path / "b.csv").write_text("March\nProduct;Order\nmilk;1\ntea;2\n")
    assert get_itemset_counts(sqlmine.frequent_itemsets(str(tmp_path / "*.csv"), min_count=1, **NAMES)) == EXPECTED


def test_workbook_with_title_and_cover_sheet_reads_data_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this report"])
    sheet = book.create_sheet("Lines")
    for row in [["Sales"], [], [" Order", "PRODUCT"], [1, 7], [1, "007"], [], [2, 7.0]]:
        sheet.append(row)
    book.save(tmp_path / "sales.xlsx")
    result = sqlmine.frequent_itemsets(tmp_path / "sales.xlsx", min_count=1, **NAMES)
    assert get_itemset_counts(result) == {("7",): 2, ("007",): 1, ("007", "7"): 1}


@pytest.mark.parametrize("line", ["{},{}\n", '{{"tid": {}, "item": {}}}\n'], ids=["csv", "jsonl"])
def test_text_label_after_million_numeric_rows_is_preserved(tmp_path, line):
    is_json = "tid" in line
    odd = "".join(line.format(2, f'"{item}"') for item in ("007", "NA", "123456789012345678"))
    content = ("" if is_json else "tid,item\n") + line.format(1, 7) * 1_000_000 + odd
    result = mine_file(tmp_path, content, "lines.jsonl" if is_json else "lines.csv", max_length=1)
    assert set(get_itemset_counts(result)) == {("7",), ("007",), ("NA",), ("123456789012345678",)}


def test_jsonl_with_one_array_line_is_one_basket(tmp_path):
    assert get_itemset_counts(mine_file(tmp_path, '["a", "b"]\n', "a.jsonl"))["a", "b"] == 1


def test_json_label_in_date_format_stays_text(tmp_path):
    assert set(get_itemset_counts(mine_file(tmp_path, '{"tid": 1, "item": "2020-1-2"}\n', "a.jsonl"))) == {
        ("2020-1-2",)
    }


def test_csv_labels_are_nfc_normalized_and_case_variants_reported(tmp_path):
    result = mine_file(tmp_path, "tid,item\n1,caf\u00e9\n2,cafe\u0301\n3,Tea\n4,tea\n")
    assert get_itemset_counts(result) == {("caf\u00e9",): 2, ("Tea",): 1, ("tea",): 1}
    assert "'Tea' and 'tea'" in result.summary


def test_list_labels_are_not_normalized():
    assert len(sqlmine.frequent_itemsets([["caf\u00e9"], ["cafe\u0301"], [" tea"], ["tea"]], min_count=1)) == 4


def test_where_value_and_per_on_csv_use_parsed_values(tmp_path):
    content = "tid,item,Qty,day,zip\n1,a,10,2026-01-02,01\n2,a,9,2026-01-10,01\n3,a,-1,2026-01-10,1\n"
    result = mine_file(tmp_path, content, where="qty > 0 AND day > DATE '2026-01-01'", value="qty * 2", per="zip")
    assert [(row["zip"], row["value"]) for row in result.to_arrow().to_pylist()] == [("01", 38)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "shift_jis"])
def test_non_utf8_file_reads_only_with_encoding_argument(tmp_path, encoding):
    item = "\u8336" if encoding == "shift_jis" else "th\u00e9 \u20ac"
    content = f"tid,item\n1,{item}\n".encode(encoding)
    assert get_itemset_counts(mine_file(tmp_path, content, encoding=encoding)) == {(item,): 1}
    with pytest.raises(sqlmine.InputError, match="not in the encoding utf-8"):
        mine_file(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", b"tid,item\n" + b"1,a\n" * 50_000 + b"2,th\xe9\n", {}, "not in the encoding"),
        ("a.dat", b"a b\n" * 50_000 + b"th\xe9\n", {}, "not in the encoding"),
        ("a.csv", CLEAN_CSV, {"encoding": "klingon"}, "no encoding"),
        ("a.csv", CLEAN_CSV, {}, r"(?s)--tid.*order \| product"),
        ("a.csv", CLEAN_CSV, {"tid": "order", "item": "prodct"}, "Did you mean 'product'"),
        ("a.csv", "", {}, "is empty"),
        ("a.csv", "tid,item\n1,tea, green\n", {}, "Line: 2"),
        ("a.csv", 'tid,item\n1,"tea\n2,milk\n', {}, "(?i)quote"),
        ("a.csv", "tid,item,Item \n1,a,b\n", {"item": "ITEM"}, "2 columns named"),
        ("a.csv", "a,b;c\nd;e,f,g;h\n", {"layout": "baskets"}, "Pass separator="),
        ("a.csv", 'a,"b\nc",d\n', {"layout": "baskets"}, "quote is left open"),
        ("a.csv.gz", CLEAN_CSV, NAMES, "Cannot read"),
        (
            "a.csv.gz",
            gzip.compress((CLEAN_CSV + "".join(f"{n},x\n" for n in range(99_999))).encode())[:-999],
            NAMES,
            "Cannot read",
        ),
        ("a.parquet", CLEAN_CSV, {}, "Cannot read"),
        ("a.xlsx", CLEAN_CSV, {}, "as a workbook"),
        ("a.jsonl", '{"tid": 1, "item": "a"}\n{"tid"', {}, "Cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_file_raises_input_error_naming_cause(tmp_path, name, content, options, message):
    with pytest.raises(sqlmine.InputError, match=message):
        mine_file(tmp_path, content, name, **options)


def test_missing_file_raises_input_error_suggesting_nearest_name(tmp_path):
    (tmp_path / "orders.csv").touch()
    with pytest.raises(sqlmine.InputError, match=r"Did you mean 'orders.csv'"):
        sqlmine.frequent_itemsets(str(tmp_path / "order.csv"))


def write_parquet(directory, name, item, **columns):
    (directory / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist([{"tid": name, "item": item, **columns}]), directory / name)


@pytest.mark.parametrize("pattern", ["", "**/*.parquet", "**/*"])
def test_directory_with_staging_and_log_files_skips_them(tmp_path, pattern):
    directory = tmp_path / "_work" / ".sales"
    write_parquet(directory, "part-0.parquet", "tea")
    (directory / "_SUCCESS").touch()
    for name in ("_temporary/0/part-1.parquet", ".part-2.parquet", ".hive-staging/part-3.parquet"):
        write_parquet(directory, name, "draft")
    assert get_itemset_counts(sqlmine.frequent_itemsets(directory / pattern, min_count=1)) == {("tea",): 1}


@pytest.mark.parametrize(
    ("marker", "name"),
    [("_delta_log/0.json", "Delta Lake"), ("metadata/v1.metadata.json", "Iceberg"), (".hoodie/x.properties", "Hudi")],
)
def test_directory_in_table_format_raises_input_error_naming_format(tmp_path, marker, name):
    write_parquet(tmp_path, "sales/data/part-0.parquet", "tea")
    write_parquet(tmp_path, f"sales/{marker}", "")
    for source in ("", "sales", "sales/data", "sales/*/*.parquet"):
        with pytest.raises(sqlmine.InputError, match=name):
            sqlmine.frequent_itemsets(tmp_path / source)


@pytest.mark.parametrize("parent", ["all", "store=all/kind=x"])
def test_hive_partitions_above_source_directory_add_no_columns(tmp_path, parent):
    directory = tmp_path / parent / "sales"
    write_parquet(directory, "year=2025/a.parquet", "tea", store="north")
    write_parquet(directory, "year=2026/a.parquet", "tea", store="south")

    def list_groups(source, **options):
        rows = sqlmine.frequent_itemsets(source, min_count=1, **options).to_arrow().to_pylist()
        return [tuple(row[name] for name in options["per"]) for row in rows]

    assert list_groups(directory, per=["store", "year"]) == [("north", 2025), ("south", 2026)]
    assert list_groups(directory / "*/*.parquet", per=["store"], where="year > 2025") == [("south",)]
    assert list_groups(directory / "year=2025", per=["store", "year"]) == [("north", 2025)]
    assert list_groups(directory / "year=2025/a.parquet", per=["store"]) == [("north",)]
    with pytest.raises(sqlmine.InputError, match="no column 'kind'"):
        list_groups(directory, per=["kind"])


@pytest.fixture
def offline_connection():
    """A connection with extension loading disabled, which reads URLs through its registered file systems."""
    with duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}) as con:
        yield con


class LocalHttpFileSystem(HTTPFileSystem):
    def modified(self, path):
        return datetime.datetime.now()


@pytest.fixture
def server_url(tmp_path):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_url_with_secret_is_read_and_redacted_in_errors_and_logs(tmp_path, server_url, offline_connection, caplog):
    def format_traceback(url):
        with pytest.raises(sqlmine.InputError) as error:
            sqlmine.frequent_itemsets(url, offline_connection)
        return "".join(traceback.format_exception(error.value))

    caplog.set_level("DEBUG", "sqlmine")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN_CSV.encode()))
    write_parquet(tmp_path, "a.parquet", "tea")
    secret = "?t=hunter2"
    output = format_traceback(f"{server_url}/a.parquet{secret}")
    assert "Install the extension" in output
    offline_connection.register_filesystem(LocalHttpFileSystem())
    result = sqlmine.frequent_itemsets(f"{server_url}/a.csv.gz{secret}", offline_connection, min_count=1, **NAMES)
    assert get_itemset_counts(result) == EXPECTED
    assert get_itemset_counts(
        sqlmine.frequent_itemsets(f"{server_url}/a.parquet", offline_connection, min_count=1)
    ) == {("tea",): 1}
    output += format_traceback(f"{server_url}/b.csv{secret}") + format_traceback(f"{server_url}/b.parquet{secret}")
    assert "hunter2" not in output + caplog.text + repr(vars(result._open_table.description))


def test_object_store_glob_skips_staging_files_and_rejects_delta(tmp_path, offline_connection):
    offline_connection.register_filesystem(store := fsspec.filesystem("memory"))
    write_parquet(tmp_path, "a.parquet", "tea")
    for name in ("a.parquet", "_temporary/b.parquet"):
        store.pipe(f"/sales/{name}", (tmp_path / "a.parquet").read_bytes())
    pattern = "memory:///sales/**/*.parquet"
    result = sqlmine.frequent_itemsets(pattern, offline_connection, min_count=1, value="1")
    assert result.to_arrow()["value"].to_pylist() == [1]
    store.pipe("/sales/_delta_log/0.json", b"{}")
    with pytest.raises(sqlmine.InputError, match="Delta Lake"):
        sqlmine.frequent_itemsets(pattern, offline_connection)
    store.rm("/sales", recursive=True)
