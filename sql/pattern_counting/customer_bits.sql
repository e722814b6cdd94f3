-- The variant of basket_bits.sql in which a bit represents a customer. Word n of a class contains the n-th basket of
-- each of its customers.
SELECT items, bit_index, class * 4294967296 + row_number() OVER (
  PARTITION BY class, bit_index ORDER BY list_size(items) >> 5 DESC, list_at(items, 1) ASC
) AS word
FROM $baskets AS b
