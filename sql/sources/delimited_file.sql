-- The rows below the header, as text. Closing lines and the repeated headers of concatenated files are filtered out.
SELECT $cells
FROM read_csv(
  $path, auto_detect = false, header = false, skip = $skip, columns = $columns,
  delim = $separator, quote = $quote, escape = $quote, null_padding = $is_padded, parallel = $is_parallel,
  max_line_size = 8000000, hive_partitioning = false
)
WHERE NOT coalesce($is_non_data, false)
