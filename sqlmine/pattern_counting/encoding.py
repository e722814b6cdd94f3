"""Dictionary encoding of the patterns and of the transaction items that they are matched against."""

from sqlmine.mining.item_codes import assign_item_codes
from sqlmine.sources.transaction_items import TransactionItems, get_group_columns
from sqlmine.templates import syntax
from sqlmine.templates.fragments import Sql, Table
from sqlmine.workspace import Workspace


class EncodedInput:
    def __init__(
        self, workspace: Workspace, source: TransactionItems, patterns: Table, in_all_groups: bool = False
    ) -> None:
        """With `in_all_groups`, the patterns belong to no group and their `per1` is 0."""
        per_names = () if in_all_groups else source.per_names
        self.workspace, self.per = workspace, get_group_columns(per_names)
        members = workspace.render_template("pattern_counting/pattern_items", per=self.per, patterns=patterns)
        items = workspace.render_sql("SELECT DISTINCT $per, item FROM $members AS m", per=self.per, members=members)
        #: Rows of (code, `per1`.., item). An item has a different code in each group.
        self.items = assign_item_codes(workspace, items, (*self.per, Sql("item")), first_code=1)
        #: All transaction items with a non-NULL tid.
        self.source_rows = workspace.render_sql(
            "SELECT * FROM $rows AS l WHERE $has_tid", rows=source.select, has_tid=source.has_tid
        )
        same_group = syntax.match_keys("per", len(per_names), "l", "i", null_safe=True)
        #: The patterns' items, and the transaction items that occur in some pattern, each with a column `code`.
        self.members, self.rows = (
            workspace.render_template(
                "pattern_counting/attach_codes", rows=rows, items=self.items, same_group=same_group
            )
            for rows in (members, self.source_rows)
        )
        self.basket_key = source.get_basket_columns()
        same_tid = syntax.match_keys("tid", len(source.tid_names), "l", "b")
        #: The join condition on the basket keys of the aliases `l` and `b`.
        self.same_basket = syntax.build_and([same_tid, syntax.match_keys("per", len(source.per_names), "l", "b", True)])
