-- For each notation: the number of valid cells, the number of invalid cells, and one invalid cell.
-- $predicates has one condition on the cell `x` for each notation.
SELECT
  notation_index,
  coalesce(sum(cell_count) FILTER (is_valid), 0),
  coalesce(sum(cell_count) FILTER (NOT is_valid), 0),
  min(x) FILTER (NOT is_valid)
FROM (
  SELECT x, cell_count, unnest(results) AS is_valid, generate_subscripts(results, 1) AS notation_index
  FROM (SELECT x, count(*) AS cell_count, [$predicates] AS results FROM $cells GROUP BY x)
)
GROUP BY notation_index
