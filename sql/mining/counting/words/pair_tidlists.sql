-- One row per projection and pair, for pack_words.sql. Projections are numbered from 0 for each first item.
-- All itemsets with that first item share the numbering, so their bitmaps are aligned and short.
SELECT p.id AS itemset, h.exponent, h.basket
FROM (
  SELECT i1, exponent, basket, unnest(items) AS i2
  FROM (
    SELECT i1, exponent, items, row_number() OVER (PARTITION BY i1, exponent ORDER BY copy_number ASC) - 1 AS basket
    FROM $projections AS m
  ) AS numbered
) AS h
JOIN $pairs AS p ON p.i1 = h.i1 AND p.i2 = h.i2
