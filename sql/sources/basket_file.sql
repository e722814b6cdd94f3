-- Read an unquoted file with one basket per line. Lines are read as one column and then split, because
-- one long basket would otherwise widen every row. The delimiter is a control sequence that no line contains.
SELECT $columns
FROM (
  SELECT list_map(string_split($line, $separator), x -> $normalized_cell) AS cells
  FROM read_csv(
    $path, auto_detect = false, header = false, skip = $skip, columns = {line: 'VARCHAR'},
    delim = chr(30) || chr(29), quote = '', escape = '', max_line_size = 8000000, hive_partitioning = false
  )
  WHERE NOT regexp_matches(line, $non_data_pattern)
)
