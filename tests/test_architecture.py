"""Imports point one way, and every SQL file is in use."""

import ast
import graphlib
import re

from conftest import ROOT

LAYERS = [
    "errors", "measures", "options", "templates", "backends", "workspace", "compiled", "sources", "mining",
    "pattern_counting", "extensions", "execution", "visualization", "results", "commands", "features", "__init__",
    "cli", "__main__",
]  # fmt: skip
MODULES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "sqlmine").rglob("*.py")}


def test_no_layer_imports_a_later_layer():
    for path, code in MODULES.items():
        layer = path.relative_to(ROOT / "sqlmine").parts[0].removesuffix(".py")
        imported = re.findall(r"from sqlmine\.(\w+)", code)
        imported += [name for names in re.findall(r"from sqlmine import (.*)", code) for name in names.split(", ")]
        assert [name for name in imported if name in LAYERS[LAYERS.index(layer) + 1 :]] == [], path


def test_backend_modules_have_no_import_cycle():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): code for path, code in MODULES.items()}
    imports = {name: re.findall(r"from (sqlmine\.backends\.\S+) import", code) for name, code in modules.items()}
    assert "sqlmine.backends.base" in list(graphlib.TopologicalSorter(imports).static_order())


def test_every_sql_file_is_rendered():
    code = "".join(MODULES.values())
    names = [path.relative_to(ROOT / "sql").as_posix().split(".")[0] for path in (ROOT / "sql").rglob("*.sql")]
    assert names and [name for name in names if f'"{name}"' not in code] == []


def find_strings_outside_backends():
    for path, code in MODULES.items():
        # The generated keyword types list the choices of `dialect`.
        if "backends" not in path.relative_to(ROOT).parts and path.name != "keywords.py":
            tree = ast.parse(code)
            docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
            for node in ast.walk(tree):
                if isinstance(node, ast.JoinedStr | ast.Constant) and node not in docstrings:
                    yield f"{path.relative_to(ROOT)}:{node.lineno}", node, ast.unparse(node)


def test_inline_select_is_one_plain_line():
    selects = [string for string in find_strings_outside_backends() if re.search(r"SELECT .*FROM ", string[2])]
    assert selects
    assert [at for at, node, _ in selects if isinstance(node, ast.JoinedStr) or node.end_lineno > node.lineno] == []


def test_only_backends_name_an_engine():
    imports = re.compile(
        r"import duckdb|from duckdb|import psycopg|import pyspark|backends\.(duckdb|postgres|spark)\b|\bDuckDB\("
    )
    assert [
        path
        for path, code in MODULES.items()
        if "backends" not in path.relative_to(ROOT).parts and imports.search(code)
    ] == []
    names = ("'duckdb'", "'postgres'", "'spark'")
    assert [at for at, _, text in find_strings_outside_backends() if text in names] == []


def test_package_root_has_at_most_five_modules():
    assert len(list((ROOT / "sqlmine").glob("*.py"))) <= 5
