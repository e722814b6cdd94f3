"""Warehouses that sqlmine reads from and saves to, while a private DuckDB does the mining."""
