-- Assign each basket a bit of a 64-bit word. The upper 32 bits of the word number are the class. Zero words are not
-- stored, so similar baskets are adjacent: sorted by size, because large baskets contain most rare items, and then by
-- first item, which determines the group.
SELECT items, CAST(class AS BIGINT) * 4294967296 + (basket_index >> 6) AS word, basket_index & 63 AS bit_index
FROM (
  SELECT items, class,
    row_number() OVER (PARTITION BY class ORDER BY list_size(items) >> 5 DESC, list_at(items, 1) ASC) - 1
      AS basket_index
  FROM $baskets AS b
) AS ranked
