-- The number of baskets, the mean share of a basket that was recommended, and the share of baskets with a hit.
SELECT count(*) AS basket_count, avg(hit_count / CAST(item_count AS DOUBLE)) AS recall,
  avg(CAST(least(hit_count, 1) AS DOUBLE)) AS hit_rate
FROM (
  SELECT count(*) AS item_count, count(r.item) AS hit_count
  FROM $baskets AS b
  LEFT JOIN $recommended AS r ON $same_basket AND $same_item
  GROUP BY $basket
) AS baskets
