-- Prepare the tests for the correction. In a split group, `tested` is the number of candidates, and all weigh the same.
-- In any other, the correction covers every itemset that could have been proposed: the shortest length gets half of
-- the risk, the next a quarter, and so on, and there are at most item_count^length / length! itemsets of a length.
-- `p_value` is scaled to the smallest weight of the group, 1 / `tested`, so that Holm's steps remain valid.
SELECT per1, items, raw_p_value, tested, greatest(raw_p_value, 1e-200) * (inverse_weight / tested) AS p_value
FROM (
  SELECT *, max(inverse_weight) OVER (PARTITION BY per1) AS tested
  FROM (
    SELECT t.per1, t.items, t.p_value AS raw_p_value,
      CASE WHEN g.observed_baskets >= $min_split_baskets THEN CAST(c.candidate_count AS DOUBLE)
        ELSE power(2, t.length - $min_length + 1) * power(f.item_count, t.length)
          / list_at([1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800], t.length)
      END AS inverse_weight
    FROM (SELECT *, CAST(list_size(items) AS INT) AS length FROM $tests AS t) AS t
    JOIN $groups AS g ON g.grp = t.per1
    JOIN (SELECT grp, count(*) AS candidate_count FROM $candidates AS c GROUP BY grp) AS c ON c.grp = t.per1
    LEFT JOIN $families AS f ON f.grp = t.per1
    WHERE g.observed_baskets >= $min_split_baskets OR t.observed >= f.min_item_count
  ) AS weighted
) AS scaled
