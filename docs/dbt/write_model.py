"""Writes the SQL model. Run it again when a threshold or the warehouse changes."""

from pathlib import Path

import sqlmine

query = sqlmine.to_sql("order_lines", "duckdb", tid="order_id", item="product", min_support=0.01, max_length=3)
model = query.replace('"order_lines"', "{{ ref('order_lines') }}")
Path(__file__).with_name("models").joinpath("plain_rules.sql").write_text(f"{model}\n", encoding="utf-8")
