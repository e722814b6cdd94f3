"""Readers that convert any supported source to rows of (tid, item)."""
