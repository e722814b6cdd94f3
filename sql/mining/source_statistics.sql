-- For the summary: the counts of baskets, items, case-folded items, NULL tids, NULL items and rows.
SELECT
  (SELECT sum(observed_baskets) FROM $groups AS g),
  count(DISTINCT CASE WHEN occurrences > 0 THEN item END),
  count(DISTINCT CASE WHEN occurrences > 0 THEN $case_folded_item END),
  sum(row_count - occurrences),
  sum(CASE WHEN item IS NULL THEN occurrences END),
  sum(row_count)
FROM $counts AS c
