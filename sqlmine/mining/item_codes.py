"""Dictionary encoding of items."""

from sqlmine.templates.fragments import Sql, Table, TemplateParameter
from sqlmine.workspace import Workspace


def assign_item_codes(workspace: Workspace, items: Sql, order_by: TemplateParameter, first_code: int = 0) -> Table:
    """Store `items` with a column `code`: consecutive integers from `first_code`, in ascending `order_by` order."""
    return workspace.materialize_template("mining/item_codes", items=items, order_by=order_by, first_code=first_code)
