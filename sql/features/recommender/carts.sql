-- One row per cart, with its items as popularity ranks, and the range of the ranks in its group. An item that is not in
-- the catalog gets rank 0, which no rule uses.
SELECT c.*, s.min_popularity_rank, s.max_popularity_rank
FROM (
  SELECT $basket, list_dedupe(ranks) AS items
  FROM (
    SELECT $item_basket, array_agg(coalesce(k.popularity_rank, 0)) AS ranks
    FROM $transaction_items AS l
    LEFT JOIN $catalog AS k ON $same_item AND $item_in_group
    WHERE $has_tid
    GROUP BY $item_basket
  ) AS grouped
) AS c
LEFT JOIN (
  SELECT $per, min(popularity_rank) AS min_popularity_rank, max(popularity_rank) AS max_popularity_rank
  FROM $catalog AS k WHERE count > 0 GROUP BY $per
) AS s ON $cart_in_group
