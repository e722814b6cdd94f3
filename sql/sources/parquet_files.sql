-- With $is_hive, each directory named key=value on a file's path gives it a column.
SELECT $columns
FROM read_parquet([$paths], union_by_name = true, hive_partitioning = $is_hive) AS files
