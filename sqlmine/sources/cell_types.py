"""Converts text columns to numbers, dates or times where an argument requires it and the format is unambiguous."""

import re
from dataclasses import dataclass, field

from sqlglot import exp

from sqlmine.backends import Column
from sqlmine.errors import InputError
from sqlmine.options import Options
from sqlmine.sources.source_table import SourceTable
from sqlmine.sources.type_inference import DECIMAL_NOTATIONS, ISO_DATE, STANDARD_NOTATIONS, InferredType, infer_type
from sqlmine.templates.fragments import NULL, Sql
from sqlmine.workspace import Workspace

_TYPE_DESCRIPTIONS = {
    "BIGINT": "a number",
    "DOUBLE": "a number",
    "BOOLEAN": "true or false",
    "TIME": "a time",
    "TEXT": "a number or date of a known form",
}
_DATE_FORMAT_HINT = "For dates, pass date_format= instead, such as '%d/%m/%y' or '%m/%d/%y'."
_MISSING_MARKERS = ("NA", "N/A", "#N/A", "NAN", "NULL", "?")
_EQUALITY_OPERATORS = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In, exp.Nullif, exp.Case)
ORDERING_OPERATORS = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
#: Matches the start of text that denotes a number, a date, a time or a boolean.
VALUE_PATTERN = r"(?i)\W{0,3}\d|[a-z]{3,9}\W+\d\d?\W+\d\d|true$|false$"


@dataclass
class CellTypes:
    workspace: Workspace
    rows: SourceTable
    #: The predicate for data rows, which excludes a file's footer.
    condition: Sql
    options: Options
    _inferred_types: dict[Column, InferredType] = field(default_factory=dict)

    @property
    def has_inferred_types(self) -> bool:
        return bool(self._inferred_types)

    def convert_column(self, column: Column, needed_by: str | None = None) -> Sql | None:
        """Return SQL for the parsed values, or None to keep the column. With `needed_by`, raise if parsing fails."""
        if column not in self.rows.untyped and not (needed_by in ("time", "value", "where") and self._is_text(column)):
            return None
        inferred = self._get_inferred_type(column)
        if inferred.invalid_value is None:
            return inferred.value if needed_by or inferred.sql_type != "TIME" else None
        if needed_by:
            raise self._build_input_error(column, needed_by)
        return None

    def is_mostly_numbers(self, column: Column) -> bool:
        return column in self.rows.untyped and self._get_inferred_type(column).is_numeric

    def rewrite_expression(self, text: str, argument: str) -> Sql:
        """Rewrite the user's expression so that each non-text use of a text column reads the parsed value."""
        quote = self.workspace.engine.quote
        if not self.workspace.engine.reads_local_files:
            return quote.parse_expression(text, argument)
        tree = exp.Paren(this=quote.parse_tree(quote.parse_expression(text, argument), argument, "one SQL expression"))
        values = []
        for node in tree.find_all(exp.Column):
            column = None if node.parent_select else self.rows.find_column(node.name)
            if column and self._is_text(column) and (value := self._convert_for_use(column, node, argument)):
                values.append((node, value))
        for node, value in values:
            node.replace(exp.var(value))
        return Sql(tree.this.sql(quote.dialect))

    def _is_text(self, column: Column) -> bool:
        return self.workspace.engine.reads_local_files and column.kind == "text" and not column.is_list

    def _convert_for_use(self, column: Column, node: exp.Column, argument: str) -> Sql | None:
        use = get_parent_operator(node)
        if use is None:
            return self.convert_column(column, None if argument == "where" else argument)
        literals = [part for part in use.iter_expressions() if isinstance(part, exp.Literal) and part.is_string]
        texts = [literal.name for literal in literals]
        has_word = not all(re.match(VALUE_PATTERN, text) for text in texts)
        has_date = any(re.match(ISO_DATE, text) for text in texts)
        tests_equality, is_ordering = isinstance(use, _EQUALITY_OPERATORS), isinstance(use, ORDERING_OPERATORS)
        is_cast_to_text = isinstance(use, exp.Cast) and use.to.is_type(*exp.DataType.TEXT_TYPES)
        if is_cast_to_text or isinstance(use, exp.Is | exp.DPipe | exp.Concat):
            return None
        if has_word and (tests_equality or is_ordering):
            return None
        if is_ordering:
            return self._convert_operand(column, use, literals, argument)
        accepts_text = self._accepts_type(use, node, "TEXT")
        # A column declared as text is not converted where text is a valid operand.
        is_declared = column not in self.rows.untyped and not (self.options.date_format or self.options.decimal)
        if is_declared and accepts_text and not isinstance(use, exp.TryCast):
            return None
        inferred = self._get_inferred_type(column)
        is_invalid = inferred.invalid_value is not None and not inferred.choices
        if accepts_text and not self._accepts_type(use, node, inferred.sql_type):
            return None
        if tests_equality and has_date:
            if inferred.sql_type not in ("DATE", "TIMESTAMP") and inferred.value != NULL:
                raise self._build_input_error(column, argument, "a date")
        elif accepts_text and (not inferred.value or (is_invalid and texts and (tests_equality or has_word))):
            return None
        if is_declared and accepts_text and not is_invalid:
            return None
        if isinstance(use, exp.Cast) and inferred.notation and is_invalid:
            # A plain CAST must still fail on invalid cells, unless the user's condition skips them.
            cell = self._get_cell_text(column)
            value = inferred.notation.parse_cell(self.workspace, cell)
            return Sql(f"coalesce(CAST({value} AS TEXT), {NULL if isinstance(use, exp.TryCast) else cell})")
        return self.convert_column(column, argument)

    def _convert_operand(self, column: Column, use: exp.Expr, literals: list[exp.Literal], argument: str) -> Sql | None:
        """Return the parsed `column` for an ordering comparison, and convert `literals` in place."""
        # Fixed-width codes and prefixes of ISO dates sort correctly as text.
        if literals and all(re.fullmatch(r"\d+|\d{4}-[A-Z]?\d\d?", literal.name) for literal in literals):
            patterns = [re.sub(r"\d", r"\\d", literal.name) for literal in literals]
            patterns = [rf"{p}(-\d\d.*)?" if p.startswith(r"\d" * 4) else p for p in patterns]
            if all(self._all_cells_match(column, pattern) for pattern in patterns):
                return None
        if use.find(exp.Query) and self._all_cells_match(column, r"\d{4}-\d\d-\d\d.*"):
            return None
        inferred = self._get_inferred_type(column)
        is_code = (inferred.invalid_value or "").isdigit() or not re.match(VALUE_PATTERN, inferred.invalid_value or "")
        if not inferred.value and is_code and not use.find(exp.Literal):
            return None
        value = self.convert_column(column, argument)
        if not inferred.notation:
            return value
        sql_types = (inferred.sql_type, inferred.sql_type.replace("DATE", "TIMESTAMP"))
        comparable = [n for n in (*STANDARD_NOTATIONS, inferred.notation) if n.sql_type in sql_types]
        notations = DECIMAL_NOTATIONS if inferred.is_numeric else comparable
        for literal in literals:
            cell = self.workspace.engine.quote.quote_text(literal.name)
            values = [n.parse_cell(self.workspace, cell) for n in notations]
            converted = self.workspace.render_sql("coalesce($values, NULL)", values=values)
            if self.workspace.fetch_one("SELECT $value IS NULL", value=converted)[0]:
                raise self._build_input_error(column, argument, f"comparable with {literal.name!r}")
            literal.replace(exp.var(converted))
        return value

    def _all_cells_match(self, column: Column, pattern: str) -> bool:
        select = "SELECT 1 FROM $cells WHERE NOT regexp_full_match(x, $pattern) LIMIT 1"
        self.workspace.engine.check_values(cells := self._select_cells(column))
        return not self.workspace.fetch_all(
            select, cells=cells, pattern=self.workspace.engine.quote.quote_text(pattern)
        )

    def _accepts_type(self, use: exp.Expr, node: exp.Column, sql_type: str) -> bool:
        """Whether the function or operator `use` accepts `sql_type` in place of `node`."""

        def replace_column(part: exp.Expr) -> exp.Expr:
            null = f"CAST(NULL AS {sql_type})" if part == node else "NULL"
            return exp.var(null) if isinstance(part, exp.Column) else part

        probe = Sql(use.transform(replace_column).sql(self.workspace.engine.quote.dialect))
        try:
            self.workspace.engine.get_columns(self.workspace.render_sql("SELECT $probe", probe=probe))
        except InputError:
            return False
        return True

    def _build_input_error(self, column: Column, argument: str, expected: str | None = None) -> InputError:
        inferred, label = self._get_inferred_type(column), self.rows.get_label(column)
        name, cell = self.workspace.engine.quote.quote_name(column.name), inferred.invalid_value
        cell = cell or self.workspace.fetch_one("SELECT x FROM $cells LIMIT 1", cells=self._select_cells(column))[0]
        problem = f"is not {expected or _TYPE_DESCRIPTIONS.get(inferred.sql_type, 'a date')}"
        if inferred.choices:
            problem, hint = "can be read in two ways", f"Pass {' or '.join(inferred.choices)}."
        elif argument == "attributes":
            hint = f"To keep each cell as an item, pass bins={{{label!r}: 0}}."
        elif inferred.value and not expected:
            hint = f"To take such cells as missing, write TRY_CAST({name} AS {inferred.sql_type}) in {argument}."
        else:
            hint = f"Convert it with a SQL expression in {argument}. {_DATE_FORMAT_HINT}"
        if argument == "where" and not (inferred.choices or expected):
            hint += f" To compare it as text, write CAST({name} AS TEXT)."
        return InputError(f"The column {label!r} holds {cell!r}, which {problem}. {hint}")

    def _get_inferred_type(self, column: Column) -> InferredType:
        if column not in self._inferred_types:
            cell = self._get_cell_text(column)
            self._inferred_types[column] = self._infer_numeric_attribute(column) or self._infer_type(column, cell)
        return self._inferred_types[column]

    def _infer_numeric_attribute(self, column: Column) -> InferredType | None:
        """Markers such as NA are missing values in an attribute of numbers. Among text, they are values."""
        names = (*self.options.attributes, *(self.options.bins or ()))
        if column not in self.rows.untyped or column not in map(self.rows.find_column, names):
            return None
        markers = list(map(self.workspace.engine.quote.quote_text, _MISSING_MARKERS))
        template = "(CASE WHEN upper($cell) NOT IN ($markers) THEN $cell END)"
        cell = self.workspace.render_sql(template, cell=self._get_cell_text(column), markers=markers)
        inferred = self._infer_type(column, cell)
        return inferred if inferred.is_numeric else None

    def _infer_type(self, column: Column, cell: Sql) -> InferredType:
        return infer_type(self.workspace, self._select_cells(column, cell), cell, self.options)

    def _select_cells(self, column: Column, cell: Sql | None = None) -> Sql:
        select = "SELECT $cell AS x FROM $rows WHERE $cell IS NOT NULL AND $condition"
        cell = cell or self._get_cell_text(column)
        return self.workspace.render_sql(select, cell=cell, rows=self.rows.from_clause, condition=self.condition)

    def _get_cell_text(self, column: Column) -> Sql:
        name = self.workspace.engine.quote.quote_name(column.name)
        return name if column in self.rows.untyped else Sql(f"nullif(trim(CAST({name} AS TEXT)), '')")


def get_parent_operator(node: exp.Expr) -> exp.Expr | None:
    """Return the operator or function that has `node` as an operand."""
    return get_parent_operator(node.parent) if isinstance(node.parent, exp.Paren) else node.parent
