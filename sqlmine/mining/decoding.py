"""Decodes L_1 to L_k into itemsets of the source's labels."""

from sqlmine.mining.level import Level
from sqlmine.mining.perfect_extensions import PerfectExtensions
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Select, Sql, Table
from sqlmine.workspace import Workspace

_MAX_SMALL_LEVEL_ROWS = 250_000
_MIN_CLASSES_PER_THREAD = 100


def decode_itemsets(workspace: Workspace, levels: list[Level], extensions: PerfectExtensions, items: Table) -> Select:
    """Rows of (grp, itemset, count)."""
    classes = syntax.build_union(_select_classes(workspace, level, extensions) for level in levels)
    # A small level is scanned by a single thread. Slices of one combined table spread the work evenly.
    if workspace.engine.thread_count > 1 and max(level.table.rows for level in levels) < _MAX_SMALL_LEVEL_ROWS:
        stored = workspace.store_table("equivalence_classes", classes, plan="as_written")
        classes = workspace.engine.select_in_parallel(stored, Sql("*"), _MIN_CLASSES_PER_THREAD)
    return workspace.render_template("mining/decode", classes=classes, items=items)


def _select_classes(workspace: Workspace, level: Level, extensions: PerfectExtensions) -> Select:
    rows = level.select_extendable(workspace, Sql("id, grp, count"), syntax.get_items(level.k)).name
    codes, implied_items = (
        workspace.render_sql("[$items]", items=syntax.get_items(level.k, "f")),
        workspace.render_sql("no_codes()"),
    )
    if (table := extensions.tables.get(level.k)) and extensions.listed != "none":
        rows = workspace.render_template("mining/with_perfect_extensions", level=rows, perfect_extensions=table)
        extension_codes = workspace.render_sql("coalesce(f.implied_items, no_codes())")
        if extensions.listed == "each":
            implied_items = extension_codes
        else:
            codes = workspace.render_sql(
                "list_concat($codes, $extension_codes)", codes=codes, extension_codes=extension_codes
            )
    return workspace.render_template(
        "mining/equivalence_classes", k=level.k, level=rows, codes=codes, implied_items=implied_items
    )
