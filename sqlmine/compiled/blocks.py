"""Baskets in the form that the compiled functions read: blocks that each fit in memory, made of binary chunks."""

from dataclasses import dataclass
from math import ceil

from sqlglot import exp

from sqlmine.compiled.registry import register_function
from sqlmine.templates import syntax
from sqlmine.templates.fragments import TRUE, Sql, Table
from sqlmine.workspace import Workspace

# Bytes per transaction item while its block is encoded or counted, in DuckDB and the function together.
_BYTES_PER_ROW = 64
MAX_BLOCK_ROWS = 1 << 25
# Larger chunks make each call allocate fresh memory, whose page faults take longer than the call.
_CHUNK_ROWS = 400
# Integer keys serve as basket numbers if their span is at most this multiple of the row count.
_MAX_SPAN_PER_ROW = 4
_KEY_BITS = 32


@dataclass(frozen=True)
class Blocks:
    #: For each block, the rows of `sql/compiled/encode_baskets.sql`.
    tables: list[Table]
    item_count: int

    def count_lengths(self, workspace: Workspace) -> dict[int, int]:
        """The number of baskets of each length."""
        chunks = workspace.select_union(self.tables, Sql("lengths, basket_counts"))
        return dict(workspace.engine.fetch_all(workspace.render_template("compiled/basket_lengths", chunks=chunks)))

    def select_duplicates(self, workspace: Workspace) -> Sql:
        """One row with a `code` for each duplicate of an item within a basket."""
        return workspace.select_union(self.tables, Sql("unnest(duplicates) AS code"))

    def recode_items(self, workspace: Workspace, own_items: Sql, items: Table) -> Blocks:
        """The same baskets with only `items`. Both tables have (code, item), and their codes are in the same order."""
        function = register_function(workspace, "recode_baskets")
        selects = (
            workspace.render_template(
                "compiled/recode_baskets", function=function, block=table, cached_items=own_items, items=items
            )
            for table in self.tables
        )
        return Blocks([workspace.store_table("block", select) for select in selects], items.rows)


@dataclass(frozen=True)
class NumberedRows:
    #: Rows of (basket, code), where the code is shifted by `shift_code`.
    select: Sql
    #: The maximum basket number minus the minimum.
    basket_span: int


def shift_code(code: exp.Expr, item_count: int) -> exp.Expr:
    """Shift `code` into the high bits of a 32-bit key."""
    return exp.cast(code, "BIGINT") * (1 << _KEY_BITS - item_count.bit_length())


def number_baskets(
    workspace: Workspace, rows: Sql, encoded_rows: Sql, key: syntax.Expressions, row_count: int
) -> NumberedRows | None:
    """`encoded_rows` has the `key` columns of `rows`, and `code`. An integer key is its own basket number.

    Returns None if numbering needs a join that may not fit in memory.
    """
    (column,) = [column for column in workspace.engine.get_columns(rows) if column.name == key[-1].name]
    if len(key) == 1 and column.kind == "integer" and not column.is_list:
        low, high = workspace.fetch_one("SELECT min($key), max($key) FROM $rows AS l", key=key, rows=rows)
        if high - low < _MAX_SPAN_PER_ROW * row_count and high < 1 << 63:
            select = "SELECT CAST($key AS BIGINT) AS basket, code FROM $rows AS l"
            return NumberedRows(workspace.render_sql(select, key=key, rows=encoded_rows), high - low)
    if count_blocks(workspace, row_count) > 1:
        return None
    baskets = workspace.store_table(
        "basket_keys", workspace.render_sql("SELECT DISTINCT $key FROM $rows AS l", key=key, rows=rows)
    )
    same_key = syntax.build_and(
        syntax.build_call("same", exp.column(x.name, "l"), exp.column(x.name, "b")) for x in key
    )
    numbered = workspace.render_template(
        "compiled/numbered_rows", encoded_rows=encoded_rows, baskets=baskets, same_key=same_key
    )
    return NumberedRows(numbered, baskets.rows)


def count_blocks(workspace: Workspace, row_count: int) -> int:
    return max(ceil(row_count / min(workspace.budget.memory_bytes // _BYTES_PER_ROW, MAX_BLOCK_ROWS)), 1)


def encode_blocks(workspace: Workspace, rows: NumberedRows, row_count: int, item_count: int) -> Blocks:
    """Chunks are assigned to blocks round-robin, so that all blocks have a similar distribution."""
    block_count, code_bits = count_blocks(workspace, row_count), item_count.bit_length()
    basket_bits = min((rows.basket_span * _CHUNK_ROWS // row_count).bit_length(), _KEY_BITS - code_bits)
    if block_count > 1:
        basket_bits = min(basket_bits, (rows.basket_span // (8 * block_count)).bit_length())
    tables = []
    for n in range(block_count):
        in_block = workspace.render_sql("abs(basket >> $bits) % $count = $n", bits=basket_bits, count=block_count, n=n)
        select = workspace.render_template(
            "compiled/encode_baskets",
            function=register_function(workspace, "encode_baskets"),
            numbered_rows=rows.select,
            basket_mask=(1 << basket_bits) - 1,
            chunk_mask=-1 << basket_bits,
            code_bits=code_bits,
            in_block=in_block if block_count > 1 else TRUE,
        )
        tables.append(workspace.store_table("block", select))
    return Blocks([table for table in tables if table.rows] or tables[:1], item_count)
