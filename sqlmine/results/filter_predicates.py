"""The arguments of `Result.filter`, and their SQL predicates on a result's columns."""

from dataclasses import dataclass, replace
from typing import Any, TypedDict

from sqlmine.backends import Column
from sqlmine.errors import InputError
from sqlmine.execution.result_table import ResultTable
from sqlmine.extensions.constraints import Constraints
from sqlmine.extensions.labels import ITEM_NAMES_TABLE
from sqlmine.extensions.predicates import Predicates
from sqlmine.options import SELECTION, THRESHOLDS, Conflicts, Options, declare_option, validate_fraction, validate_text
from sqlmine.templates import syntax
from sqlmine.templates.fragments import FALSE, Sql
from sqlmine.workspace import Workspace


class FilterKeywords(TypedDict, total=False):
    min_support: float | None
    min_count: int | None
    min_confidence: float | None
    min_lift: float | None
    min_customers: int | None
    min_length: int | None
    max_length: int | None
    max_antecedent: int | None
    max_consequent: int | None
    contains: object
    excludes: object
    only: object
    antecedent_contains: object
    antecedent_only: object
    consequent_contains: object
    consequent_only: object


@dataclass(frozen=True)
class FilterOptions(Options):
    call_name = ".filter()"
    accepted_arguments = tuple(FilterKeywords.__optional_keys__)
    common_arguments = ("where", "contains", "head", "by")

    where: str | None = declare_option(SELECTION, validate_text, "A SQL predicate on the result's columns.")
    min_confidence: float = declare_option(THRESHOLDS, validate_fraction, "Minimum confidence.")

    @classmethod
    def format_unsupported_message(cls, name: str) -> str:
        return f"{name} does not apply to .filter(). Use where for a condition on a column, or .head() to rank rows."

    def get_conflicts(self) -> Conflicts:
        return []


def resolve_labels(workspace: Workspace, result: ResultTable, options: FilterOptions) -> FilterOptions:
    """Replace each label in the item constraints with its codes."""
    texts = [item for item in options.constraint_items if isinstance(item, str)]
    if not (texts and result.description.has_labels):
        return options
    item_columns = _get_item_columns(workspace, result)
    pairs = workspace.fetch_all(
        "SELECT DISTINCT item, name FROM $names AS n WHERE item IN ($texts) OR name IN ($texts)",
        names=_select_item_names(workspace, result, item_columns),
        texts=[*map(workspace.engine.quote.quote_text, texts)],
    )
    # A label that no row has matches nothing, and is not an invalid integer code.
    is_integer = item_columns[0].kind == "integer"
    codes: dict[Any, list[str]] = {text: [] for text in texts if is_integer and not text.lstrip("-").isdecimal()}
    for code, name in pairs:
        codes.setdefault(name, []).append(code)
    # A code takes precedence over an equal label, because the constraints of a mining run name codes.
    codes |= {code: [code] for code, _ in pairs}
    changes: dict[str, Any] = {
        name: tuple(code for item in items for code in codes.get(item, [item]))
        for name in Constraints.arguments
        if (items := getattr(options, name))
    }
    return replace(options, **changes)


def _select_item_names(workspace: Workspace, result: ResultTable, item_columns: list[Column]) -> Sql:
    """Select (item, name), both as text. A loaded result has names only in its `_label` columns."""
    if names := result.retained_tables.get(ITEM_NAMES_TABLE):
        return workspace.render_sql("SELECT code AS item, name FROM $names AS n", names=names)
    return syntax.build_union(
        workspace.render_template(
            "extensions/labels/list_item_names" if column.is_list else "extensions/labels/item_names",
            result=result.table,
            items=Sql(column.name),
            names=Sql(f"{column.name}_label"),
        )
        for column in item_columns
    )


def _get_item_columns(workspace: Workspace, result: ResultTable) -> list[Column]:
    """The columns of a row's own items. The second item column of a recommendation is only its explanation."""
    kind, columns = result.kind, {column.name: column for column in workspace.engine.get_columns(result.table.name)}
    return [columns[name] for name in kind.item_columns[: None if "count" in kind.columns else 1]]


def build_predicate(workspace: Workspace, result: ResultTable, options: FilterOptions, name: str) -> Sql:
    """Build the predicate of the argument `name`."""
    value, (prefix, _, suffix) = getattr(options, name), name.rpartition("_")
    if name == "where":
        return workspace.engine.quote.parse_expression(value, name)
    if name in Constraints.arguments:
        columns = _get_item_columns(workspace, result)
        if prefix:
            columns = [columns[prefix == "consequent"]] if len(columns) == 2 else []
        if columns:
            return _match_items(Predicates(workspace, columns[0], options), columns, suffix, value)
    elif metric := _build_metric(workspace, result, suffix):
        template = "$metric >= $limit" if prefix == "min" else "$metric <= $limit"
        return workspace.render_sql(template, metric=metric, limit=value)
    names = ", ".join(column.name for column in workspace.engine.get_columns(result.table.name))
    raise InputError(f"{name} does not apply to these {result.kind.plural}, which have the columns {names}.")


def _build_metric(workspace: Workspace, result: ResultTable, name: str) -> Sql | None:
    """The expression that `min_<name>` or `max_<name>` limits, or None if the result has none."""
    if name in ("length", "antecedent", "consequent"):
        sizes = [f"list_size({side})" for side in result.kind.sides if name in ("length", side)]
        return workspace.render_sql(" + ".join(sizes)) if sizes else None
    names = {column.name for column in workspace.engine.get_columns(result.table.name)} - {*result.description.per}
    return workspace.engine.quote.quote_name(name) if name in names else None


def _match_items(predicates: Predicates, columns: list[Column], constraint: str, items: tuple[Any, ...]) -> Sql:
    """`constraint` is contains, excludes or only. A NULL in a column is no item."""
    predicates.check_items()
    render_sql, literals, conditions = predicates.workspace.render_sql, predicates.quote_items(items), []
    for column in columns:
        list_test = (
            "list_includes_all([$items], $name)" if constraint == "only" else "list_includes_any($name, [$items])"
        )
        template = (list_test if column.is_list else "$name IN ($items)") if items else FALSE
        condition = "($name IS NULL OR $test)" if constraint == "only" else "($name IS NULL OR NOT $test)"
        name = Sql(column.name)
        conditions.append(render_sql(condition, name=name, test=render_sql(template, name=name, items=literals)))
    template = "NOT ($conditions)" if constraint == "contains" else "($conditions)"
    return render_sql(template, conditions=syntax.join_conditions(conditions))
