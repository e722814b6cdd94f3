"""`.compare()`: tests for differences between groups."""
