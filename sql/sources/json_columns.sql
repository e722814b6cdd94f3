-- Used only for its schema. Types are detected from all rows, since any row may have a label of another type.
SELECT *
FROM read_json(
  [$paths], format = $format, sample_size = -1, union_by_name = true, map_inference_threshold = -1,
  hive_partitioning = false
)
