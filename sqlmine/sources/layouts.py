"""Infers the layout of a source, and builds the SELECT that converts it to (tid, item) rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

from sqlmine.backends import Column
from sqlmine.errors import InputError, suggest_choice
from sqlmine.options import Options
from sqlmine.sources import validation
from sqlmine.sources.cell_types import CellTypes
from sqlmine.sources.source_table import SourceTable, build_layout_error
from sqlmine.sources.text_files import resolve_separator
from sqlmine.sources.transaction_items import ExtraColumn, TransactionItems
from sqlmine.templates.fragments import NULL, TRUE, Select, Sql
from sqlmine.workspace import Workspace

_ROW_NUMBER = Column("sqlmine_row", "integer", "BIGINT")
_TEXT_LIST = Column("item", "text", "TEXT", is_list=True)
# Matches footer lines, which are not empty baskets: totals, a row count, a comment.
_FOOTER = r"^((grand |sub)?totals?:?|\(?\d+ rows?( affected| selected)?[.)]?|(#|--) .*)$"
_PRESENT = "^(true|t|yes|y|x|[0-9.,]*[1-9][0-9.,]*(e[+-]?[0-9]+)?)$"
_ABSENT = "^(false|f|no|n|na|nan|null|[?]|-[0-9.,]*|([0.,]+(e[+-]?[0-9]+)?)?)$"
_PRINTED_LISTS = {
    "quoted_list": r"""^[\[{(]\s*['"].*['"],?\s*[\]})]$""",
    "outer_quotes": r"""^.\s*['"]|['"],?\s*.$""",
    "bare_list": r"^(\[.*\]|\{.*\}|\(\))$",
}


@dataclass
class ColumnRoles:
    """The role that the arguments assign to each column."""

    rows: SourceTable
    options: Options
    extras: Sequence[ExtraColumn]

    def __post_init__(self) -> None:
        rows, options = self.rows, self.options
        self.extras = [extra for extra in self.extras if not extra.is_optional or rows.find_column(extra.text)]
        self.extra_columns = {
            e.name: rows.require_column(e.text, e.name) for e in self.extras if e.form != "expression"
        }
        self.per = [rows.require_column(name, "per") for name in options.per]
        self.ignored = ignored = [rows.require_column(name, "ignore") for name in options.ignore]
        self.tids = [rows.require_column(name, "tid") for name in options.tid]
        if not self.tids:
            tid = rows.find_column("tid")
            index = (rows.require_column(name, "tid") for name in rows.index)
            self.tids = [tid] if tid and tid not in ignored else list(index)
        self.bins = {rows.require_column(name, "bins"): bins for name, bins in (options.bins or {}).items()}
        self.attributes = list(dict.fromkeys(rows.require_column(name, "attributes") for name in options.attributes))
        for column in (column for column in self.bins if column not in self.attributes):
            if options.layout != "categorical":
                raise InputError(f"bins names {rows.get_label(column)!r}, which needs to be in attributes too.")
            self.attributes.append(column)
        assigned = {*self.tids, *self.per, *self.extra_columns.values(), *self.attributes, *ignored, *rows.reserved}
        self.unassigned = [column for column in rows.columns if column not in assigned]
        self.item = rows.require_column(options.item, "item") if options.item else None
        if not self.item and (options.layout or rows.layout) in (None, "long"):
            self.item = item if (item := rows.find_column("item")) not in ignored else None

    def list_required_columns(self) -> list[Column]:
        """List the columns that LayoutReader reads, except those referenced only in expressions."""
        unused = set(self.unassigned) - {self.item} if self.item else set()
        unused |= set(self.ignored) - {*self.rows.reserved, *self.per, *self.extra_columns.values(), *self.attributes}
        return [column for column in self.rows.columns if column not in unused]


@dataclass
class LayoutReader(ColumnRoles):
    workspace: Workspace

    def build_items(self) -> tuple[TransactionItems, bool]:
        """Return the (tid, item) rows, and whether they are a plain projection of the source."""
        workspace, options, rows = self.workspace, self.options, self.rows
        if rows.layout and options.layout not in (None, rows.layout):
            raise InputError(f"This source holds a basket a row, so it cannot have layout={options.layout!r}.")
        self.layout = layout = options.layout or rows.layout or self._infer_layout()
        items, item = self._build_item_expression(layout)
        has_lists = item.is_list or bool(options.item_separator)
        item_extras = tuple(extra.name for extra in self.extras if extra.of_item)
        if item_extras and has_lists:
            raise InputError(f"{item_extras[0]} needs the long layout, with a row for each item of a basket.")
        from_clause, is_data = self._select_data_rows(items, item)
        types = CellTypes(workspace, rows, is_data, options)
        tids = self.tids or [_ROW_NUMBER]
        keys = {f"tid{n}": self._build_key(column) for n, column in enumerate(tids, start=1)}
        keys |= {
            f"per{n}": types.convert_column(column) or self._build_key(column)
            for n, column in enumerate(self.per, start=1)
        }
        expressions = {"where": types.rewrite_expression(options.where, "where")} if options.where else {}
        extras = {}
        for extra in self.extras:
            if extra.form == "expression":
                extras[extra.name] = expressions[extra.name] = types.rewrite_expression(extra.text, extra.name)
            else:
                column = self.extra_columns[extra.name]
                typed = types.convert_column(column, extra.name) if extra.form == "typed" else None
                extras[extra.name] = typed or self._build_key(column)
        attributes = {f"attribute{n}": column for n, column in enumerate(self.attributes, start=1)}
        for name, column in attributes.items():
            needed_by = "attributes" if self.bins.get(column, types.is_mostly_numbers(column)) else None
            extras[name] = types.convert_column(column, needed_by) or self._build_key(column)
        # An expression that describes the transaction, such as `time`, is part of its key.
        computed = [extra.name for extra in self.extras if extra.form == "expression" and not extra.of_item]
        keys |= {f"tid{n}": extras[name] for n, name in enumerate(computed, start=len(tids) + 1)} | extras
        condition = expressions.get("where", is_data)
        if options.where and is_data != TRUE:  # CASE keeps casts in `where` from being evaluated on footer rows.
            condition = workspace.render_sql("CASE WHEN $is_data THEN $where END", is_data=is_data, where=condition)
        self.expressions = expressions
        self.select_rows = partial(
            workspace.render_sql, "SELECT $columns FROM $rows WHERE $condition", rows=from_clause, condition=condition
        )
        select: Sql = self.select_rows(
            columns=[workspace.add_alias(sql, name) for name, sql in {**keys, "item": items}.items()]
        )
        select = self._unnest_items(select, list(map(Sql, keys)), item, is_padded=layout == "baskets")
        transaction_items = TransactionItems(
            select,
            item,
            (*map(rows.get_label, self.tids), *computed) or ("tid",),
            tuple(map(rows.get_label, self.per)),
            reports_null_items=not has_lists,
            extras=dict.fromkeys(extras, item),
            item_extras=item_extras,
            attributes={name: (rows.get_label(column), self.bins.get(column)) for name, column in attributes.items()},
        ).resolve_types(workspace.engine)
        # The columns of a stored table cannot raise conversion errors.
        if expressions or not (rows.origin.name and rows.rereadable):
            workspace.engine.check_values(select, from_clause, expressions)
        if rows.stored is None:
            return transaction_items, not (has_lists or expressions or extras or rows.untyped)
        return transaction_items, not (has_lists or options.where or types.has_inferred_types)

    def select_snapshot(self, expression_columns: Mapping[str, str]) -> Sql:
        """After `build_items`: the required columns and the named expressions, of the rows that pass `where`."""
        columns = [*map(self._quote_column, self.list_required_columns())]
        columns += [] if self.tids else [self._quote_column(_ROW_NUMBER)]
        columns += [
            self.workspace.add_alias(self.expressions[name], alias) for name, alias in expression_columns.items()
        ]
        return self.select_rows(columns=columns)

    def _select_data_rows(self, items: Sql, item: Column) -> tuple[Sql, Sql]:
        """Return the FROM clause, with row numbers if there is no tid, and the predicate for data rows."""
        workspace, rows, condition = self.workspace, self.rows, TRUE
        if rows.stored is not None:  # A snapshot has only data rows, with their numbers.
            return rows.from_clause, condition
        if not self.tids:
            numbered = workspace.render_sql("SELECT row_id() AS sqlmine_row, * FROM $rows", rows=rows.from_clause)
            if rows.separator and not rows.layout:
                cells = [Sql(f"CAST({self._quote_column(column)} AS TEXT)") for column in rows.columns]
                condition = workspace.render_sql("coalesce($cells, NULL) IS NOT NULL", cells=cells)
            return Sql(f"{numbered} AS source"), condition
        if rows.separator and not item.is_list:
            is_footer = self._build_regex_match(self.tids[0], _FOOTER)
            condition = workspace.render_sql(
                "CASE WHEN $item IS NULL THEN $footer IS NOT TRUE ELSE TRUE END", item=items, footer=is_footer
            )
        return rows.from_clause, condition

    def _unnest_items(self, select: Sql, keys: list[Sql], item: Column, is_padded: bool) -> Sql:
        workspace, quote = self.workspace, self.workspace.engine.quote
        if item.is_list:
            cell = workspace.render_sql("nullif(item, '')" if is_padded and item.kind == "text" else "item")
            label = self._build_key(item, cell)
            select = workspace.render_template("sources/unnest_items", keys=keys, label=label, lists=select)
        if separator := resolve_separator(self.options.item_separator or ""):
            patterns = _PRINTED_LISTS | {"between_quotes": rf"""['"]\s*{re.escape(separator)}\s*['"]"""}
            texts = {name: quote.quote_text(text) for name, text in (patterns | {"separator": separator}).items()}
            lists = workspace.render_template("sources/split_cells", keys=keys, source=select, **texts)
            label = workspace.render_sql("as_label(nullif(trim(item), ''))")
            select = workspace.render_template("sources/unnest_items", keys=keys, label=label, lists=lists)
        return select

    def _infer_layout(self) -> str:
        if self.item or (len(self.unassigned) == 1 and self.unassigned[0].is_list):
            return "long"
        if len(self.unassigned) > 1 and not any(column.is_list for column in self.unassigned):
            non_boolean = [column for column in self.unassigned if column.kind != "boolean"]
            if not self._find_mismatch("^(0|1|0[.]0|1[.]0|true|false)$", non_boolean):
                return "onehot"
        raise self._build_layout_error("The source has no column 'item', and its layout is not certain.")

    def _build_item_expression(self, layout: str) -> tuple[Sql, Column]:
        """Return SQL for the item or the item list of a row, and its type."""
        lists = [column for column in self.unassigned if column.is_list]
        if layout in ("onehot", "categorical"):
            for name in ("item", "item_separator"):
                if getattr(self.options, name):
                    raise InputError(f"{name} cannot go with layout={layout!r}, where the columns name the items.")
            if self.rows.layout == "onehot":  # A sparse matrix, as lists of column indexes.
                return self._build_key(self.rows.columns[-1]), self.rows.columns[-1]
        elif self.item or layout == "long" or (len(lists) == 1 and not self.rows.separator):
            item = self.item or (lists[0] if len(lists) == 1 else self.rows.require_column("item", "item"))
            if not (self.tids or item.is_list or self.options.item_separator):
                hint = suggest_choice("tid", self.rows.labels)
                raise self._build_layout_error(f"The source has no column 'tid'. {hint}")
            if item in self.tids:
                raise InputError(f"tid and item both name the column {item.name!r}.")
            if self.rows.layout == "baskets" and item.is_list and item.kind == "text":
                validation.check_padding(self._fetch_baskets(self._quote_column(item)), self.options)
            return self._build_key(item), item
        if layout == "baskets" and self.rows.separator:
            return self._build_file_items()
        if lists or not (self.unassigned or (self.attributes and layout == "categorical")):
            raise self._build_layout_error(f"layout={layout!r} needs plain columns of items.")
        if layout == "baskets":
            return self._build_padded_items()
        cells = self._build_categorical_items() if layout == "categorical" else self._build_onehot_items()
        cells = cells or [self.workspace.render_sql("CAST($null AS TEXT)", null=NULL)]
        return self.workspace.render_sql("list_filter_by([$cells], x -> x IS NOT NULL)", cells=cells), _TEXT_LIST

    def _build_file_items(self) -> tuple[Sql, Column]:
        """Concatenate the leading columns of a basket file with the list of its remaining cells."""
        *cells, tail = map(self._quote_column, self.unassigned)
        items = self.workspace.render_sql("list_concat([$cells], $tail)", cells=cells, tail=tail) if cells else tail
        positions = range(len(self.rows.columns), len(self.rows.columns) + validation.SAMPLE_ROWS)
        labels = [*map(self.rows.get_label, self.unassigned[:-1]), *map(str, positions)]
        validation.check_baskets(self._fetch_baskets(items), labels, self.options)
        return self.workspace.render_sql("list_filter_by($items, x -> x IS NOT NULL)", items=items), _TEXT_LIST

    def _build_padded_items(self) -> tuple[Sql, Column]:
        """Build the item list. NaN padding turns integer columns into floats, and empty columns have any type."""
        sample, labels = self._fetch_sample(self.unassigned), list(map(self.rows.get_label, self.unassigned))
        validation.check_column_names(sample, labels)
        validation.check_baskets(sample, labels, self.options)
        counts = [self.workspace.render_sql("count($cell)", cell=self._build_key(column)) for column in self.unassigned]
        row = self.workspace.fetch_one("SELECT $counts FROM $rows", counts=counts, rows=self.rows.from_clause)
        used = list(compress(self.unassigned, row)) or self.unassigned[:1]
        kinds, cells = {column.kind for column in used}, [self._build_key(column) for column in used]
        if kinds == {"integer", "float"} and not self._find_mismatch("^(-?[0-9]+([.]0)?|nan)$", used):
            kinds, cells = (
                {"integer"},
                [self.workspace.render_sql("CAST($cell AS BIGINT)", cell=cell) for cell in cells],
            )
        if len(kinds) > 1:
            raise self._build_layout_error(
                f"With layout='baskets' all columns hold items, but they mix {sorted(kinds)}."
                " Leave out the others with ignore= (--ignore)."
            )
        return self.workspace.render_sql("[$cells]", cells=cells), Column(
            "item", kinds.pop(), used[0].sql_type, is_list=True
        )

    def _build_onehot_items(self) -> list[Sql]:
        untyped = [column for column in self.unassigned if column.kind in ("text", "other")]
        if mismatch := self._find_mismatch(f"{_PRESENT}|{_ABSENT}", untyped):
            label, cell = mismatch
            raise InputError(
                f"With layout='onehot' each column holds true, false or a quantity, but {label!r} holds {cell!r}."
                " If that column identifies the basket, pass it as tid= (--tid), and else as ignore= (--ignore)."
            )
        if any(column.kind != "boolean" for column in self.unassigned):
            labels = list(map(self.rows.get_label, self.unassigned))
            validation.check_onehot(self._fetch_sample(self.unassigned), labels)
        cells = []
        for column in self.unassigned:
            if column in untyped:
                present = self._build_regex_match(column, _PRESENT)
            else:
                present = self.workspace.render_sql(
                    "$x" if column.kind == "boolean" else "$x > 0", x=self._build_key(column)
                )
            name = self.workspace.engine.quote.quote_text(self.rows.get_label(column))
            cells.append(self.workspace.render_sql("CASE WHEN $present THEN $name END", present=present, name=name))
        return cells

    def _build_categorical_items(self) -> list[Sql]:
        template, quote = "$prefix || nullif($cell, '')", self.workspace.engine.quote
        return [
            self.workspace.render_sql(
                template, prefix=quote.quote_text(f"{self.rows.get_label(c)}="), cell=self._cast_to_text(c)
            )
            for c in self.unassigned
        ]

    def _find_mismatch(self, pattern: str, columns: list[Column]) -> tuple[str, str] | None:
        """Return the column name and the value of the first cell that does not match `pattern`."""
        if not columns:
            return None
        branches = " ".join(f"WHEN NOT {self._build_regex_match(c, pattern)} THEN {n}" for n, c in enumerate(columns))
        index = Sql(f"CASE {branches} END")
        mismatch = self.workspace.render_sql(
            "SELECT * FROM $rows WHERE $index >= 0", rows=self.rows.from_clause, index=index
        )
        for n, *cells in self._fetch_first_rows([index, *map(self._cast_to_text, columns)], Select(mismatch), limit=1):
            return self.rows.get_label(columns[n]), cells[n]
        return None

    def _fetch_baskets(self, items: Sql) -> validation.Sample:
        return [basket for (basket,) in self._fetch_first_rows([items])]

    def _fetch_sample(self, columns: list[Column]) -> validation.Sample:
        return self._fetch_first_rows(list(map(self._cast_to_text, columns)))

    def _fetch_first_rows(
        self, columns: list[Sql], select: Select | None = None, limit: int = validation.SAMPLE_ROWS
    ) -> list[tuple[Any, ...]]:
        named = [self.workspace.add_alias(column, f"c{n}") for n, column in enumerate(columns)]
        rows = Sql(f"{select} AS source") if select else self.rows.from_clause
        head = self.workspace.render_sql(
            "SELECT $columns FROM $rows LIMIT $limit", columns=named, rows=rows, limit=limit
        )
        self.workspace.engine.check_values(head)
        return self.workspace.engine.fetch_all(head)

    def _build_regex_match(self, column: Column, pattern: str) -> Sql:
        cell, quoted = self._quote_column(column), self.workspace.engine.quote.quote_text(pattern)
        return self.workspace.render_sql(
            "regexp_matches(lower(CAST($cell AS TEXT)), $pattern)", cell=cell, pattern=quoted
        )

    def _quote_column(self, column: Column) -> Sql:
        return self.workspace.engine.quote.quote_name(column.name)

    def _cast_to_text(self, column: Column) -> Sql:
        return self.workspace.render_sql("CAST($cell AS TEXT)", cell=self._build_key(column))

    def _build_key(self, column: Column, value: Sql | None = None) -> Sql:
        """Build the comparison key: text with binary collation, NaN as NULL, and JSON as text."""
        templates = {
            "text": "as_label($value)",
            "float": "CASE WHEN $value <> CAST('NaN' AS DOUBLE) THEN $value END",
            "json": """as_label(trim(nullif(CAST($value AS TEXT), 'null'), '"'))""",
        }
        kind = "json" if column.sql_type.lower() in ("json", "jsonb") else column.kind
        template = templates.get(kind, "$value") if value or not column.is_list else "$value"
        return self.workspace.render_sql(template, value=value or self._quote_column(column))

    def _build_layout_error(self, problem: str) -> InputError:
        head: validation.Sample = self.rows.head or [self.rows.labels, *self._fetch_sample(self.rows.columns[:8])]
        return build_layout_error(problem, head[:4], is_file=bool(self.rows.separator))
