"""Views of the transaction items that several features use."""

from sqlmine.errors import InputError
from sqlmine.sources.transaction_items import TransactionItems
from sqlmine.templates.fragments import Sql, TemplateParameter
from sqlmine.workspace import Workspace

NUMERIC_KINDS = ("integer", "float", "decimal")


def get_basket_parameters(transaction_items: TransactionItems) -> dict[str, TemplateParameter]:
    """The parameters of a template that groups `transaction_items` by basket."""
    basket = transaction_items.get_basket_columns()
    return {"transaction_items": transaction_items.select, "basket": basket, "has_tid": transaction_items.has_tid}


def select_timed_items(workspace: Workspace, transaction_items: TransactionItems) -> Sql:
    """The rows whose extra column `time` is valid, with its value as `visit_time`."""
    time = transaction_items.extras["time"]
    if time.is_list or not (time.kind in NUMERIC_KINDS or time.sql_type.lower().startswith(("date", "timestamp"))):
        actual_type = "a list" if time.is_list else "text" if time.kind == "text" else time.sql_type
        raise InputError(
            f"time must be a column of dates, timestamps or numbers, and this one is {actual_type}."
            " Convert it with a SQL expression as time."
        )
    # NaN sorts above infinity on every engine.
    has_time = "l.time < CAST('Infinity' AS DOUBLE)" if time.kind == "float" else "l.time IS NOT NULL"
    return workspace.render_sql(
        "SELECT *, l.time AS visit_time FROM $rows AS l WHERE $has_time",
        rows=transaction_items.select,
        has_time=workspace.render_sql(has_time),
    )
