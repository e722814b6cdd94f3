"""Encodes each visit as a transaction: its own items are antecedent items, and later purchases consequent items."""

import datetime
from dataclasses import replace
from functools import partial

from sqlglot import exp

from sqlmine.errors import InputError
from sqlmine.extensions.base import CandidateGenerator, Candidates, LevelFilter, Traits
from sqlmine.extensions.context import MiningContext
from sqlmine.extensions.result_kind import RULES
from sqlmine.features.basket_views import NUMERIC_KINDS, select_timed_items
from sqlmine.mining import Level
from sqlmine.pattern_counting import align_types
from sqlmine.sources.transaction_items import TransactionItems, match_groups
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace

#: Added to an item's number to encode its side of the rule.
ANTECEDENT_OFFSET, CONSEQUENT_OFFSET = 0, 1
type Span = datetime.timedelta | float | None


class Visits:
    """`transaction_items` have the customer as `tid1`, and the extra column `time`.

    With `rules`, exactly their items are numbered, whether or not the source has them.
    """

    def __init__(
        self,
        workspace: Workspace,
        transaction_items: TransactionItems,
        within: Span,
        repeats: bool,
        rules: Sql | None = None,
    ) -> None:
        # Type alignment may drop groups, which still determine the source's latest time.
        self._source_items = select_timed_items(workspace, transaction_items)
        numbered_items = self._source_items
        if rules:
            transaction_items = align_types(workspace, transaction_items, rules, RULES.sides)
            numbered_items = workspace.render_sql(
                "SELECT 0 AS tid1, unnest(list_concat(antecedent, consequent)) AS item FROM $rules AS r", rules=rules
            )
        self.workspace, self._transaction_items, self.repeats = workspace, transaction_items, repeats
        self.customer_columns = (*transaction_items.get_per_columns(), transaction_items.get_tid_columns()[0])
        self.timed_items = select_timed_items(workspace, transaction_items)
        self._window_end = self._build_window_end(transaction_items, within)
        extras = {name: column for name, column in transaction_items.extras.items() if name in ("customer", "value")}
        self._output_columns = [*transaction_items.get_per_columns(), *map(exp.column, extras)]
        workspace.progress.set_status("sorting visits")
        self.item_numbers = workspace.materialize_template(
            "features/sequential_rules/item_numbers", transaction_items=numbered_items
        )
        shared: dict[str, TemplateParameter] = {
            "transaction_items": self.timed_items,
            "item_numbers": self.item_numbers,
            "customer": self.customer_columns,
        }
        #: The workspace's methods, with the parameters that the templates of `sequential_rules/` share.
        self.render_template = partial(workspace.render_template, **shared)
        self.materialize_template = partial(workspace.materialize_template, **shared)
        with workspace.open_scope() as retained_tables:
            visits, select = self._join_time_windows() if within or "value" in extras else self._join_next_visits()
            retained_tables.append(workspace.store_table("visit_transactions", select, plan="as_written"))
        self._visit_count, self.row_count = visits.rows, retained_tables[0].rows
        #: The transaction items, encoded as item numbers.
        self.baskets = replace(
            transaction_items,
            select=retained_tables[0].name,
            tid_names=("visit",),
            extras=extras,
            reports_null_items=False,
        ).resolve_types(workspace.engine)

    def _join_next_visits(self) -> tuple[Table, Sql]:
        """Use one item list per visit, which is faster but supports neither `within` nor `value`."""
        workspace, transaction_items = self.workspace, self._transaction_items
        select = self.render_template(
            "features/sequential_rules/visit_lists",
            item_customer=(*transaction_items.get_per_columns("l"), transaction_items.get_tid_columns("l")[0]),
        )
        visits = workspace.store_table("visits", select, numbered=True)
        return visits, self.render_template(
            "features/sequential_rules/next_visit_transactions",
            visits=visits,
            keys=[*transaction_items.get_per_columns(), Sql("rowid AS basket, tid1 AS customer")],
            output_columns=[Sql("basket AS tid1"), *self._output_columns],
            repeats=self.repeats,
        )

    def store_windows(self) -> Table:
        return self.materialize_template(
            "features/sequential_rules/visits", window_end=self._window_end, source_items=self._source_items
        )

    def _join_time_windows(self) -> tuple[Table, Sql]:
        workspace, has_value = self.workspace, "value" in self._transaction_items.extras
        visits = self.store_windows()
        purchases = self.materialize_template(
            "features/sequential_rules/purchases",
            timeline=self.materialize_template("features/sequential_rules/timeline", visits=visits),
            output_columns=[*self._output_columns, Sql("basket")],
            item_columns=[*(exp.column(column.name, "l") for column in self._output_columns), Sql("t.basket")],
            same_group=syntax.match_keys("per", len(self._transaction_items.per_names), "l", "t", null_safe=True),
            # A value is summed over every purchase, so repeated purchases are not deduplicated.
            covered=0 if has_value else Sql("last_followed" if self.repeats else "opened"),
        )
        # The budget covers only the rows beyond one per purchase.
        (extra_rows,) = workspace.fetch_one(
            "SELECT sum(greatest(last_followed - first_followed, 0)) FROM $purchases AS p WHERE item_number > 0",
            purchases=purchases,
        )
        workspace.budget.check_rows(
            int(extra_rows or 0), "Expanding the visits' time windows", "rows", "Shorten within, or raise max_rows."
        )
        select = self.render_template(
            "features/sequential_rules/visit_transactions",
            purchases=purchases,
            columns=[Sql("tid1, item"), *self._output_columns],
        )
        if has_value and not self.repeats:
            select = self.render_template(
                "features/sequential_rules/without_repeats", transaction_items=select, purchases=purchases
            )
        return visits, select

    def _build_window_end(self, transaction_items: TransactionItems, within: Span) -> Sql:
        workspace, time = self.workspace, transaction_items.extras["time"]
        if within is None:
            return workspace.render_sql(
                "lead(visit_time) OVER (PARTITION BY $customer ORDER BY visit_time ASC)", customer=self.customer_columns
            )
        if isinstance(within, datetime.timedelta) == (time.kind in NUMERIC_KINDS):
            expected = "a number" if time.kind in NUMERIC_KINDS else "a span such as '30 days'"
            raise InputError(f"within must be {expected}, because the type of time is {time.sql_type}.")
        if isinstance(within, datetime.timedelta):
            return workspace.render_sql("visit_time + INTERVAL '1' SECOND * $seconds", seconds=within.total_seconds())
        # A bare number adds to a decimal exactly, and the cast keeps a small integer from overflowing.
        template = "CAST(visit_time AS BIGINT) + $span" if time.kind == "integer" else "visit_time + $span"
        return workspace.render_sql(template, span=exp.Literal.number(within))

    def get_item_numbers(self, items: list[Sql]) -> dict[int, int]:
        """Map the index of each of `items` that occurs in the source to its item number."""
        if not items:
            return {}
        requested = syntax.build_union(
            self.workspace.render_sql("SELECT $item_index AS item_index, $item AS item", item_index=index, item=item)
            for index, item in enumerate(items)
        )
        select = self.render_template("features/sequential_rules/lookup_item_numbers", requested=requested)
        return dict(self.workspace.engine.fetch_all(select))

    def filter_occurring(self, item_numbers: list[int]) -> tuple[int, ...]:
        """The `item_numbers` that occur in at least one transaction."""
        select = "SELECT DISTINCT item FROM $rows AS l WHERE item IN ($item_numbers) ORDER BY item"
        rows = self.workspace.fetch_all(select, rows=self.baskets.select, item_numbers=item_numbers or [-1])
        return tuple(number for (number,) in rows)

    def encode_rules(self, rules: Sql) -> Sql:
        encode_sides = partial(self.materialize_template, "features/sequential_rules/encoded_sides", rules=rules)
        antecedents = encode_sides(side=Sql("antecedent"), item_offset=ANTECEDENT_OFFSET)
        consequents = encode_sides(side=Sql("consequent"), item_offset=CONSEQUENT_OFFSET)
        return self._replace_sides(rules, antecedents, consequents)

    def decode_rules(self, rules: Sql) -> Sql:
        table = self.workspace.store_table("numbered_rules", rules)
        sides = self.materialize_template("features/sequential_rules/sides", rules=table)
        return self._replace_sides(table.name, sides, sides)

    def _replace_sides(self, rules: Sql, antecedents: Table, consequents: Table) -> Sql:
        names = [column.name for column in self.workspace.engine.get_columns(rules)]
        return self.render_template(
            "features/sequential_rules/replace_sides",
            rules=rules,
            antecedents=antecedents,
            consequents=consequents,
            columns=[exp.column(name, "r") for name in names if name not in RULES.sides],
        )

    def build_notes(self, within: object) -> list[str]:
        condition = "whose window ends by the source's latest time" if within else "that have a next visit"
        notes = [f"The source has {self._visit_count:,} visits. Only those {condition} count."]
        select = "SELECT count(*) FROM $transaction_items AS l WHERE tid1 IS NULL OR l.time IS NULL"
        (skipped_count,) = self.workspace.fetch_one(select, transaction_items=self._transaction_items.select)
        if skipped_count:
            notes.append(f"Skipped {skipped_count:,} row(s) with no customer or no time.")
        return notes


class SequentialRuleGenerator(LevelFilter, CandidateGenerator):
    """Splits each itemset into one rule, from its antecedent items to its consequent items."""

    def get_traits(self, context: MiningContext) -> Traits:
        return Traits(filters_rows=True)

    def filter_level(self, context: MiningContext, levels: list[Level], items: Table) -> Table:
        level = levels[-1]
        if level.k == 1:
            return level.table
        pruned = context.workspace.materialize_template(
            "features/sequential_rules/prune_level",
            level=level.table,
            items=items,
            codes=syntax.get_items(level.k),
            k=level.k,
            max_antecedent=context.options.max_antecedent or level.k,
            max_consequent=context.options.max_consequent or level.k,
        )
        levels[-1] = replace(level, table=pruned)
        return pruned

    def generate_candidates(self, context: MiningContext) -> Candidates:
        rules = context.workspace.render_template(
            "features/sequential_rules/rules",
            keyed=context.mined.keyed,
            per=context.get_group_columns("a"),
            min_length=context.options.effective_min_length,
            predicate=context.predicates.build_itemset_predicate(),
            same_group=match_groups(context.per_names, "a", "w"),
        )
        return Candidates(rules)
