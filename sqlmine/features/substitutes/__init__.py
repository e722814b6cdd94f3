"""`substitutes`: the items that the same customers buy instead of each item."""
