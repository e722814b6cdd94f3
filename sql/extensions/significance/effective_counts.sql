-- Each rule's 2x2 table in independent observations: the cells divided by the design effect. They are rounded toward
-- a weaker association; the tolerance absorbs the floating-point error of an integer quotient.
-- The test is symmetric in antecedent and consequent, so the margins are sorted.
SELECT *, both_count + neither_count + antecedent_only + consequent_only AS table_total,
  both_count + least(antecedent_only, consequent_only) AS table_min_margin,
  both_count + greatest(antecedent_only, consequent_only) AS table_max_margin
FROM (
  SELECT *,
    CAST(floor(count / $design_effect + 0.000001) AS BIGINT) AS both_count,
    CAST(floor((n - antecedent_count - consequent_count + count) / $design_effect + 0.000001) AS BIGINT)
      AS neither_count,
    CAST(ceil((antecedent_count - count) / $design_effect - 0.000001) AS BIGINT) AS antecedent_only,
    CAST(ceil((consequent_count - count) / $design_effect - 0.000001) AS BIGINT) AS consequent_only
  FROM $rules AS r
) AS cells
