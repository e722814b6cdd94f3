"""Executes a run on a source, or a follow-up run on a result."""
