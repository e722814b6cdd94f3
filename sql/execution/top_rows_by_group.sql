-- The best rows of each group. Ties go to the shorter, then by items.
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY $per ORDER BY $score DESC NULLS LAST, length ASC, $sides) AS row_rank
  FROM $rows AS r
) AS ranked
WHERE row_rank <= $top
