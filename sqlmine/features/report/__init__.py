"""The command for `Result.report()`."""
