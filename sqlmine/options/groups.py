"""The arguments that calls share, in groups. The CLI and the reference are generated from these declarations."""

from dataclasses import dataclass
from typing import Any

from sqlmine.options.argument import ALGORITHM, RUNNING, SELECTION, SOURCE, THRESHOLDS, declare_option
from sqlmine.options.checks import (
    Choice,
    parse_byte_size,
    validate_bins,
    validate_categories,
    validate_column_name,
    validate_column_names,
    validate_flag,
    validate_fraction,
    validate_items,
    validate_labels,
    validate_measure_names,
    validate_number,
    validate_positive_integer,
    validate_source,
    validate_text,
)

type Items = tuple[Any, ...] | None
DEFAULT_TOP = 100
EXCESS_VALUE = "excess_value"
BASELINES = ("ais", "setm", "brute_force")


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    tid: tuple[str, ...] = declare_option(
        SOURCE, validate_column_names, "The transaction ID column or columns, by name or position. Default: tid.", ()
    )
    item: str | None = declare_option(
        SOURCE, validate_column_name, "The item column. Its values are items or lists of items. Default: item."
    )
    item_separator: str | None = declare_option(SOURCE, validate_text, "The separator between items in one cell.")
    ignore: tuple[str, ...] = declare_option(SOURCE, validate_column_names, "Source columns to exclude.", ())
    layout: str | None = declare_option(
        SOURCE,
        Choice(("long", "baskets", "onehot", "categorical")),
        "The source's format: one row per transaction and item, one row per transaction, one column per item, or"
        " items named column=value. Inferred only if unambiguous.",
    )
    where: str | None = declare_option(SOURCE, validate_text, "A SQL predicate that filters the source's rows.")
    attributes: tuple[str, ...] = declare_option(
        SOURCE,
        validate_column_names,
        "Transaction-level columns, added to each transaction as items named column=value.",
        (),
    )
    bins: dict[str, int | list[float]] | None = declare_option(
        SOURCE,
        validate_bins,
        "For a numeric column, the number of equal-frequency bins, or the bin edges. With 0, each value is an item.",
    )
    n_transactions: int | None = declare_option(
        SOURCE, validate_positive_integer, "The total number of transactions, if the source omits empty ones."
    )
    encoding: str = declare_option(SOURCE, validate_text, "The encoding of a text file.", "utf-8")
    separator: str | None = declare_option(
        SOURCE, validate_text, "The field separator of a text file, if it is ambiguous."
    )
    header: bool | None = declare_option(SOURCE, validate_flag, "Whether a text file of transactions has a header row.")
    date_format: str | None = declare_option(
        SOURCE, validate_text, "The strptime format of dates in text cells, such as %d/%m/%Y."
    )
    decimal: str | None = declare_option(SOURCE, Choice((".", ",")), "The decimal separator of numbers in text cells.")
    sheet: str | None = declare_option(SOURCE, validate_text, "The sheet to read, if a workbook has several with data.")


@dataclass(frozen=True, kw_only=True)
class ThresholdOptions:
    min_support: float | None = declare_option(
        THRESHOLDS, validate_fraction, "Minimum support, as a fraction of all transactions (0 to 1)."
    )
    min_count: int | None = declare_option(
        THRESHOLDS, validate_positive_integer, "Minimum support, as a number of transactions."
    )
    min_confidence: float = declare_option(
        THRESHOLDS,
        validate_fraction,
        "Minimum confidence: the fraction of the antecedent's transactions that contain the consequent.",
        0.5,
        only="rules",
    )
    min_lift: float | None = declare_option(
        THRESHOLDS, validate_number, "Minimum lift. A lift of 1 means independence.", only="rules"
    )
    min_length: int | None = declare_option(
        THRESHOLDS, validate_positive_integer, "Minimum number of items in an itemset or rule."
    )
    max_length: int | None = declare_option(
        THRESHOLDS, validate_positive_integer, "Maximum number of items in an itemset or rule."
    )
    max_antecedent: int | None = declare_option(
        THRESHOLDS, validate_positive_integer, "Maximum number of items in an antecedent.", only="rules"
    )
    max_consequent: int | None = declare_option(
        THRESHOLDS, validate_positive_integer, "Maximum number of items in a consequent.", only="rules"
    )

    @property
    def max_rule_length(self) -> int | None:
        """The maximum number of items in a rule, if both sides have a limit."""
        return self.max_antecedent + self.max_consequent if self.max_antecedent and self.max_consequent else None

    @property
    def effective_max_length(self) -> int | None:
        return min(filter(None, [self.max_length, self.max_rule_length]), default=None)


@dataclass(frozen=True, kw_only=True)
class ConstraintOptions:
    contains: Items = declare_option(SELECTION, validate_items, "Keep rows that contain at least one of these items.")
    excludes: Items = declare_option(SELECTION, validate_items, "Keep rows that contain none of these items.")
    only: Items = declare_option(SELECTION, validate_items, "Keep rows that contain only these items.")
    antecedent_contains: Items = declare_option(
        SELECTION, validate_items, "As contains, for the antecedent.", only="rules"
    )
    antecedent_only: Items = declare_option(SELECTION, validate_items, "As only, for the antecedent.", only="rules")
    consequent_contains: Items = declare_option(
        SELECTION, validate_items, "As contains, for the consequent.", only="rules"
    )
    consequent_only: Items = declare_option(SELECTION, validate_items, "As only, for the consequent.", only="rules")
    cross_category: Any = declare_option(
        SELECTION,
        validate_categories,
        "Keep rows whose items span two or more categories: a source column, or a source of (item, category) rows.",
    )
    same_category: Any = declare_option(
        SELECTION, validate_categories, "As cross_category, but keep rows whose items are all in one category."
    )


@dataclass(frozen=True, kw_only=True)
class ExtensionOptions:
    top: int | None = declare_option(
        SELECTION,
        validate_positive_integer,
        f"Return only this many highest-ranked rows. Default with no support threshold: {DEFAULT_TOP}.",
    )
    by: str | None = declare_option(
        SELECTION,
        validate_text,
        "The column that the rows are sorted by, and that top ranks by. Any but count requires a support threshold."
        " excess_value needs value and adjust. Default: count.",
    )
    labels: Any = declare_option(
        SELECTION,
        validate_labels,
        "Names for item codes: a source column, a source of (item, name) rows or SOURCE:ITEM,NAME, or True for"
        " the items' own text.",
    )
    per: tuple[str, ...] = declare_option(
        SELECTION, validate_column_names, "Grouping columns. Each group is mined separately.", ()
    )
    taxonomy: Any = declare_option(
        SELECTION, validate_source, "A source with a column of items and one column for each ancestor level."
    )
    kind: str = declare_option(
        SELECTION,
        Choice(("all", "closed", "maximal", "generators")),
        "Closed: no superset has the same count. Maximal: no superset is frequent. Generators: no subset has the"
        " same count.",
        "all",
        only="itemsets",
    )
    measures: tuple[str, ...] = declare_option(
        SELECTION, validate_measure_names, "Additional interest measures to return as columns.", (), only="rules"
    )
    adjust: str | None = declare_option(
        SELECTION,
        Choice(("basket_size",)),
        "Correct for transaction size. Adds the columns expected_count and adjusted_lift.",
        only="rules",
    )
    max_p: float | None = declare_option(
        SELECTION,
        validate_fraction,
        "Significance level of a one-sided test, which is Fisher's unless adjust is set. Adds the column p_value.",
        only="rules",
    )
    correction: str = declare_option(
        SELECTION,
        Choice(("holm", "bonferroni", "bh", "none")),
        "The multiple-testing correction.",
        "holm",
        only="rules",
    )
    prune_redundant: bool = declare_option(
        SELECTION,
        validate_flag,
        "Drop a rule if a subset of its antecedent has at least the same confidence.",
        False,
        only="rules",
    )
    customer: str | None = declare_option(
        SELECTION, validate_column_name, "The customer ID column. Adds the number of distinct customers."
    )
    min_customers: int | None = declare_option(
        SELECTION, validate_positive_integer, "Minimum number of distinct customers."
    )
    value: str | None = declare_option(
        SELECTION,
        validate_text,
        "A column or SQL expression, summed over the source rows that support each result row.",
    )


@dataclass(frozen=True, kw_only=True)
class ExecutionOptions:
    compute: str | None = declare_option(
        RUNNING,
        Choice(("database", "local")),
        "Mine in the database that has the table, or stream the needed columns into a private DuckDB. Default:"
        " database, where sqlmine has an engine for it.",
    )
    memory_limit: int | None = declare_option(
        RUNNING,
        parse_byte_size,
        "A size such as 2GB. Enforced on a DuckDB that sqlmine opens; elsewhere it only guides plan selection.",
    )
    max_rows: int = declare_option(
        RUNNING,
        validate_positive_integer,
        "Maximum number of candidates, itemsets or rules that a run may store.",
        50_000_000,
    )
    compiled: bool | None = declare_option(
        RUNNING,
        validate_flag,
        "Whether statements on DuckDB call sqlmine's compiled SQL functions, or built-in SQL only. Default: by cost.",
    )
    progress: bool = declare_option(
        RUNNING, validate_flag, "Show progress on long runs, on a terminal or in a notebook.", True
    )


@dataclass(frozen=True, kw_only=True)
class AlgorithmOptions:
    algorithm: str = declare_option(
        ALGORITHM,
        Choice(("hybrid", "apriori", "apriori_tid", *BASELINES)),
        "The mining algorithm. The last three choices are baselines.",
        "hybrid",
    )
    candidates: str = declare_option(
        ALGORITHM,
        Choice(("join", "extend")),
        "Candidate generation: join and prune, or the baseline that appends any later item.",
        "join",
    )
    rule_algorithm: str = declare_option(
        ALGORITHM,
        Choice(("faster", "simple")),
        "Rule generation: join and prune the consequents, or the baseline.",
        "faster",
        only="rules",
    )
    switch_pass: int | None = declare_option(
        ALGORITHM,
        validate_positive_integer,
        "The first pass in which the hybrid counts from C^k, the table of (transaction, candidate) pairs, instead of"
        " the transactions. Default: by cost.",
    )
    packed: bool = declare_option(
        ALGORITHM,
        validate_flag,
        "Whether the hybrid stores C^k, the table of (transaction, candidate) pairs, as bitmaps.",
        True,
    )
