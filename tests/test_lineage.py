"""No output replaces an input of a result or of its parents."""

import duckdb
import pytest
from click.testing import CliRunner

import sqlmine
from sqlmine import InputError
from sqlmine.cli import cli

TRANSACTIONS_CSV = "tid,item\n1,a\n1,b\n2,a\n2,b\n3,a\n3,c\n"
INPUTS = {
    "where": ("tid\n1\n2\n", "tid IN (SELECT tid FROM {})"),
    "value": ("price\n2\n", "(SELECT max(price) FROM {})"),
    "labels": ("item,name\na,apple\n", "SELECT * FROM {}"),
    "taxonomy": ("item,kind\na,vowel\n", "SELECT * FROM {}"),
}


@pytest.fixture
def con(duck, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lines.csv").write_text(TRANSACTIONS_CSV)
    duck.run_sql("CREATE TABLE lines AS FROM 'lines.csv'")
    return duck.con


@pytest.mark.parametrize("source", ["lines", "lines.csv"])
@pytest.mark.parametrize("argument", INPUTS)
def test_save_and_write_of_derived_or_loaded_result_reject_any_input(con, tmp_path, source, argument):
    content, template = INPUTS[argument]
    (tmp_path / "other.csv").write_text(content)
    con.execute("CREATE TABLE other AS FROM 'other.csv'")
    is_table = source == "lines"
    value = template.format("other" if is_table else "'other.csv'")
    rules = sqlmine.association_rules(source, con, min_count=1, **{argument: value})
    rules.save("saved")
    for result in (rules, rules.recommend([["a"]]), sqlmine.load("saved", con)):
        with pytest.raises(InputError, match="is the source"):
            result.save("other", replace=True) if is_table else result.write("other.csv")
    assert (tmp_path / "other.csv").read_text() == content


def test_loaded_model_rejects_overwriting_its_table_or_training_file(con, tmp_path):
    sqlmine.recommender("lines.csv", con).save("model")
    (tmp_path / "link.csv").symlink_to("lines.csv")
    model = sqlmine.load("model", con)
    model.recommend([["a"]]).save("offers")
    for result in (model.recommend([["a"]]), model.evaluate([["a", "b"]]), sqlmine.load("offers", con)):
        with pytest.raises(InputError, match="is the source"):
            result.save("model", replace=True)
        for path in ("lines.csv", "link.csv"):
            with pytest.raises(InputError, match="is the source"):
                result.write(path)
    assert (tmp_path / "lines.csv").read_text() == TRANSACTIONS_CSV
    model.recommend([["a"]]).save("offers", replace=True)


def test_commands_reject_overwriting_model_training_file_or_database(con, tmp_path):
    def run_command(*arguments):
        return CliRunner().invoke(cli, [*arguments, "--db", "shop.duckdb"]).exception

    with duckdb.connect("shop.duckdb") as shop:
        shop.execute("CREATE TABLE carts AS SELECT 1 AS tid, 'a' AS item")
    assert run_command("rules", "lines.csv", "--min-count", "1", "--into", "model") is None
    assert "is the source" in str(run_command("recommend", "model", "carts", "--into", "model", "--replace"))
    assert "is the source" in str(run_command("recommend", "model", "carts", "--output", "lines.csv"))
    assert "is the source" in str(run_command("report", "model", "--output", "lines.csv"))
    assert "replaces only" in str(run_command("report", "model", "--output", "shop.duckdb"))
    assert (tmp_path / "lines.csv").read_text() == TRANSACTIONS_CSV
