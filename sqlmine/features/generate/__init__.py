"""`generate`: synthetic transactions."""
