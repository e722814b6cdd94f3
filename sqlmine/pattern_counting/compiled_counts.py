"""Pattern counting with the compiled functions. A basket's class is encoded as an extra, last item of each pattern."""

from sqlglot import exp

from sqlmine.compiled.blocks import encode_blocks, number_baskets, shift_code
from sqlmine.compiled.registry import should_compile
from sqlmine.compiled.support import PairCounter
from sqlmine.mining.item_codes import assign_item_codes
from sqlmine.pattern_counting.encoding import EncodedInput
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table

# Each first item has one bitmap per class, and each pattern is counted once per class.
_MAX_CLASS_COUNT = 64
# Nanoseconds that the compiled functions save per source row.
_SAVING_PER_ROW = 100


def count_with_bitmaps(encoded: EncodedInput, patterns: Table, classes: Sql | Table | None = None) -> Sql | None:
    """Rows of (pattern, class, count) with a count above 0, or None if built-in SQL is the cheaper plan.

    `classes` has the key and the `class` of each basket to count. By default every basket has class 0.
    """
    workspace, key = encoded.workspace, encoded.basket_key
    # Numbering the baskets of a composite key takes a join, which cancels the saving.
    saving = workspace.budget.source_row_count * _SAVING_PER_ROW if len(key) == 1 else 0
    if not patterns.rows or not should_compile(workspace, saving):
        return None
    select = "SELECT code AS item_code, count(*) AS row_count FROM $rows AS l GROUP BY item_code"
    # Rare items get low ranks, so few baskets contain a pattern's first item.
    ranks = assign_item_codes(workspace, workspace.render_sql(select, rows=encoded.rows), Sql("row_count, item_code"))
    (row_count,) = workspace.fetch_one("SELECT coalesce(sum(row_count), 0) FROM $ranks AS r", ranks=ranks)
    if not row_count:
        return None
    classes = classes or workspace.render_sql(
        "SELECT DISTINCT $key, 0 AS class FROM $rows AS l", key=key, rows=encoded.source_rows
    )
    baskets = workspace.store_table(
        "classes", workspace.render_sql("SELECT $key, class FROM $rows AS b", key=key, rows=classes)
    )
    distinct_classes = workspace.render_sql("SELECT DISTINCT class FROM $baskets AS b", baskets=baskets)
    class_codes = assign_item_codes(workspace, distinct_classes, Sql("class"), first_code=ranks.rows)
    if not 0 < class_codes.rows <= _MAX_CLASS_COUNT:
        return None
    item_count, row_count = ranks.rows + class_codes.rows, row_count + baskets.rows
    ranked_rows = workspace.render_template(
        "pattern_counting/ranked_items",
        key=key,
        rows=encoded.rows,
        ranks=ranks,
        classes=baskets,
        class_codes=class_codes,
        code=shift_code(exp.column("code"), item_count),
    )
    numbered = number_baskets(workspace, baskets.name, ranked_rows, key, row_count)
    ranked = workspace.materialize_template("pattern_counting/ranked_patterns", members=encoded.members, ranks=ranks)
    if not numbered or not ranked.rows:
        return None
    blocks = encode_blocks(workspace, numbered, row_count, item_count)
    (length,) = workspace.fetch_one("SELECT max(len(ranks)) + 1 FROM $patterns AS p", patterns=ranked)
    padded = [
        workspace.add_alias(workspace.render_sql("coalesce(p.ranks[$n], c.code)", n=n), f"i{n}")
        for n in range(1, length + 1)
    ]
    itemsets = Table(
        workspace.render_template(
            "pattern_counting/class_itemsets", padded_items=padded, patterns=ranked, class_codes=class_codes
        ),
        ranked.rows * class_codes.rows,
    )
    workspace.budget.check_rows(itemsets.rows, "Counting itemsets by class", "counts")
    pairs = workspace.materialize_template(
        "compiled/extension_pairs", itemsets=itemsets, later_items=syntax.get_items(length, start=2), k=2
    )
    pair_count = sum(size * size * count // 2 for size, count in blocks.count_lengths(workspace).items())
    index = PairCounter(workspace, blocks, pair_count).build_index(pairs)
    counts = index.count_itemsets(workspace, itemsets, length, min_count=1)
    return workspace.render_template("pattern_counting/decode_classes", counts=counts, class_codes=class_codes)
