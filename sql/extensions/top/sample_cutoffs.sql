-- The minimum cutoff for all transactions, extrapolated from the last result row of a sample.
-- The margin for sampling error is relatively larger for a small count.
SELECT $per, 0 AS result_count, 0 AS cutoff,
  CAST(floor($sample_divisor * greatest(0.9 * min(count) - sqrt(min(count)), min(count) / 3.0)) AS BIGINT) AS min_cutoff
FROM (
  SELECT $per, count, row_number() OVER (PARTITION BY $per ORDER BY count DESC) AS count_rank FROM $results AS a
) AS a
WHERE count_rank <= $top
GROUP BY $per
