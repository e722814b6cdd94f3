"""The functions that `sql/` uses and each dialect defines by a template. `sql/README.md` specifies them."""

#: A function template has `{0}`, `{1}` for the arguments. A lambda takes two: its variable and its body.
DEFAULTS = {
    "any_member": "MIN({0})",
    "as_code": "CAST({0} AS INT)",
    "as_short_code": "CAST({0} AS INT)",
    "folded": "({0})",
    "is_after": "{0} > {1}",
    "items_after": "{0}",
    "row_id": "ROW_NUMBER() OVER ()",
    "same": "{0} IS NOT DISTINCT FROM {1}",
}
