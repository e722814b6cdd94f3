"""Composes all passes of a run into one SELECT, which needs no Python, no arrays and no temp tables."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Unpack

import sqlglot
from sqlglot import exp

from sqlmine.backends.plain_dialects import DEFAULT_DIALECT, PLAIN_DIALECTS, PlainDialect, TemplateWriter
from sqlmine.features.docstrings import document_arguments
from sqlmine.options import (
    RUNNING,
    SELECTION,
    THRESHOLDS,
    Choice,
    Conflicts,
    Options,
    Target,
    declare_option,
    validate_positive_integer,
    validate_text,
)
from sqlmine.sources.database import is_query
from sqlmine.templates import syntax, templates
from sqlmine.templates.fragments import NULL, Select, Sql, TemplateParameter
lazy from sqlmine.features.keywords import DialectChoice, QueryKeywords

#: Each additional item doubles the work of a warehouse that evaluates a CTE once per reference.
MAX_LENGTH = 8


@dataclass(frozen=True)
class QueryOptions(Options):
    call_name = "to_sql"
    accepted_arguments = ("tid", "item", "where", "n_transactions", THRESHOLDS)
    excluded_arguments = ("max_antecedent", "max_consequent")
    common_arguments = ("dialect", "tid", "item", "min_support", "max_length")

    dialect: str = declare_option(
        RUNNING, Choice(tuple(PLAIN_DIALECTS)), "SQL dialect of the generated query.", DEFAULT_DIALECT
    )
    target: Target = declare_option(  # noqa: RUF009
        SELECTION, Choice(("rules", "itemsets")), "Kind of rows that the query returns.", "rules"
    )
    max_length: int = declare_option(
        THRESHOLDS, validate_positive_integer, "Maximum number of items in an itemset or rule.", 3
    )

    @property
    def effective_min_length(self) -> int:
        return max(self.min_length or 1, 2 if self.target == "rules" else 1)

    def get_conflicts(self) -> Conflicts:
        for_rules = [name for name, argument in self.get_changed_arguments().items() if argument.only == "rules"]
        return [
            (not self.has_threshold, "to_sql needs min_support or min_count: one query cannot search for a threshold."),
            (self.target == "itemsets" and for_rules, f"{''.join(for_rules[:1])} applies to rules, not to itemsets."),
            (self.max_length > MAX_LENGTH, f"to_sql writes no query for a max_length above {MAX_LENGTH}."),
            (
                self.effective_min_length > self.max_length,
                f"max_length={self.max_length} leaves nothing: these {self.target} have at least"
                f" {self.effective_min_length} items.",
            ),
        ]


@document_arguments(QueryOptions, {"table": "The name of a table or view, or a SELECT in that dialect."})
def to_sql(table: str, dialect: DialectChoice | None = None, **arguments: Unpack[QueryKeywords]) -> str:
    """Generate one SELECT that returns rules or itemsets, for a view, a dbt model or a scheduler."""
    options = QueryOptions.parse_arguments({"dialect": dialect, **arguments})
    return _compose_query(validate_text("table", table), options, PLAIN_DIALECTS[options.dialect])


def _compose_query(table: str, options: QueryOptions, dialect: PlainDialect) -> str:
    if is_query(table):
        source = dialect.validate_sql(Sql(f"{dialect.quote.parse_query(table)} AS source"))
    else:
        source = dialect.quote_name(*dialect.quote.split_table_name(table))
    user_fragments = {f"tid{n}": dialect.quote_name(name) for n, name in enumerate(options.tid or ["tid"], start=1)}
    user_fragments |= {"source": source, "item": dialect.quote_name(options.item or "item")}
    if options.where:
        user_fragments["where"] = dialect.validate_sql(dialect.quote.parse_expression(options.where, "where"))
    query = _QueryBuilder(options, dialect, " ".join(user_fragments.values())).build_query()
    return templates.translate_template(dialect.dialect, query, pretty=True).substitute(user_fragments)


class _QueryBuilder(TemplateWriter):
    """Builds the query in template syntax. User input remains a template parameter until after translation."""

    def __init__(self, options: QueryOptions, dialect: PlainDialect, user_sql: str) -> None:
        # PostgreSQL's citext ignores COLLATE, so its keys are ranks that also sort by the value as text.
        self.uses_ranks = dialect.name == sqlglot.Dialects.POSTGRES
        self.options, self.has_keys = options, dialect.is_key or self.uses_ranks
        self._reserved_names = set(re.findall(r"\w+", user_sql.lower()))
        self._ctes: dict[Sql, Sql] = {}
        sides = [*_list_item_names(options.max_length - 1, "antecedent_"), "consequent"]
        self.item_columns = sides if options.target == "rules" else _list_item_names(options.max_length, "item_")

    def build_query(self) -> str:
        options = self.options
        source_rows = self._add_source_rows()
        if options.n_transactions:
            baskets = self._add_cte("baskets", self.render_sql("SELECT $n AS n", n=options.n_transactions))
        else:
            baskets = self._add_cte(
                "baskets", self.render_template("features/to_sql/basket_count", source_rows=source_rows)
            )
        item = self._make_key(["r.sqlmine_item"])
        transaction_items = self._add_cte(
            "basket_items",
            self.render_template("features/to_sql/transaction_items", source_rows=source_rows, item=item),
        )
        levels = self._add_levels(transaction_items, self._build_min_count(baskets))
        result = (self._select_rules if options.target == "rules" else self._select_itemsets)(levels, baskets)
        if self.has_keys:
            labels = self.render_template("features/to_sql/labels", source_rows=source_rows, item=item)
            result = self._decode_keys(result, labels)
        return f"WITH {', '.join(f'{name} AS {select}' for name, select in self._ctes.items())} {result[1:-1]}"

    def _add_cte(self, name: str, select: Sql) -> Sql:
        """Add a CTE and return its name, which must not shadow an identifier in the user's SQL."""
        while name in self._reserved_names:
            name += "_"
        self._ctes[Sql(name)] = select
        return Sql(name)

    def _add_source_rows(self) -> Sql:
        tids = [f"$tid{n}" for n in range(1, len(self.options.tid or [1]) + 1)]
        conditions = [f"{tid} IS NOT NULL" for tid in tids]
        if self.options.where:
            conditions.append("$where")
        select = self.render_template(
            "features/to_sql/source_rows",
            tid=self._make_key(tids),
            item=Sql("$item"),
            source=Sql("$source"),
            predicate=syntax.join_conditions(map(Sql, conditions)),
        )
        return self._add_cte("source_rows", select)

    def _make_key(self, columns: list[str]) -> Sql:
        """One value that is equal in two rows only if all of `columns` have the same bytes."""
        keys = [f"exactly({column})" for column in columns]
        if self.uses_ranks:
            is_citext = "strpos(CAST(pg_typeof(coalesce({0}, NULL)) AS TEXT), 'citext') > 0"
            keys[:0] = (f"exactly(CASE WHEN {is_citext.format(c)} THEN CAST({c} AS TEXT) END)" for c in columns)
        return Sql(keys[0] if len(keys) == 1 else f"dense_rank() OVER (ORDER BY {', '.join(keys)})")

    def _build_min_count(self, baskets: Sql) -> TemplateParameter:
        options = self.options
        if not options.min_support:
            return options.min_count or 1
        select = self.render_template(
            "features/to_sql/threshold", baskets=baskets, min_support=_format_exact_double(options.min_support)
        )
        min_count = Sql(f"greatest(t.min_count, {options.min_count})" if options.min_count else "t.min_count")
        return self.render_sql(
            "SELECT $count FROM $threshold AS t", count=min_count, threshold=self._add_cte("threshold", select)
        )

    def _add_levels(self, transaction_items: Sql, min_count: TemplateParameter) -> list[Sql]:
        """L_1 to L_k. `tidlists` has one row per basket and candidate in it, like C^k in AprioriTid."""
        levels = [
            self._add_cte(
                "frequent_1",
                self.render_template(
                    "apriori/frequent_items", transaction_items=transaction_items, min_count=min_count
                ),
            )
        ]
        for k in range(2, self.options.max_length + 1):
            if k == 2:
                tidlists: Sql = self.render_template(
                    "apriori/first_item", transaction_items=transaction_items, candidates=levels[0]
                )
            else:
                tidlists = self.render_template(
                    "features/to_sql/frequent_tidlists",
                    columns=_alias_columns("h", ["tid", *_list_item_names(k - 1)]),
                    h_items=syntax.get_items(k - 1, "h"),
                    tidlists=tidlists,
                    min_count=min_count,
                )
            # Apriori's join within each basket, so the common prefix of two itemsets starts with the tid.
            joined = self.render_template(
                "apriori/join",
                p_items=_alias_columns("p", ["tid", *_list_item_names(k - 1)]),
                p_last=syntax.get_item(k - 1, "p"),
                q_last=syntax.get_item(k - 1, "q"),
                new_item=syntax.get_item(k),
                frequent=self._add_cte(f"frequent_tidlists_{k - 1}", tidlists),
                same_prefix=syntax.join_conditions(Sql(f"p.{c} = q.{c}") for c in ["tid", *_list_item_names(k - 2)]),
            )
            tidlists = self._add_cte(f"tidlists_{k}", joined)
            counted = self.render_template(
                "apriori/support", h_items=syntax.get_items(k, "h"), tidlists=tidlists, min_count=min_count
            )
            levels.append(self._add_cte(f"frequent_{k}", counted))
        return levels

    def _get_lengths(self) -> range:
        """In descending order, so that a union infers its types from columns that are not NULL."""
        return range(self.options.max_length, self.options.effective_min_length - 1, -1)

    def _select_itemsets(self, levels: list[Sql], baskets: Sql) -> Sql:
        longest = self.options.max_length
        selects = (
            self.render_sql(
                "SELECT $items, $k AS length, f.count AS count FROM $frequent AS f",
                items=self._pad_columns("f", k, longest, "item_"),
                k=k,
                frequent=levels[k - 1],
            )
            for k in self._get_lengths()
        )
        itemsets = self._add_cte("itemsets", _build_union(selects))
        items = _alias_columns("i", self.item_columns)
        return self.render_template("features/to_sql/itemsets", items=items, itemsets=itemsets, baskets=baskets)

    def _select_rules(self, levels: list[Sql], baskets: Sql) -> Sql:
        options = self.options
        sides = self._add_cte("sides", _build_union(self._select_sides(levels, k) for k in self._get_lengths()))
        thresholds = {"confidence": options.min_confidence, "lift": options.min_lift}
        return self.render_template(
            "features/to_sql/rules",
            items=_alias_columns("r", self.item_columns),
            sides_columns=_alias_columns("s", [*self.item_columns, "count", "antecedent_count"]),
            sides=sides,
            frequent_items=levels[0],
            baskets=baskets,
            predicate=syntax.join_conditions(
                Sql(f"r.{name} >= {_format_exact_double(value)}")
                for name, value in thresholds.items()
                if value is not None
            ),
        )

    def _select_sides(self, levels: list[Sql], k: int) -> Sql:
        others = [f"CASE WHEN p.item_index <= {n} THEN f.i{n + 1} ELSE f.i{n} END" for n in range(1, k)]
        return self.render_template(
            "features/to_sql/sides",
            antecedent=self._pad_columns("s", k - 1, self.options.max_length - 1, "antecedent_"),
            other_items=[self.add_alias(Sql(item), f"i{n}") for n, item in enumerate(others, start=1)],
            indexed_item=Sql(f"CASE p.item_index {' '.join(f'WHEN {n} THEN f.i{n}' for n in range(1, k + 1))} END"),
            frequent=levels[k - 1],
            item_indexes=_build_union(self.render_sql("SELECT $n AS item_index", n=n) for n in range(1, k + 1)),
            antecedents=levels[k - 2],
            same_items=syntax.match_prefix(k - 1, "a", "s"),
        )

    def _decode_keys(self, rows: Sql, labels: Sql) -> Sql:
        """`rows` with each key replaced by its item."""
        by_keys, labels = self._add_cte("by_keys", rows), self._add_cte("labels", labels)
        query = exp.select().from_(f"{by_keys} AS k")
        for name in sqlglot.parse_one(rows[1:-1], into=exp.Select).named_selects:
            if name in self.item_columns:
                query = query.join(f"{labels} AS {name}", on=f"{name}.item_key = k.{name}", join_type="left")
            query = query.select(f"{name}.label AS {name}" if name in self.item_columns else f"k.{name} AS {name}")
        return Select(f"({query.sql()})")

    def _pad_columns(self, table: str, item_count: int, width: int, prefix: str) -> list[Sql]:
        return [
            self.add_alias(syntax.get_item(n, table) if n <= item_count else NULL, f"{prefix}{n}")
            for n in range(1, width + 1)
        ]


def _list_item_names(k: int, prefix: str = "i") -> list[str]:
    return [f"{prefix}{n}" for n in range(1, k + 1)]


def _alias_columns(table: str, names: list[str]) -> list[Sql]:
    """Without an alias, ClickHouse qualifies the output name of a joined column with its table."""
    return [Sql(f"{table}.{name} AS {name}") for name in names]


def _build_union(selects: Iterable[Sql]) -> Select:
    """SQLite rejects parentheses around the operands of a union."""
    return syntax.build_union(Sql(select[1:-1]) for select in selects)


def _format_exact_double(value: float) -> Sql:
    """An integer division yields the same double on every engine, whereas parsing a decimal literal may not."""
    fractions = (Fraction(value).limit_denominator(10**digits) for digits in range(16))
    ratio = next((fraction for fraction in fractions if float(fraction) == value), None)
    if ratio is None:
        return Sql(f"CAST('{value!r}' AS DOUBLE)")
    return Sql(f"CAST({ratio.numerator} AS DOUBLE) / {ratio.denominator}")
