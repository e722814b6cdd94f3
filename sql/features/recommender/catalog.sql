-- Rank the items by group and descending count. An item that occurs only as an antecedent has count 0.
SELECT *, CAST(row_number() OVER (ORDER BY $per, count DESC, item ASC) AS INT) AS popularity_rank
FROM $items AS i
