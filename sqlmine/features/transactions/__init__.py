"""`Transactions` and the `describe` command."""
