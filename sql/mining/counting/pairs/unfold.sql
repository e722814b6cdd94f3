-- Invert the modulo that count.sql applies to b. It is lossless, because b - a < `width`.
SELECT CAST(a AS BIGINT) AS parent, as_code(a + (CAST(b AS BIGINT) + $width - a % $width) % $width) AS item,
  count, weighted_count
FROM $counts AS cells
