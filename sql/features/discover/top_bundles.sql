-- The `top` bundles of each group. Two bundles overlap if they share more than half of the items of the shorter one.
WITH keyed AS (
  SELECT *, $sort_key AS sort_key FROM $bundles AS b
),
items AS MATERIALIZED (
  SELECT bundle, length, sort_key, split_score, total_rank, count / design_effect AS effective_count,
    (count - expected_count) / design_effect AS excess,
    unnest(codes) AS code
  FROM (
    SELECT *, row_number() OVER (PARTITION BY grp ORDER BY total_score DESC, codes ASC) AS total_rank
    FROM keyed
  ) AS ranked
),
overlapping AS MATERIALIZED (
  -- Each bundle paired with itself and with each bundle that overlaps it.
  SELECT a.bundle, b.bundle AS competitor, b.split_score AS competitor_score, count(*) = b.length AS is_superset,
    b.total_rank < a.total_rank AS is_weaker, b.excess > 3 * a.effective_count AS is_much_rarer
  FROM items AS a
  JOIN items AS b ON b.code = a.code
  GROUP BY a.bundle, a.length, a.effective_count, a.total_rank, b.bundle, b.length, b.excess, b.total_rank,
    b.split_score
  HAVING 2 * count(*) > least(a.length, b.length)
),
much_rarer AS MATERIALIZED (
  SELECT bundle FROM overlapping WHERE is_much_rarer
),
excluded AS (
  -- `total_score` prefers a bundle to its subsets, but a rare bundle must not suppress a frequent one.
  SELECT bundle FROM much_rarer
  UNION
  SELECT r.bundle FROM overlapping AS r ANTI JOIN much_rarer AS f ON f.bundle = r.competitor WHERE r.is_weaker
),
retained AS (
  -- A bundle represents its subsets, so it takes the highest score among them.
  SELECT r.bundle, max(r.competitor_score) AS split_score
  FROM overlapping AS r
  ANTI JOIN excluded AS o ON o.bundle = r.bundle
  WHERE r.is_superset
  GROUP BY r.bundle
),
discounted AS (
  -- The score of an item's n-th bundle is divided by n.
  SELECT bundle, max(item_rank) AS item_rank, CAST(split_score AS DOUBLE) / max(item_rank) AS score
  FROM (
    SELECT k.*,
      row_number() OVER (PARTITION BY i.code ORDER BY i.sort_key DESC NULLS LAST, k.split_score DESC, i.total_rank ASC)
        AS item_rank
    FROM retained AS k
    JOIN items AS i ON i.bundle = k.bundle
  ) AS by_item
  GROUP BY bundle, split_score
)
SELECT *
FROM (
  SELECT b.*,
    CAST(row_number() OVER (PARTITION BY b.grp ORDER BY b.sort_key DESC NULLS LAST, t.score DESC, b.codes ASC) AS INT)
      AS rank
  FROM keyed AS b
  JOIN discounted AS t ON t.bundle = b.bundle
  WHERE t.item_rank <= $max_per_item
) AS listed
WHERE rank <= $top
