-- For each group that is not split, the items from which a significant bundle could be formed. As in Tarone's method,
-- an item is too rare if even a pair of equally frequent items that always co-occur would fail the correction. Only
-- item counts decide this, and the test conditions on them, so it adds no risk.
SELECT grp, min(count) AS min_item_count, max(item_count) AS item_count
FROM (
  SELECT c.grp, c.count, g.observed_baskets, CAST(count(*) OVER (PARTITION BY c.grp ORDER BY c.count DESC) AS DOUBLE) AS item_count
  FROM (
    SELECT l.grp, CAST(count(*) AS DOUBLE) AS count
    FROM (SELECT grp, unnest(items) AS code FROM $baskets AS b WHERE is_training AND is_held_out) AS l
    JOIN (SELECT code FROM $items AS i WHERE $predicate) AS i ON i.code = l.code
    GROUP BY l.grp, l.code
  ) AS c
  JOIN $groups AS g ON g.grp = c.grp
) AS ranked
-- The left side is the log binomial probability that all baskets of one item hold the other.
WHERE count * ln(count / observed_baskets) <= ln($max_p) - 2 * ln(item_count)
GROUP BY grp
