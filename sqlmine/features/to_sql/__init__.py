"""`to_sql`: Apriori as one plain SELECT."""
