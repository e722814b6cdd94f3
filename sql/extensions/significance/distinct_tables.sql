-- The distinct 2x2 tables, with the column names of fisher.sql.
SELECT DISTINCT table_total AS n, table_min_margin AS min_margin, table_max_margin AS max_margin, both_count AS count
FROM $rules AS r
