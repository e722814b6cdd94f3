-- The records of JSON files, read with the given types.
SELECT $cells
FROM read_json([$paths], format = $format, records = $are_records, columns = $columns, hive_partitioning = false)
