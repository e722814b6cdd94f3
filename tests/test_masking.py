"""A saved table's comment holds no text literal, path or item name, and a report holds only the rows that it shows."""

import pytest

import sqlmine
from sqlmine import InputError
from sqlmine.results.masking import mask_literals

ROWS = [
    (tid, item, "bob@secret.org" if tid == 3 else "x", tid % 2) for tid in range(6) for item in ("Secret", "secret")
]
COLUMNS = ("tid", "item", "email", "shop")
WHERE, VALUE = "email <> 'bob@secret.org' -- secret", "CASE WHEN email = 'secret' THEN 1 ELSE 2 END"


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("duckdb", "day >= '2026-03-01' AND t < TIMESTAMP '2026-03-01 10:00:00' AND n > 5", None),
        ("duckdb", '"Price/Unit" * 2', None),
        ("duckdb", "a IN ('it''s', '2026-03-01 x') /* y */ OR b", "a IN (<masked>, <masked>) OR b"),
        ("duckdb", """a IN (FROM "/home/x.csv")""", "a IN (FROM <masked>)"),
        ("postgres", r"a = $t$x$t$ OR a = E'x\'y' OR a = U&'x'", "a = <masked> OR a = <masked> OR a = <masked>"),
        ("mysql", r"""a = "x" OR a = 'x\'y' OR a = N'x' # x""", "a = <masked> OR a = <masked> OR a = <masked>"),
        ("sqlite", 'a = "bob@x.org"', "a = <masked>"),
        ("duckdb", "a = 'unterminated", "<masked>"),
    ],
)
def test_mask_literals_masks_text_but_not_dates(dialect, sql, expected):
    assert mask_literals(sql, dialect) == (expected or sql)


def test_saved_comment_contains_no_private_text(duck, tmp_path):
    path = tmp_path / "secret.csv"
    duck.run_sql(f"COPY {duck.create_table(ROWS, COLUMNS, 'lines')} TO '{path}'")
    taxonomy = "SELECT 'Secret' AS item, 'x' AS kind"
    for source in ("SELECT * FROM lines WHERE email <> 'secret'", path):
        rules = sqlmine.association_rules(source, duck.con, where=WHERE, value=VALUE, taxonomy=taxonomy, min_count=1)
        for result in (rules, rules.recount()):
            result.save("saved", replace=True)
            ((comment,),) = duck.run_sql("SELECT comment FROM duckdb_tables() WHERE table_name = 'saved'")
            assert "secret" not in comment.lower() and "secret" in result.summary
        assert rules.parameters["where"] == WHERE


def test_derived_call_with_masked_expression_requires_original(duck):
    table = duck.create_table(ROWS, COLUMNS)
    rules = sqlmine.association_rules(table, duck.con, where=WHERE, value=VALUE, per="shop", min_count=1)
    rules.save("saved")
    loaded = sqlmine.load("saved", duck.con)
    calls = [
        (lambda result, **arguments: result.baskets("secret", **arguments), {"where": WHERE}),
        (lambda result, **arguments: result.compare(**arguments), {"where": WHERE, "value": VALUE}),
        (lambda result, **arguments: result.recount(**arguments), {"value": VALUE}),
    ]
    for call, arguments in calls:
        with pytest.raises(InputError, match=f"Pass the original expression as {next(iter(arguments))}="):
            call(loaded)
        assert call(loaded, **arguments).to_arrow().equals(call(rules).to_arrow())


def test_report_preview_has_at_most_limit_rows(tmp_path):
    itemsets = sqlmine.frequent_itemsets([["a", "b"], ["a"]], min_count=1)
    itemsets.report(tmp_path / "report.html", limit=1)
    preview = (tmp_path / "report.html").read_text().partition("<tbody>")[2].partition("</tbody>")[0]
    assert preview.count("<tr>") == 1


def test_constraint_items_are_saved_unmasked_in_parameters_only(duck):
    table = duck.create_table(ROWS, COLUMNS)
    sqlmine.frequent_itemsets(table, duck.con, contains=["secret", "typo"], min_count=1).save("saved")
    loaded = sqlmine.load("saved", duck.con)
    assert loaded.parameters["contains"] == ["secret", "typo"]
    assert "Not in the source: <masked>." in loaded.summary
