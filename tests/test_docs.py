"""Runs every example in the manual. A `text` block after one is its output; UPDATE_DOCS=1 rewrites those."""

import inspect
import os
import re
import runpy
import shlex
import subprocess
import sys

import nbclient
import nbformat
import pyarrow.csv
import pytest
from conftest import ROOT

import sqlmine
from sqlmine import Result

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```(python|sh)\n(.*?)```\n(?:\n```text\n(.*?)```\n)?", re.DOTALL)


@pytest.fixture(autouse=True)
def temp_working_directory(tmp_path, monkeypatch):
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "120")


def get_page_globals(page, request):
    """The variables that the examples on an engine's page assume."""
    engine = {"postgresql": "postgres", "spark": "spark"}.get(page.stem)
    if not engine:
        return {}
    db = request.getfixturevalue(engine)
    db.create_table(pyarrow.csv.read_csv("datasets/shop.csv"), name="order_lines")
    return {"spark": db.con} if engine == "spark" else {"url": request.getfixturevalue("postgres_url")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page_examples_match_output_and_links_resolve(page, request, capsys):
    text, page_globals = page.read_text(encoding="utf-8"), get_page_globals(page, request)

    def run_example(example):
        language, code, expected_output = example.groups()
        capsys.readouterr()
        if language == "python":
            exec(code, page_globals)
        for command in re.findall(r"\bsqlmine (.*)", code) if language == "sh" else ():
            subprocess.run([sys.executable, "-m", "sqlmine", *shlex.split(command)], check=True, capture_output=True)
        return (
            example[0]
            if expected_output is None
            else f"```{language}\n{code}```\n\n```text\n{capsys.readouterr().out}```\n"
        )

    updated_text = EXAMPLE.sub(run_example, text)
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(text := updated_text, encoding="utf-8")
    assert re.sub(r"[\d.]+ s\b", "", updated_text) == re.sub(r"[\d.]+ s\b", "", text)
    assert [link for link in re.findall(r"]\(([^)#:]+)[)#]", text) if not (page.parent / link).exists()] == []


def test_generated_files_match_declared_options():
    script = runpy.run_path(ROOT / "docs" / "make_reference.py")
    assert script["render_reference"]() == script["REFERENCE_PATH"].read_text(encoding="utf-8")
    assert script["render_keywords"]() == script["KEYWORDS_PATH"].read_text(encoding="utf-8")


def test_reference_names_every_public_function_and_member():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")))
    results = [public for public in vars(sqlmine).values() if inspect.isclass(public) and issubclass(public, Result)]
    members = {name for result in results for name in dir(result) if not name.startswith("_")}
    assert {*sqlmine.__all__, *members} - words == set()


def test_notebook_executes_and_renders_tables_and_charts(tmp_path):
    (tmp_path / "docs").mkdir()
    notebook = nbformat.read(ROOT / "docs" / "tour.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "docs"}}).execute()
    pages = [out.get("data", {}).get("text/html", "") for cell in notebook.cells for out in cell.get("outputs", ())]
    assert any("→" in page and "<table>" in page for page in pages) and any("vega" in page for page in pages)
