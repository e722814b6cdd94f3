"""Decoded frequent itemsets: the output of mining, and the input of rule generation and the extensions."""

from dataclasses import dataclass

from sqlmine.backends import Column
from sqlmine.errors import EngineError
from sqlmine.sources.transaction_items import get_group_columns
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace


@dataclass(frozen=True)
class FrequentItemsets:
    """A SELECT of `per1`.., `itemset`, `length`, `count` and `n`. Every subset of a row is a row too,
    except in a run for closed or maximal itemsets.
    """

    select: Sql
    item: Column
    per_names: tuple[str, ...]

    def get_group_columns(self, table: str | None = None) -> syntax.Expressions:
        return get_group_columns(self.per_names, table)


def store_keyed_itemsets(workspace: Workspace, frequent: FrequentItemsets) -> Table:
    """Store the itemsets with the hash columns of `sql/mining/rules/keyed.sql`. A collision retries with a new salt."""
    groups = [
        workspace.render_sql("CAST(text_key(coalesce('=' || CAST($column AS TEXT), '')) AS TEXT) || ':'", column=column)
        for column in syntax.get_columns("per", len(frequent.per_names))
    ]
    for attempt in range(3):
        salt = Sql(" || ".join([workspace.engine.quote.quote_text(f"{attempt}:"), *groups]))
        keyed = workspace.materialize_template("mining/rules/keyed", itemsets=frequent.select, salt=salt)
        if workspace.fetch_one("SELECT count(DISTINCT key) FROM $keyed AS k", keyed=keyed) == (keyed.rows,):
            return keyed
        workspace.drop_tables(keyed)
    raise EngineError("Hash keys collide: two distinct items or groups have the same value when cast to TEXT.")
