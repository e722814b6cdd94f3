-- Each item's popularity weight. `recency_rank` orders by it, and has the same range per group as `popularity_rank`.
SELECT k.popularity_rank, coalesce(w.weight, 0) AS weight,
  row_number() OVER (ORDER BY $per, coalesce(w.weight, 0) DESC, k.popularity_rank ASC) AS recency_rank
FROM $catalog AS k
LEFT JOIN $weights AS w ON w.popularity_rank = k.popularity_rank
