"""The `filter` command."""
