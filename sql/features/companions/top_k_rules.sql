-- The `top` rules of each antecedent. Ties are broken by count, then by the sort order of the consequent.
SELECT *
FROM (
  SELECT *, CAST(row_number() OVER (
    PARTITION BY antecedent ORDER BY score DESC NULLS LAST, count DESC, label_rank ASC
  ) AS INT) AS rank
  FROM $rules AS r
) AS ranked
WHERE rank <= $top
