-- A bit with exponent e represents 2^e equal baskets. A projection's weight is split into digits, and the row is
-- repeated `digit` times at each digit's exponent. An infrequent first item uses only exponent 0, because further
-- exponents would add nearly empty blocks.
SELECT *, series(1, digit) AS copy_number
FROM (
  SELECT *, digit_index * digit_bits AS exponent,
    CAST((weight >> (digit_index * digit_bits)) & ((1 << digit_bits) - 1) AS INT) AS digit
  FROM (
    SELECT *, series(0, CAST(floor(ln(CAST(weight AS DOUBLE)) / (0.69 * digit_bits)) AS INT)) AS digit_index
    FROM (
      SELECT m.*, CASE WHEN s.count < 1024 THEN 10 ELSE 2 END AS digit_bits
      FROM $projections AS m
      JOIN $frequent_items AS s ON s.i1 = m.i1
    ) AS m
  ) AS digit_indexes
) AS digits
WHERE digit > 0
