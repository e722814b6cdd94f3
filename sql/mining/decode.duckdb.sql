-- decode.sql with list functions in place of the join and the aggregation, which is several times faster on DuckDB.
-- Each class is sorted once. A tag has the item's label rank in its high 32 bits and, for a perfect extension, one
-- bit in its low 32 bits. Each `exclusion_mask` over those bits gives one itemset.
SELECT
  grp,
  list_transform(list_filter(tagged, lambda x: (x & exclusion_mask) = 0), lambda x: labels[x >> 32]) AS itemset,
  count
FROM (
  SELECT grp, count, labels, tagged, unnest(range(subset_count)) AS exclusion_mask
  FROM (
    SELECT
      grp,
      count,
      labels,
      CAST(1 AS BIGINT) << len(implied_items) AS subset_count,
      list_ascending(list_concat(
        list_transform(codes, lambda x: tags[x + 1]),
        list_transform(implied_items, lambda x, j: tags[x + 1] + (1 << (j - 1)))
      )) AS tagged
    FROM $classes AS f
    CROSS JOIN (
      SELECT list(CAST(label_rank AS BIGINT) << 32 ORDER BY code ASC) AS tags,
        list(item ORDER BY label_rank ASC) AS labels
      FROM $items AS i
    ) AS i
  ) AS sorted
) AS subsets
